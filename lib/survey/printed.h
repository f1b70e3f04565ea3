/* The values in a script's output, whatever their spelling, without times, addresses or versions.
 */
#pragma once

#include "base/map.h"

/* One line, with the indented lines that continue it. */
struct printout {
	char *key;  /* its first word, and how many earlier ones began with that */
	char *text; /* as printed */
	struct strv values;
};

struct printouts {
	struct printout *items; /* in the order printed */
	size_t count;
	struct map places; /* from each key to its index */
};

/* Read an output into a zeroed `out`. If it was truncated, only its beginning is read. */
void printouts_read(struct printouts *out, const struct str *output, bool is_truncated);
/* The printout with that key, or NULL. */
const struct printout *printouts_find(const struct printouts *printouts, const char *key);
/* Free the printouts. */
void printouts_clear(struct printouts *printouts);
#define auto_printouts CLEANUP(printouts_clear)

/* Whether two of those values are the same, as far as both were printed. */
bool printed_values_agree(const char *one, const char *other);
