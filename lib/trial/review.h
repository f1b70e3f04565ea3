/*
 * A second look at a run whose verdict turns on which of the user's lines ran. The review of the
 * source is quick, and says whether it does. Only then is the script run again, with a tracer.
 */
#pragma once

#include "trial/trial.h"

/* After the script, in its sandbox: add the review's facts to the trial. It cannot fail the trial.
 */
void review_run(struct trial *trial, const struct trial_plan *plan);
/* Whether the review has asked for a traced trial. */
bool review_needs_trace(const struct trial *trial);
/* Run that trial, and add its facts to the first one's. */
void review_trace(struct trial *first, const struct trial_plan *plan);
