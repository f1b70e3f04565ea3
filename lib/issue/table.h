/* A table in Markdown. */
#pragma once

#include "base/str.h"

/* The first row has the headings. A zeroed table is empty. */
struct text_table {
	struct strv *rows;
	size_t count;
};

/*
 * Read the table that starts at the first of `lines`, which end with NULL.
 * Returns how many lines it takes: 0 if no table starts there.
 */
size_t text_table_read(struct text_table *out, char *const *lines);
/* A cell's text, without emphasis; "" if the table has no such cell. */
const char *text_table_cell(const struct text_table *table, size_t row, size_t column);
/* Free a table's rows. */
void text_table_clear(struct text_table *table);
