/* A bug that shows only beside --good: what the judge of each such bug is given, and does. */
#pragma once

#include "runner/runner.h"

/* A candidate and the reference, each of which has had one clean run. */
struct contest {
	struct runner *runner;
	/* Each asks for one more cold run, which nobody is told of. */
	struct cell_request reference, candidate;
	double confidence;
	const struct cell *bad; /* the result of --bad, once there is one; else NULL */
};

/*
 * Make `cell`, the candidate's clean run, into its result. Whatever more is run is added to its
 * `trials`. A contest that was stopped or cannot be decided makes it inconclusive.
 */
typedef void contest_judge(struct cell *cell, const struct contest *contest);

/* slower.c: for --expect-slower. */
contest_judge judge_slower;
/* different.c: for --expect-different. */
contest_judge judge_different;
