/*
 * A record of `repro triage`.
 *
 *   reply.c    the comment for the reporter
 *   triage.c   one issue, for a terminal
 *   backlog.c  many, as a table or a page
 */
#pragma once

#include "report/sheet.h"

/* Markdown, which starts with `mark`. */
char *reply_write(const struct old_public_record *public, enum language, const char *mark);
/* One of the record's `missing`, as a sentence. */
void reply_add_request(struct sheet *, const json_t *missing);

/* `saved_at` may be NULL. */
void triage_render(struct str *out, const json_t *record, const char *saved_at, bool colour);

/* What the table keeps of a record. */
json_t *backlog_row(const struct old_public_record *public, bool for_page);
void backlog_render_row(struct str *out, const json_t *row);
/* The likely duplicates, and the counts. */
void backlog_render_totals(struct str *out, const json_t *rows);
/* `page` is page.html. */
void backlog_render_page(struct str *out, const json_t *rows, const char *page);
