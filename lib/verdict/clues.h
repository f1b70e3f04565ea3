/*
 * Every line that starts a block of some format holds one of a few clues. Skipping
 * from one to the next is what keeps a gigabyte of ordinary output cheap.
 */
#pragma once

#include "base/base.h"

struct clues {
	bool may_be[1 << 12]; /* by the hash of four bytes */
	uint32_t starts[128]; /* the first four bytes of each clue */
	size_t count;
};

/* Gather the clues of every format. */
void clues_init(struct clues *clues);
/* The start of the first line that has a clue, or `len`. `text` starts a line. */
size_t clues_find_line(const struct clues *clues, const char *text, size_t len);
