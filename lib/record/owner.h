/* Whose bug a failure is. */
#pragma once

#include "base/json.h"
#include "env/project.h"

/*
 * The project whose repository should hear of it; NULL for the script's own author. `failure` is a
 * cell's, or a logged one of an expectation; NULL for a wrong result.
 */
const struct project *old_failure_owner(const json_t *failure, const char *script);
