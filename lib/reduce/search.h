/*
 * The search for a smaller candidate. It sees only edits and test(candidates), and takes the
 * first candidate that passes, so its course is the same however many are tested at once.
 */
#pragma once

#include "base/error.h"
#include "reduce/candidate.h"

/* One kind of edit, such as removing a statement. */
struct pass {
	const char *name;
	int64_t tier;	  /* a tier is begun only when the lower ones have nothing left to do */
	bool is_chunked;  /* many of its edits can be made at once */
	bool needs_trace; /* its edits come from an instrumented trial */
	bool is_once;	  /* an edit may make the program grow, so the pass ends after one */
	bool renumbers;	  /* an edit counts a loop's rounds anew, so the numbers are others */
};

struct passes {
	const struct pass *items;
	size_t count;
};

/* Asks for candidates that are each `candidate` with `chunk` edits of `pass`. */
struct edits_request {
	const struct candidate *candidate;
	const struct pass *pass;
	bool starts_pass; /* this is the pass's first request */
	int64_t first_edit, chunk;
	int64_t wanted; /* the most candidates to make */
};

struct edits {
	struct candidates candidates;
	int64_t next_edit;  /* the first that was not looked at */
	int64_t edit_count; /* how many the pass has for this candidate */
};

struct reduction {
	struct candidate *current; /* a reference; the last candidate that passed */
	struct passes passes;
	int64_t width; /* how many candidates to test at once */
	void *context;
	/* Make the candidates that a request asks for. */
	int (*edit)(struct edits *out, void *context, const struct edits_request *, struct error *);
	/* Set *first to the index of the first candidate that shows the bug, or to their count. */
	int (*test)(size_t *first, void *context, const struct candidates *, struct error *);
};

/*
 * Go through one pass, in chunks that halve. Returns 1 if that changed `current`. After an error,
 * `current` is the last candidate that passed.
 */
int reduce_by(struct reduction *search, const struct pass *pass, struct error *err);
/* Go through the passes until none of them changes `current`. */
int reduce(struct reduction *search, struct error *err);
