/* What sums up a cell, and the words around a table of cells, in the operator's language. */
#pragma once

#include "report/words.h"

/* A cell's verdict with its count of seeds, such as "reproduced 43 of 100". */
char *summary_verdict(const struct cell *cell);

struct summary_row {
	const char *label; /* "" continues the row above */
	char *text;
	bool is_link;
};

struct summary {
	char *headline;
	struct summary_row *rows; /* a bisection's boundaries, the notes, and what to do next */
	size_t count;
};

/* Sum up a record. */
void summary_init(struct summary *out, const struct record *record);
/* Add a row. The caller translates both the label and the format. */
void summary_add_row(struct summary *summary, const char *label, const char *format, ...)
	PRINTF(3, 4);
/* Free what the summary holds. */
void summary_clear(struct summary *summary);
#define auto_summary CLEANUP(summary_clear)
