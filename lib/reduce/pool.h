/*
 * A pool of sandboxes in one environment, which run any text in place of a case's script: warm
 * where they can, and each text only once.
 */
#pragma once

#include "record/cell.h"
#include "trial/trial.h"
#include "verdict/fingerprint.h"

enum pool_mode {
	POOL_WARM, /* or cold, where there is no fork server */
	POOL_COLD,
	POOL_PLAIN /* cold, with no seed, and with nothing of ours in Python */
};

/* One trial for the pool to make. */
struct pool_trial {
	const char *text;
	const struct bug_case *bug; /* with other arguments or files than the pool's; may be NULL */
	enum pool_mode mode;
	int64_t seed;
	int64_t repeat;			   /* trials that differ only in this are each made */
	int64_t warm_ms, cold_ms;	   /* deadlines; 0 for the operator's */
	struct str *output;		   /* if set, gets standard output */
	const struct recording *recording; /* if set, the trial is an instrumented one */
	struct cell *cell;		   /* if set, is replaced by a cold trial's cell */

	struct fingerprint seen; /* the result */
};

/* Its sandboxes point back to a pool, so it must not be moved. */
struct pool {
	struct trial_plan plan;
	struct pool_sandbox *sandboxes;
	size_t size;
	bool is_cold_only;
	char *imports; /* what a fork server should load; NULL for no server */
	struct pool_result *results;
	size_t result_count;
	int64_t trials; /* how many were really made */
};

/* Set up a pool of `size` sandboxes. Each starts when it is first needed. */
void pool_init(struct pool *out, const struct trial_plan *plan, size_t size, bool is_cold_only);
/*
 * Have the fork servers run these statements, one on each line, before they fork. If that fails,
 * they run only the statements before a '#'.
 */
void pool_preload(struct pool *pool, const char *imports);
/*
 * Make the trials side by side, and fill in what each has `seen`. Fails only if no more can be
 * made: on an interrupt, or when the engine is lost.
 */
int pool_run(struct pool *pool, struct pool_trial *trials, size_t count, struct error *err);
/* Make the trials in the same way. Returns 1 if the script ended cleanly in all of them. */
int pool_runs_cleanly(struct pool *pool, struct pool_trial *trials, size_t count,
		      struct error *err);
/* Stop the pool's sandboxes, and release the rest. */
void pool_clear(struct pool *pool);
