/* What issues that are likely duplicates have in common. */
#pragma once

#include "framework/framework.h"
#include "verdict/signature.h"

/* A line that duplicates of a failure share; NULL if the failure says too little. `subject` may be
 * NULL. */
char *duplicate_signature(const struct signature *failure, const struct project *subject);
