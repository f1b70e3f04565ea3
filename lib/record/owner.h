/* Whose bug a failure is. */
#pragma once

#include "framework/framework.h"
#include "record/failure.h"

/* The project whose repository should hear of a failure; NULL for the script's own author.
 * `failure` is NULL for a wrong result. */
const struct project *failure_owner(const struct recorded_failure *failure, const char *script);
/* The same for a failure that a log shows. */
const struct project *signature_owner(const struct signature *signature, const char *script);
