/* A growable string, a vector of strings, and small questions about C strings. */
#pragma once

#include "base/base.h"

/* May hold NUL bytes. A zeroed one is empty; read it through str_text(). */
struct str {
	char *data;
	size_t len, capacity;
};

/* The string's bytes, with a NUL after them; never NULL. */
static inline const char *str_text(const struct str *string)
{
	return string->data ? string->data : "";
}

/* Append any bytes. */
void str_add(struct str *string, const void *bytes, size_t len);
/* Append a C string. */
void str_add_text(struct str *string, const char *text);
/* Append one byte. */
void str_add_char(struct str *string, char c);
/* Append text formatted as by printf(). */
void str_add_format(struct str *string, const char *format, ...) PRINTF(2, 3);
/* Keep at most the first `len` bytes. */
void str_truncate(struct str *string, size_t len);
/* Remove the first `len` bytes, or all if there are fewer. */
void str_drop_front(struct str *string, size_t len);
/* Hand the text to the caller, and leave the string empty. */
char *str_take(struct str *string);
/* Free the string, and leave it empty. */
void str_clear(struct str *string);
#define auto_str CLEANUP(str_clear)

/* Owns its strings. `items` ends with NULL once there is an item, as execv() wants. */
struct strv {
	char **items;
	size_t len, capacity;
};

#define strv_foreach(item, vector) \
	for (char **item = (vector)->items; item && *item; item++) /* NOLINT(*-parentheses) */

/* Append a copy of `text`. */
void strv_add(struct strv *vector, const char *text);
/* Append `text` itself, which the vector then owns. */
void strv_add_owned(struct strv *vector, char *text);
/* Append a string formatted as by printf(). */
void strv_add_format(struct strv *vector, const char *format, ...) PRINTF(2, 3);
/* Append a copy of each string of `more`. */
void strv_add_all(struct strv *vector, const struct strv *more);
/* Add each string up to a NULL. */
void strv_add_each(struct strv *vector, ...) __attribute__((sentinel));
/* Add the non-empty pieces of `text` between any of the `separators`. */
void strv_add_split(struct strv *vector, const char *text, const char *separators);
/* Whether one of the strings equals `text`. */
bool strv_has(const struct strv *vector, const char *text);
/* Sort the strings by a function such as strcmp(). */
void strv_sort(struct strv *vector, int (*compare)(const char *, const char *));
/* A new string of them all, with `separator` between each two. */
char *strv_join(const struct strv *vector, const char *separator);
/* Free the vector, and leave it empty. */
void strv_clear(struct strv *vector);
#define auto_strv CLEANUP(strv_clear)

/* Whether two strings are equal. NULL equals nothing, not even NULL. */
bool streq(const char *a, const char *b);
/* The same, but NULL equals NULL. */
bool same_or_both_null(const char *a, const char *b);
/* Whether `text` starts with `prefix`. */
bool starts_with(const char *text, const char *prefix);
/* Whether `text` ends with `suffix`. */
bool ends_with(const char *text, const char *suffix);
/* What follows the prefix, or NULL if `text` does not start with it. */
const char *after_prefix(const char *text, const char *prefix);
/* What follows the white space at the start of `text`. */
const char *skip_spaces(const char *text);
/* A copy without white space at either end. */
char *trimmed(const char *text);
/* The value of an environment variable; NULL if it is unset or empty. */
const char *env_value(const char *name);
/* Read a decimal integer from `min` to `max`. Returns false for anything else, and for NULL. */
bool parse_integer(int64_t *out, const char *text, int64_t min, int64_t max);
