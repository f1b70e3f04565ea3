/* A comparison as the verdict of its second cell, for the searches with --expect-different. */
#pragma once

#include "compare/compare.h"

/*
 * Give `cell`, a run of the comparison's other side, the verdict of the comparison. `wanted` is the
 * divergence that is the bug, or NULL for any. Rounding is no bug, and `unknown` is inconclusive.
 */
void comparison_judge_cell(struct cell *cell, const struct comparison *comparison,
			   const struct divergence *wanted);
/* How many trials the comparison made in all. */
int64_t comparison_trials(const struct comparison *comparison);
