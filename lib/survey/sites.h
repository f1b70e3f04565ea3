/* OLD: only cmd/repro/cli.h includes this. */
#pragma once

#include "survey/environments.h"

#define site_choice env_choice
#define sites env_list
