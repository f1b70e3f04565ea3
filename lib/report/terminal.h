/*
 * Labelled rows for a person at a terminal, in the operator's language. Any text of a record may be
 * a stranger's, so each row is made safe to show.
 */
#pragma once

#include "report/words.h"

#define TERMINAL_BOLD "\033[1m"
#define TERMINAL_PLAIN "\033[0m"

/*
 * Append a labelled line. An empty label continues the row above. The caller translates both the
 * label and the format.
 */
void terminal_row(struct str *out, const char *label, const char *format, ...) PRINTF(3, 4);
/* Append a row for each of `texts`, with the label on the first. */
void terminal_list(struct str *out, const char *label, const struct strv *texts);
/* Append the first line of a result, "word: text", with the word in bold if `colour` is set. */
void terminal_headline(struct str *out, const char *word, const char *text, bool colour);
/* Append `text`, which must be safe to show, and then spaces until `width` columns are filled. */
void terminal_pad(struct str *out, const char *text, size_t width);
/* The escape sequence that starts a verdict's colour. TERMINAL_PLAIN ends it. */
const char *terminal_colour(enum verdict verdict);

/* Append a row for each of the record's hints. */
void terminal_hint_rows(struct str *out, const struct record *record);
/* Append a cell's verdict and all its details. `saved_at` is the record's file, or NULL. */
void terminal_cell(struct str *out, const struct record *record, const struct cell *cell,
		   const char *saved_at, bool colour);
/* Append the result of `repro run`, which is the record's main cell. */
void run_render(struct str *out, const struct record *record, const char *saved_at, bool colour);
