/* Bisecting the releases, or the operator's images, for a bug that was seen. */
#pragma once

#include "record/record.h"
#include "triage/inquiry.h"

/*
 * Bisect into the zeroed `bisection`, and add its cells and boundaries to the evidence, which
 * borrows them. The notes and a copy of the boundaries go to `record`. Without --bisect, this only
 * closes the gap to a release that is known to be clean. `deadline` is 0 for none.
 */
void triage_bisect(struct record *record, struct record *bisection, struct inquiry *inquiry,
		   int64_t deadline);
