/* Where candidates come from: the editor of Python, with marks and traces, or else whole lines. */
#pragma once

#include "reduce/minimizer.h"

/* Choose how to edit the script, and the first candidate. The cell `first` showed the bug. */
int editing_begin(struct minimizer *minimizer, const struct cell *first, struct error *err);
/* Have the search remove whole lines of `text` from now on. */
void editing_use_lines(struct minimizer *minimizer, const char *text);
/* Write a seed into the current candidate. Returns 1 if one was found that always shows the bug. */
int editing_add_seed(struct minimizer *minimizer, struct error *err);
