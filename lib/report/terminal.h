/* One cell of a record, for a person at a terminal. */
#pragma once

#include "base/json.h"
#include "verdict/verdict.h"

#define TERMINAL_PLAIN "\033[0m"

/* `saved_at` may be NULL. */
void terminal_render_cell(struct str *out, const json_t *record, const json_t *cell,
			  const char *saved_at, bool colour);
/*
 * Append a labelled line, made safe to show. An empty label continues the row above. The caller
 * translates both the label and the format.
 */
void terminal_row(struct str *out, const char *label, const char *format, ...) PRINTF(3, 4);
/* Append a row for each of `texts`, with the label on the first. */
void terminal_list(struct str *out, const char *label, const struct strv *texts);
/* Append the first line of a result, "word: text", with the word in bold if `colour` is set. */
void terminal_headline(struct str *out, const char *word, const char *text, bool colour);
/* Append `text`, which is safe to show, and then spaces until `width` columns are filled. */
void terminal_pad(struct str *out, const char *text, size_t width);
/* A verdict in the operator's language. In English this is its id. */
const char *verdict_word(enum verdict verdict);

/* One for each string of an array. */
void terminal_rows(struct str *out, const char *label, const json_t *texts);
/* diagnosis.c: one for each cell that has a role. `subject` is a package, or NULL. */
void terminal_role_rows(struct str *out, const json_t *record, const char *subject);
void terminal_hints(struct str *out, const json_t *record);
const char *terminal_colour(enum verdict verdict);
