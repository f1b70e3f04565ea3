/* The comparisons that a script makes itself, or has both sides of. */
#pragma once

#include "recognise/recognition.h"

enum check {
	NO_CHECK,
	CHECK_PASSES,
	CHECK_FAILS
};

/* A result of the subject's, and what it is compared with. */
struct counterparts {
	const struct event *ours, *theirs;
};

/* The first event with a check of that outcome, or NULL. */
const struct event *find_check(const struct account *account, enum check outcome);
/* Compare the results with another library's. `differing` gets the first pair that differs. */
enum check compare_with_reference(struct counterparts *differing, const struct hearing *hearing);
/* Whether a variable such as `actual` differs from one such as `expected`. `differing` gets both.
 */
bool misses_own_expectation(struct counterparts *differing, const struct account *account);
