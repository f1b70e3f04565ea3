/* A candidate: one smaller version of the file that is being reduced. */
#pragma once

#include "base/base.h"

/* A candidate can play several parts in a search at once, so its references are counted. */
struct candidate {
	char *program; /* what a warm trial runs: the text with its marks */
	char *text;    /* what the user is given */
	char *imports; /* statements that a fork server may run ahead of it; NULL if not Python */
	int64_t tokens;
	int64_t weight;	    /* the lightest confirmed candidate is the result */
	int64_t first_edit; /* the index of the first edit that made it, within its pass */
	bool is_careful;    /* only edits that keep the meaning were allowed */
	int64_t seed;	    /* that showed the bug, once the candidate has passed */
	char *number_cure;  /* the change of a number that cures it, if not the original's */
	int references;
};

struct candidates {
	struct candidate **items;
	size_t count;
};

/* A candidate with one reference, and with copies of both texts. */
struct candidate *candidate_new(const char *program, const char *text);
/* Drop the reference in *slot, and put a new one to `candidate` there. Either may be NULL. */
void candidate_assign(struct candidate **slot, struct candidate *candidate);
/* Drop the reference in *slot. */
void candidate_release(struct candidate **slot);
#define auto_candidate CLEANUP(candidate_release)

/* Add a candidate to a list, which takes the caller's reference. */
void candidates_add(struct candidates *list, struct candidate *candidate);
/* Drop the list's references. */
void candidates_clear(struct candidates *list);
#define auto_candidates CLEANUP(candidates_clear)
