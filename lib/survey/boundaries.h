/* Bisection over real environments, and its record. */
#pragma once

#include "record/record.h"
#include "search/bisect.h"
#include "survey/commits.h"
#include "survey/contest.h"
#include "survey/environments.h"
#include "survey/vary.h"

struct boundary_search {
	const struct bug_case *bug;
	const struct trial_settings *settings;
	bool gpus_given; /* as for settings_suit_image() */
	const struct env_list *environments;
	/*
	 * May be NULL. With one variant, every candidate has that. With two, the judge sets each
	 * candidate's second against its own first, and not against `good`.
	 */
	const struct axes *axes;
	/* If the environments are these commits; else NULL. `bad` and `good` must then be given. */
	const struct commit_range *commits;
	size_t bad, good;   /* NO_CANDIDATE if not given */
	struct seeds seeds; /* all that may be used */
	bool seeds_given;   /* then all of them are, until the bug is first seen */
	double confidence;
	/* For a bug that shows only beside `good` or another variant; else NULL. */
	contest_judge *judge;
	bool keeps_images; /* --drop leaves them, as the caller has more to run there */
	int64_t deadline;  /* by now_ms(), after which no candidate is begun; 0 for none */
	/* If it is not NULL, this gives the verdict that counts in place of a cell's own. */
	enum verdict (*overrule)(const void *context, const struct cell *cell);
	const void *overrule_context;
};

/* Whether the bug shows only beside `good`, so that every candidate is judged against that one. */
bool is_judged_beside_good(const struct boundary_search *search);
/*
 * Bisect, and fill `out` with the cells that were tested, the boundaries, the notes and the
 * finding. The record names no boundary if none could be found, and its finding says why.
 */
int boundaries_find(struct record *out, struct runner *runner, const struct boundary_search *search,
		    struct error *err);
