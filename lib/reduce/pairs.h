/* A divergence shows only in a pair of runs, under the recorder: one on each side. */
#pragma once

#include "compare/compare.h"
#include "reduce/minimizer.h"

/*
 * Make trials that should show the bug, as pool_run() does. For a divergence each is a warm pair,
 * which has `seen` the bug if it has the same operation and kind.
 */
int trials_for_bug(struct minimizer *minimizer, struct pool_trial *trials, size_t count,
		   struct error *err);
/* Compare the two sides cold on `bug`, as `repro compare` does. */
void pair_compare(struct comparison *out, struct minimizer *minimizer, const struct bug_case *bug,
		  bool reproduces);
/* Returns 1 if such a comparison of the trial's text has the same divergence. */
int pair_holds_cold(struct confirmation *out, struct minimizer *minimizer,
		    const struct pool_trial *trial, struct error *err);
