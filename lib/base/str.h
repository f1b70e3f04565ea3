/* A growable string, a vector of strings, and small questions about C strings. */
#pragma once

#include "base/base.h"

/* May hold NUL bytes. A zeroed one is empty; read it through str_text(). */
struct str {
	char *data;
	size_t len, capacity;
};

static inline const char *str_text(const struct str *s)
{
	return s->data ? s->data : "";
}

void str_add(struct str *s, const void *bytes, size_t len);
void str_add_text(struct str *s, const char *text);
void str_add_char(struct str *s, char c);
void str_add_format(struct str *s, const char *format, ...) PRINTF(2, 3);
void str_truncate(struct str *s, size_t len);
void str_drop_front(struct str *s, size_t len);
/* Hand the text to the caller, and leave the string empty. */
char *str_take(struct str *s);
void str_clear(struct str *s);
#define auto_str CLEANUP(str_clear)

/* Owns its strings. `items` ends with NULL once there is an item, as execv() wants. */
struct strv {
	char **items;
	size_t len, capacity;
};

#define strv_foreach(item, vector) \
	for (char **item = (vector)->items; item && *item; item++) /* NOLINT(*-parentheses) */

void strv_add(struct strv *v, const char *text);
void strv_add_owned(struct strv *v, char *text);
/* Append a string formatted as by printf(). */
void strv_add_format(struct strv *v, const char *format, ...) PRINTF(2, 3);
void strv_add_all(struct strv *v, const struct strv *more);
/* Add each string up to a NULL. */
void strv_add_each(struct strv *v, ...) __attribute__((sentinel));
/* Add the non-empty pieces of `text` between any of the `separators`. */
void strv_add_split(struct strv *v, const char *text, const char *separators);
bool strv_has(const struct strv *v, const char *text);
void strv_sort(struct strv *v, int (*compare)(const char *, const char *));
char *strv_join(const struct strv *v, const char *separator);
void strv_clear(struct strv *v);
#define auto_strv CLEANUP(strv_clear)

/* NULL equals nothing. */
bool streq(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* What follows the prefix, or NULL if `text` does not start with it. */
const char *after_prefix(const char *text, const char *prefix);
const char *skip_spaces(const char *text);
/* A copy without white space at either end. */
char *trimmed(const char *text);
/* The value of an environment variable; NULL if it is unset or empty. */
const char *env_value(const char *name);
/* A decimal integer from `min` to `max`, and nothing else. */
bool parse_integer(int64_t *out, const char *text, int64_t min, int64_t max);
