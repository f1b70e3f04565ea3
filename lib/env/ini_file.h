/* OLD: include base/ini_file.h. */
#include "base/ini_file.h"
