/* Finding where a bug comes and goes in an ordered list. It sees only test(candidate). */
#pragma once

#include "base/base.h"

#define NO_CANDIDATE ((size_t)-1)

enum standing {
	UNTESTED,
	GOOD,
	BAD,
	SKIPPED
};

/* What is known of one candidate. */
struct tally {
	enum standing standing; /* BAD if any run showed the bug, GOOD if all were clean */
	int64_t runs, failures;
	uint64_t trouble; /* equal for candidates that were skipped for the same kind of reason */
};

/* A place where the bug comes or goes. */
struct boundary {
	bool introduced;
	/* All between them are skipped or untested. NO_CANDIDATE: none on that side was good. */
	size_t before, after;
};

enum bisect_end {
	BISECT_DONE,
	BISECT_STOPPED,	    /* by the test */
	BISECT_BAD_IS_NOT,  /* the one said to be bad is not */
	BISECT_GOOD_IS_BAD, /* and so this may be another bug */
};

/* The indexes of a commit's parents, which are lower than its own. */
struct parents {
	size_t *items;
	size_t count;
};

struct bisection {
	size_t count;
	size_t bad, good;      /* what the user says, or NO_CANDIDATE */
	const bool *landmarks; /* for each, whether bugs often start there; may be NULL */
	/* For each, if they are commits; else NULL. Then only the first bad one is sought. */
	const struct parents *parents;
	int64_t most_runs;    /* of any candidate */
	int64_t hunting_runs; /* of each, until some candidate is bad */
	int64_t steady_runs;  /* a bug that shows that many times in a row is taken for steady */
	double confidence;    /* wanted */
	/*
	 * Run the candidate until it has had `runs` in all, or if `until_failure`, until it has
	 * failed. Returns false to stop the search.
	 */
	bool (*test)(struct tally *, void *context, size_t candidate, int64_t runs,
		     bool until_failure);
	void *context;

	/* The results. */
	enum bisect_end end;
	struct tally *tallies;
	struct boundary *boundaries;
	size_t boundary_count;
	double reached; /* the confidence that no boundary rests on luck; negative if none rests on
			   a clean run */
};

/* Run the search that the first members describe, and fill in the results. */
void bisect(struct bisection *bisection);
/* Free the results. */
void bisection_clear(struct bisection *bisection);
