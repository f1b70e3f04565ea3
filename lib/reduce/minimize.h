/* From a script that shows a bug to the least code that shows it, as a record. */
#pragma once

#include "runner/station.h"
#include "runner/sweep.h"

#define LARGEST_REDUCIBLE MIB

struct minimize_spec {
	const struct trial_plan *plan, *good; /* each with its environment; `good` may be NULL */
	struct seeds seeds;
	size_t argument_count;	 /* at the end of the command */
	int64_t jobs, budget_ms; /* 0 for the default, and for no limit */
	bool cold;
	const char *output; /* the path that the result will have */
	void *context;
	/* Often. `doing` is a word or two. */
	void (*on_progress)(void *context, const char *doing, int64_t tokens, int64_t trials,
			    int64_t ms);
	/* With each smaller script that has been confirmed cold, and at the end. May be NULL. */
	void (*on_result)(void *context, const char *text);
};

/* If the record has no `minimized`, it says why the script was refused. */
int minimize(json_t **record, const struct minimize_spec *spec, struct error *err);
