/* Warm trials: one sandbox imports what the script does, and forks for each seed. They only steer.
 */
#pragma once

#include "trial/trial.h"

struct warm {
	struct trial base;	/* the sandbox, with no script run in it */
	struct str greeting[2]; /* what the imports printed, which each cold run would */
	bool lost_files;
	bool has_new_script; /* the caller has changed the case's text */
};

/* Fails with the reason why these trials must be cold. Clear `out` either way. */
int warm_start(struct warm *out, const struct trial_plan *plan, struct error *err);
/* Fails if the server or its sandbox was lost: then `out` means nothing, and there are no more. */
int warm_run(struct observation *out, struct warm *, const struct trial_plan *plan,
	     int64_t timeout_ms, struct error *err);
void warm_clear(struct warm *warm);
