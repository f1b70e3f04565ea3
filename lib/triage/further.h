/* What --bisect and --minimize add, once a target has shown the bug. */
#pragma once

#include "record/record.h"
#include "runner/runner.h"
#include "triage/evidence.h"

/*
 * Bisect into the zeroed `bisection`, and add its cells and boundaries to the evidence, which
 * borrows them. The notes and a copy of the boundaries go to `record`.
 */
void triage_bisect(struct record *record, struct record *bisection, struct evidence *evidence,
		   struct runner *runner, const struct triage_case *reported);
/* Minimize the script, and add the result or a note to `record`. Returns the trials that it took.
 */
int64_t triage_minimize(struct record *record, const struct evidence *evidence,
			struct runner *runner, const struct triage_case *reported);
