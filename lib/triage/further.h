/* What is done once the bug has been seen: bisecting, finding its place, and minimizing. */
#pragma once

#include "record/record.h"
#include "triage/inquiry.h"

/*
 * Add to the record what the options ask for and the budget allows. The inquiry's evidence gets the
 * cells and the boundaries of the zeroed `bisection`, and borrows them. Returns the trials.
 */
int64_t triage_go_further(struct record *record, struct record *bisection, struct inquiry *inquiry);
