/* Comparing two messages that may differ in their numbers. */
#pragma once

#include "base/base.h"

/* From the least alike to the most. */
enum agreement {
	WORDS_DIFFER,
	NUMBERS_DIFFER, /* a shape, a size, an index, a code or a version */
	ALL_AGREE,	/* apart from white space and what was measured, such as a loss or a time */
};

/* How far two normalised messages agree. */
enum agreement messages_agree(const char *a, const char *b);
/* Whether the normalised message `whole` begins with one that agrees with `start` in all. */
bool message_starts_like(const char *whole, const char *start);
/* A copy in which each number, and each row of numbers, is one "N". */
char *message_without_numbers(const char *message);
