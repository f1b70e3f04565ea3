/* The steps that only a minimisation with --expect-different has. */
#pragma once

#include "compare/compare.h"
#include "reduce/minimizer.h"

/* Whether the comparison found a failure on the bad side alone, which is an ordinary bug. */
bool diverges_by_failing(const struct comparison *comparison);
/* Fill `out` with the script's cell. If that is reproduced, its divergence becomes the bug. */
void diverging_adopt(struct cell *out, struct minimizer *minimizer,
		     const struct comparison *comparison);
/* Returns 1 if the comparison's script of one operation holds cold, and has become the result. */
int diverging_try_operation(struct minimizer *minimizer, const struct comparison *comparison,
			    struct error *err);
/* The search needs no output, so it removes all. Have the result print the diverging value. */
int diverging_add_print(struct minimizer *minimizer, struct error *err);
