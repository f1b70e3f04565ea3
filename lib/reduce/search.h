/*
 * The search for a smaller candidate. It sees only edits and test(candidates), and takes the
 * first that passes, so its course is the same however many are tested at once.
 *
 * A candidate is a JSON object: `program` to test, `text` to show, `tokens` and `weight`.
 */
#pragma once

#include "base/json.h"

struct edits_request {
	const json_t *candidate, *pass;
	int64_t at, chunk, wanted;
};

struct reduction {
	json_t *current; /* owned */
	const json_t
		*passes; /* each has `name`, `tier`, and `chunked` if its edits can be combined */
	int64_t width;	 /* how many candidates to test at once */
	void *context;
	/*
	 * Answers with up to `wanted` `candidates`, each smaller by `chunk` edits and with the `at`
	 * of its first; the `next` edit to try; and the `count` of all.
	 */
	int (*edits)(json_t **out, void *context, const struct edits_request *, struct error *);
	/* Sets the index of the first that shows the bug, or their count. */
	int (*test)(size_t *first, void *context, const json_t *candidates, struct error *);
};

/* Returns 1 if the pass changed `current`. An error leaves the last one that passed. */
int reduce_by(struct reduction *, const json_t *pass, struct error *err);
/* Until no pass can. */
int reduce(struct reduction *, struct error *err);
