/*
 * Running a triage's targets side by side.
 *
 * The rules read as if the targets ran in turn: a wheel stands in for an image that cannot be
 * pulled, a second script for one that does not fail, and the rate of the bug in one target sets
 * the seeds of the next. Each round goes through those rules from the start, with the cells so far.
 * Where a cell is lacking, the round asks for it and goes on to the next target, as if that cell
 * would show the bug. All that was asked for then runs as one batch. The last round lacks nothing,
 * so its evidence is what running in turn would have given.
 */
#pragma once

#include "triage/asked.h"
#include "triage/evidence.h"
#include "triage/memory.h"

/* What the rounds found. A zeroed one is empty, and a filled one must not be moved. */
struct rounds {
	const struct script *script; /* the claim's script that the evidence is of */
	struct evidence evidence;
	struct strv notes;

	/* What the evidence borrows from. */
	struct asked_cells asked;
	struct bug_case bugs[MOST_SCRIPTS]; /* one for each script of the claim */
};

/* Run the targets of a case, and fill the zeroed `out`. The targets must outlive it. */
void rounds_run(struct rounds *out, struct runner *runner, struct triage_memory *memory,
		const struct triage_case *reported, const struct targets *targets);
/* Free all that the rounds found. */
void rounds_clear(struct rounds *rounds);
