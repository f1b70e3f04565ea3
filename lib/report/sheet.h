/*
 * Markdown that is to be posted in public, in English or Chinese. Only our own sentences are
 * markup. Whatever is put into them stays text: it cannot link, mention or leave its fence.
 */
#pragma once

#include "record/public.h"

struct sheet {
	struct str text;
	enum language language;
	bool is_for_strangers; /* so it does not tell why the operator's engine or index failed */
};

/*
 * Append a sentence, translated to the sheet's language. In the sentence, {1} stands for the first
 * of the other arguments as code, {p1} for that argument as prose, and {m1} for it as it is, which
 * is only for markup of our own.
 */
#define say(sheet, english, ...)                                   \
	sheet_say(sheet, translate_to((sheet)->language, english), \
		  (const char *[]){ NULL, __VA_ARGS__ })
/* What say() calls. The sentence is translated already, and `values` counts from 1. */
void sheet_say(struct sheet *, const char *sentence, const char *const *values);

/* Our own markup. */
void sheet_add(struct sheet *, const char *markup);
void sheet_add_code(struct sheet *, const char *text, bool in_table);
void sheet_add_prose(struct sheet *, const char *text);
/* End the line, and leave one empty. */
void sheet_break(struct sheet *);
/* A fenced block. Past `limit` bytes its middle is left out. */
void sheet_add_block(struct sheet *, const char *tag, const char *text, size_t limit);
/* "reproduced 43 of 100" */
void sheet_add_verdict(struct sheet *, const json_t *cell);
/* A sentence on what was taken out of the record. */
void sheet_add_removals(struct sheet *, const struct old_public_record *record);
void sheet_clear(struct sheet *sheet);

/* markdown.c: a table of the record's cells, at most that many rows of it, and their failures */
void sheet_add_grid(struct sheet *, const json_t *record, size_t most_rows);

/* findings.c: a cell's line, but only the cause's id if it tells of the operator's engine or index
 */
const char *public_cell_line(const json_t *cell);
/* List items for what a record has of each */
void sheet_add_boundaries(struct sheet *, const json_t *record);
/* `subject` is a package, or NULL. */
void sheet_add_roles(struct sheet *, const json_t *record, const char *subject);
void sheet_add_hints(struct sheet *, const json_t *record);
