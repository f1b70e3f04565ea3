/* From what a trial showed to what it means. Pure: no container, file or clock. */
#pragma once

#include "verdict/observation.h"

enum verdict {
	VERDICT_NOT_REPRODUCED,
	VERDICT_REPRODUCED,
	VERDICT_DIFFERENT_FAILURE,
	VERDICT_INCONCLUSIVE,
};

struct judgement {
	enum verdict verdict;
	struct failure failure;
	struct error obstacle; /* why it is inconclusive */
	struct strv evidence;  /* the expected things that were seen */
	struct strv notes;     /* what a careful reader should also know */
	char *next;	       /* what to do now */
};

/* Decide what a trial says about the expected bug. `out` borrows from `seen`. */
void judge(struct judgement *out, const struct observation *seen, const struct expectation *want);
/* Free what a judgement holds. */
void judgement_clear(struct judgement *judgement);
/* The id of a verdict in JSON. */
const char *verdict_name(enum verdict verdict);
/* The verdict with that id; inconclusive for an unknown id. */
enum verdict verdict_named(const char *name);
/* The verdict of two runs or cells together. */
enum verdict verdict_of_both(enum verdict one, enum verdict other);
/* What like failures share: a summary without its numbers, paths and suggestions. */
char *failure_family(const char *summary);
