/* Runs any text in place of a case's script: warm where it can, and each text only once. */
#pragma once

#include "base/json.h"
#include "trial/trial.h"
#include "verdict/fingerprint.h"

enum way {
	WAY_WARM, /* or cold, where there is no fork server */
	WAY_COLD,
	WAY_PLAIN /* with no seed, and nothing of ours in Python */
};

struct run {
	const char *text;
	const struct bug_case *like; /* for other arguments or files, cold; may be NULL */
	enum way way;
	int64_t seed, repeat;	  /* runs that differ only in `repeat` are each made */
	int64_t warm_ms, cold_ms; /* deadlines; 0 for the operator's */
	struct str *output;	  /* if set, gets standard output */
	json_t **cell;		  /* if set, gets a cold run's cell */

	struct fingerprint seen;
};

/* As many sandboxes of one environment as may run at once. */
struct runners {
	const struct trial_plan *plan;
	struct runner *items;
	size_t count;
	bool cold_only;
	char *imports; /* what a fork server should load; NULL for none */
	json_t *known; /* for each run's hash, its place in `results` */
	struct fingerprint *results;
	size_t result_count;
	int64_t trials;
};

void runners_init(struct runners *out, const struct trial_plan *plan, size_t count, bool cold_only);
/* Have those statements, one on each line, run before the fork; if that fails, only those before a
 * '#'. */
void runners_preload(struct runners *runners, const char *imports);
/* Fails only if no more can be run: on an interrupt, or when the engine is lost. */
int runners_run(struct runners *runners, struct run *runs, size_t count, struct error *err);
void runners_clear(struct runners *runners);
