/* The choices of a bisection whose candidates are commits, and so have merges. */
#pragma once

#include "search/bisect.h"

/* The commit to test next; NO_CANDIDATE if none would tell more. */
size_t ancestry_next(const struct bisection *search);
/* The first bad commit so far, and the good one with the fewest runs among those that bound it. */
struct boundary ancestry_boundary(const struct bisection *search);
/* A new list that says of each commit whether it may be the first bad one. The caller frees it. */
bool *ancestry_suspects(const struct bisection *search);
