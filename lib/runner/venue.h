/* OLD: only tests/unit/catalog.c includes this. */
#pragma once

#include "env/spec.h"
#include "runner/request.h"
