/* Enough of Python's grammar to tell code from prose and output, with no interpreter at hand. */
#pragma once

#include "base/map.h"

enum line_class {
	PYTHON_NOT,
	PYTHON_BLANK,
	PYTHON_COMMENT,
	PYTHON_VALUE, /* valid, but just as likely to be output: `[1, 2]`, `tensor(3)`, `x` */
	PYTHON_CALL,  /* an expression that does something */
	PYTHON_STATEMENT,
};

/* A logical line. */
struct statement {
	enum line_class class;
	size_t length; /* of its source; one physical line if it is not Python */
	size_t indent;
	struct str text; /* with ASCII for full-width punctuation */
	bool repaired;
	size_t code_end; /* in `text`, before a comment */
	struct token {
		enum {
			TOKEN_NAME,
			TOKEN_KEYWORD,
			TOKEN_LITERAL,
			TOKEN_MARK
		} kind;
		size_t start, len;
		int depth; /* of brackets; a bracket is outside itself */
	} * tokens;
	size_t count;
};

/* Read the first logical line of `source`, in place of what `out` had. */
void statement_read(struct statement *out, const char *source);
/* Whether token `i` is `text`; false past either end. */
bool token_is(const struct statement *, size_t i, const char *text);
/* A copy of token `i`, which must exist. */
char *token_text(const struct statement *, size_t i);
/* Whether a prompt would show the statement's value. */
bool statement_shows_value(const struct statement *);
/* Free a statement's members. */
void statement_clear(struct statement *statement);
#define auto_statement CLEANUP(statement_clear)

/* names.c: a script's names, wherever in it they are. Each map is a set. A zeroed one has none. */
struct names {
	struct map bound, imported, used;
	struct map used_at_top; /* outside any function or class */
	bool has_star;		/* an import may have bound anything */
	bool acts;		/* it does more than import and define */
	bool defines;
	bool elides; /* it has "..." in place of code */
};

/* Add the names of more source. */
void names_add(struct names *, const char *source);
/* Append the names that are used, and are neither bound nor built in. */
void names_list_free(struct strv *out, const struct names *);
/* Free the sets of names. */
void names_clear(struct names *names);
#define auto_names CLEANUP(names_clear)
