/* What a minimisation is asked to do. */
#pragma once

#include "runner/request.h"

#define LARGEST_REDUCIBLE MIB

/* An environment, and the settings to run with there. */
struct minimize_side {
	const struct env_spec *environment;
	const struct trial_settings *settings;
	const struct map *vary; /* the --vary setting that those have; may be NULL */
};

struct minimize_progress {
	const char *step; /* a word or two, in the operator's language */
	int64_t tokens;	  /* of the current candidate */
	int64_t trials, elapsed_ms;
};

struct comparison;

struct minimizer_spec {
	const struct bug_case *bug;
	struct minimize_side bad;
	struct minimize_side good; /* without the bug; its environment is NULL if there is none */
	/* With --expect-different, `good` is the reference. If the two have been compared: */
	const struct comparison *compared;
	const struct guest_kit *guest; /* with the editor and the marks */
	struct seeds seeds;	       /* the search starts from the first that shows the bug */
	size_t argument_count;	       /* the script's own, at the end of the case's command */
	int64_t budget_ms;	       /* 0 for no limit */
	bool is_cold;		       /* no warm trials */
	const char *output;	       /* the path that the result will have */

	void *context;
	/* Called often. May be NULL. */
	void (*on_progress)(void *context, const struct minimize_progress *progress);
	/* Called with each smaller script that is confirmed cold, and at the end. May be NULL. */
	void (*on_result)(void *context, const char *text);
};
