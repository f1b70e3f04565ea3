/*
 * A sandbox that has made a script's imports, and waits for other scripts that begin with the same.
 * It answers only for one that ends cleanly and leaves the review no doubt. Any other needs a cold
 * run.
 */
#pragma once

#include "record/cell.h"
#include "trial/warm.h"

/* A zeroed one is not ready. It must not be moved. */
struct standby {
	bool is_ready;
	struct trial_plan plan;
	struct warm warm;
	struct trial reviewer; /* the fork server's sandbox can run nothing else */
};

/* What two scripts must share to have one standby; NULL if this one cannot have any. Pure. */
char *standby_preamble(const char *script);
/* Get ready if that can be done. The plan's members are borrowed, and the case's text may change.
 */
void standby_start(struct standby *out, const struct trial_plan *plan);
/* Run the case as it is now. Returns whether that settled it, and then fills the zeroed `out`. */
bool standby_try(struct cell *out, struct standby *standby);
/* Stop the sandboxes. */
void standby_clear(struct standby *standby);
