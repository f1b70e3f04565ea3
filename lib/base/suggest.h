/* "Did you mean": the nearest of some known words to one that was typed. */
#pragma once

#include "base/base.h"

struct suggestion {
	const char *typed;
	const char *best; /* NULL while no word is near enough */
	size_t distance;
};

/* Offer a known word, which is borrowed. Of equally near words the first wins. */
void suggestion_offer(struct suggestion *, const char *word);
/* The end of an error message: "; did you mean 'PREFIXword'?" translated, or "". */
char *suggestion_text(const struct suggestion *, const char *prefix);
