/* A log as a reporter pasted it. */
#pragma once

#include "base/error.h"
#include "verdict/signature.h"

/* The failure that the log ends in; or, of a test run, each test's. Fails if there is none. */
int log_read_failures(struct signatures *out, const struct str *log, struct error *err);
