/*
 * The values in a text, however they are spelt. `tensor([3., 2.])`, `[3 2]` and "[3.0, 2.0]" within
 * a sentence are one value. The same reader takes an issue's text and a run's output.
 */
#pragma once

#include "base/str.h"

struct number {
	double value;
	double slack; /* how far printing may have rounded it */
	int digits;   /* the significant ones that were printed */
	bool is_boolean;
};

/* A number, a list or a tensor of numbers, or the name of a type. It owns its members. */
struct value {
	struct number *numbers; /* flattened; a complex number is two */
	size_t count;
	bool is_list; /* it has brackets */
	bool is_type; /* it is only a `dtype`, such as "float32" */

	/* What a tensor says of itself. Each may be NULL. */
	char *wrapper; /* such as "tensor" */
	char *dtype;   /* in lower case, without its module */
	char *shape;   /* "2,3"; NULL also for one element, which releases spell differently */

	char *label;	   /* the words before it on its line, as plain_words() gives them */
	size_t start, end; /* its place in the text */
};

/* A zeroed list is empty. */
struct values {
	struct value *items;
	size_t count;
};

/* NOLINTBEGIN(*-parentheses) */
#define values_foreach(each, list) \
	for (const struct value *each = (list)->items; each < (list)->items + (list)->count; each++)
/* NOLINTEND(*-parentheses) */

/* Append the first few thousand values of a text. */
void values_read(struct values *out, const char *text);
/* Append a copy of a value. */
void values_add(struct values *out, const struct value *value);
/* Free the values, and leave the list empty. */
void values_clear(struct values *values);
#define auto_values CLEANUP(values_clear)

/* Only the words of a text, in lower case, each with a space before it and after it. */
char *plain_words(const char *text);
/* Whether such a result has no word. */
bool has_no_words(const char *words);
