/* Whether two runs printed the same values, in whatever way their releases write them. */
#pragma once

#include "base/str.h"

/* How far the numbers of two outputs may be apart. */
enum leeway {
	LEEWAY_NONE,
	LEEWAY_ROUNDING, /* as between float32 and float64 */
	LEEWAY_ANY,	 /* only the words count */
};

/* The first line in which two outputs differ. Past the end of an output it is "". */
struct parting {
	char *one, *other;
};

/*
 * Whether two outputs differ. Versions, addresses, durations and the wrappers around printed
 * numbers do not count. If they differ, and `where` is not NULL, it gets the lines.
 */
bool transcripts_differ(struct parting *where, const struct str *one, const struct str *other,
			enum leeway leeway);
/* Free the lines. */
void parting_clear(struct parting *parting);
