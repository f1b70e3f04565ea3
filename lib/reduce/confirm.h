/* Cold trials of a text as it will be handed over. Only these make a result. */
#pragma once

#include "reduce/minimizer.h"

/*
 * Returns 1 if the candidate shows the bug cold, and is clean on --good. It then becomes the
 * fallback, and also the result if it is the lightest so far.
 */
int confirm_candidate(struct minimizer *minimizer, struct candidate *candidate, struct error *err);
/* Returns 1 if the same holds for the result, with the arguments and files of `bug`. */
int confirm_result_in(struct minimizer *minimizer, const struct bug_case *bug, struct error *err);
/* Returns 1 if the result shows the bug with no seed, and with nothing of ours in Python. */
int confirm_result_plainly(struct minimizer *minimizer, struct error *err);
/* Whether the search has gone on for long enough to afford another confirmation. */
bool confirmation_is_due(const struct minimizer *minimizer);
