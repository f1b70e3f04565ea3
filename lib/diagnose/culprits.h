/*
 * Which of the host's differences bring its failure about. The search runs nothing itself: it asks
 * a test for the verdict with some of the differences moved into the clean environment.
 */
#pragma once

#include "diagnose/differences.h"

#define MOST_MOVED 150
#define MOST_CAUSES 3

enum test_purpose {
	/*
	 * Start a round: until the next one, every test is of a part of these differences. The test
	 * may give a `hindrance` to those that it finds it cannot move.
	 */
	TEST_ROUND,
	TEST_PART,
	TEST_AGAIN,  /* repeat an earlier test, without relying on its result */
	TEST_CONFIRM /* install them for real; reproduced only if the clean verdict holds as well */
};

struct culprit_question {
	const struct differences *differences; /* the likeliest first */
	enum verdict clean;		       /* with nothing moved */
	/* The verdict with the differences that are marked in `moved`, of which there is at least
	 * one. */
	enum verdict (*test)(void *context, const bool *moved, enum test_purpose purpose);
	void *context;
};

enum culprit_outcome {
	CULPRITS_FOUND,
	CULPRITS_NONE,	      /* with all that can be moved, the script still ends cleanly */
	CULPRITS_UNTESTABLE,  /* with them, it fails otherwise, or the run says nothing */
	CULPRITS_UNCONFIRMED, /* the search had suspects, and their confirmation says nothing */
	CULPRITS_REFUTED /* the search had suspects, and their confirmation went against them */
};

struct culprit_answer {
	enum culprit_outcome outcome;
	/*
	 * For each difference, the number from 1 of the cause that it is part of, or 0. Each cause
	 * brings the failure about alone. The caller frees it.
	 */
	int *cause_of;
	bool is_cured;	/* with all the other differences, the script ends cleanly */
	size_t tried;	/* how many differences were moved */
	size_t skipped; /* how many packages that the script never imported were not */
};

/* Search for up to MOST_CAUSES causes. */
struct culprit_answer culprits_find(const struct culprit_question *question);
