/* From a record back to what made it. The record may be a stranger's. */
#pragma once

#include "base/json.h"
#include "verdict/expect.h"

/* `expect` is a case's. */
int old_restore_expectation(struct expectation *out, const json_t *expect, struct error *err);
/* Expect the way in which a run failed. `run` has `failure`, `stdout` and `stderr`, as a cell does.
 */
int old_expect_failure_of(struct expectation *out, const json_t *run, struct error *err);
/* Put a cell's variables ahead of those in `env`, so that those win. A secret was not recorded. */
void old_restore_variables(struct strv *env, const json_t *cell);
