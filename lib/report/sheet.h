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
void sheet_say(struct sheet *sheet, const char *sentence, const char *const *values);

/* Append markup of our own, as it is. */
void sheet_add(struct sheet *sheet, const char *markup);
/* Append any text as one line of code. `text` may be NULL. In a table, its bars are escaped. */
void sheet_add_code(struct sheet *sheet, const char *text, bool in_table);
/* Append any text as one line of prose, in which a word that might be markup becomes code. */
void sheet_add_prose(struct sheet *sheet, const char *text);
/* End the line, and leave one empty. */
void sheet_break(struct sheet *sheet);
/* Append a fenced block whose language is `tag`. Past `limit` bytes its middle is left out. */
void sheet_add_block(struct sheet *sheet, const char *tag, const char *text, size_t limit);
/* Free the sheet's text. */
void sheet_clear(struct sheet *sheet);
#define auto_sheet CLEANUP(sheet_clear)
