/* Many records of `repro triage`, as a table for a terminal or as a page. */
#pragma once

#include "record/public.h"

/* What the table keeps of one record. */
struct backlog_row {
	char *name, *title;
	const char *state; /* its conclusion, or what a dry run would do */
	enum verdict verdict;
	char *detail;	 /* what the state does not say */
	char *signature; /* may be NULL */
	char *whole;	 /* the record as a terminal shows it; empty unless there is to be a page */
};

/* A zeroed one is empty. */
struct backlog_table {
	struct backlog_row *rows;
	size_t count;
};

/* Add a row for a record. Returns the row, which is good until the next call. */
const struct backlog_row *backlog_add_row(struct backlog_table *table,
					  const struct public_record *public, bool for_page);
/* Free every row. */
void backlog_table_clear(struct backlog_table *table);

/* Append one row, for a terminal. */
void backlog_render_row(struct str *out, const struct backlog_row *row);
/* Append the likely duplicates and the counts, for a terminal. */
void backlog_render_totals(struct str *out, const struct backlog_table *table);
/* Append the whole table as an HTML page. */
void backlog_render_page(struct str *out, const struct backlog_table *table);
