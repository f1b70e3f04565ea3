/* Warm trials, which only steer: one sandbox imports what the script does, and forks for each. */
#pragma once

#include "trial/trial.h"

struct warm {
	struct trial base;	/* the sandbox, with no script run in it */
	struct str greeting[2]; /* what the imports printed, which each cold run would */
	bool lost_files;	/* the last trial changed the workspace past restoring */
	bool has_recorder;	/* an earlier trial was instrumented */
	bool has_new_script;	/* the caller has changed the case's text */
};

/*
 * Start the sandbox and its fork server. Fails with the reason why the trials must be cold. Clear
 * `out` either way.
 */
int warm_start(struct warm *out, const struct trial_plan *plan, struct error *err);
/*
 * Run one warm trial under the plan's seed, with its recording if it has one. Fails if the server
 * or its sandbox was lost: then `out` means nothing, and no more trials can be run.
 */
int warm_run(struct observation *out, struct warm *, const struct trial_plan *plan,
	     int64_t timeout_ms, struct error *err);
/* Stop the sandbox, free everything, and leave the struct empty. */
void warm_clear(struct warm *warm);
