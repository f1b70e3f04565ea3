#include "base/str.h"

#include <ctype.h>

void str_add(struct str *string, const void *bytes, size_t len)
{
	if (!string->data || string->len + len >= string->capacity) {
		string->capacity = (string->len + len) / 2 * 3 + 32;
		string->data = must(realloc(string->data, string->capacity));
	}
	if (len)
		memcpy(string->data + string->len, bytes, len);
	string->len += len;
	string->data[string->len] = '\0';
}

void str_add_text(struct str *string, const char *text)
{
	str_add(string, text, strlen(text));
}

void str_add_char(struct str *string, char c)
{
	str_add(string, &c, 1);
}

void str_add_format(struct str *string, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	str_add_text(string, text);
}

void str_truncate(struct str *string, size_t len)
{
	if (len < string->len) {
		string->len = len;
		string->data[len] = '\0';
	}
}

void str_drop_front(struct str *string, size_t len)
{
	if (len >= string->len) {
		str_truncate(string, 0);
	} else if (len) {
		string->len -= len;
		memmove(string->data, string->data + len, string->len + 1);
	}
}

char *str_take(struct str *string)
{
	char *text = string->data ? string->data : xstrdup("");

	*string = (struct str){ 0 };
	return text;
}

void str_clear(struct str *string)
{
	free(string->data);
	*string = (struct str){ 0 };
}

void strv_add_owned(struct strv *vector, char *text)
{
	if (!vector->items || vector->len + 2 > vector->capacity) {
		vector->capacity = vector->len * 2 + 8;
		vector->items =
			must(reallocarray(vector->items, vector->capacity, sizeof(*vector->items)));
	}
	vector->items[vector->len++] = text;
	vector->items[vector->len] = NULL;
}

void strv_add(struct strv *vector, const char *text)
{
	strv_add_owned(vector, xstrdup(text));
}

void strv_add_format(struct strv *vector, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strv_add_owned(vector, xvformat(format, args));
	va_end(args);
}

void strv_add_all(struct strv *vector, const struct strv *more)
{
	strv_foreach(item, more)
		strv_add(vector, *item);
}

void strv_add_each(struct strv *vector, ...)
{
	va_list args;

	va_start(args, vector);
	for (const char *text; (text = va_arg(args, const char *));)
		strv_add(vector, text);
	va_end(args);
}

void strv_add_split(struct strv *vector, const char *text, const char *separators)
{
	while (*(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);

		strv_add_owned(vector, xstrndup(text, len));
		text += len;
	}
}

bool strv_has(const struct strv *vector, const char *text)
{
	strv_foreach(item, vector)
		if (streq(*item, text))
			return true;
	return false;
}

struct order {
	int (*compare)(const char *, const char *);
};

static int compare_items(const void *a, const void *b, void *order)
{
	return ((struct order *)order)->compare(*(char *const *)a, *(char *const *)b);
}

void strv_sort(struct strv *vector, int (*compare)(const char *, const char *))
{
	if (vector->len)
		qsort_r(vector->items, vector->len, sizeof(*vector->items), compare_items,
			&(struct order){ compare });
}

char *strv_join(const struct strv *vector, const char *separator)
{
	struct str joined = { 0 };

	for (size_t i = 0; i < vector->len; i++) {
		str_add_text(&joined, i ? separator : "");
		str_add_text(&joined, vector->items[i]);
	}
	return str_take(&joined);
}

void strv_clear(struct strv *vector)
{
	for (size_t i = 0; i < vector->len; i++)
		free(vector->items[i]);
	free(vector->items);
	*vector = (struct strv){ 0 };
}

bool streq(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

const char *after_prefix(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (*text != *prefix)
			return NULL;
	return text;
}

bool same_or_both_null(const char *a, const char *b)
{
	return a == b || streq(a, b);
}

bool starts_with(const char *text, const char *prefix)
{
	return after_prefix(text, prefix) != NULL;
}

bool ends_with(const char *text, const char *suffix)
{
	size_t len = strlen(text), suffix_len = strlen(suffix);

	return len >= suffix_len && streq(text + len - suffix_len, suffix);
}

const char *skip_spaces(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *trimmed(const char *text)
{
	size_t len = strlen(text = skip_spaces(text));

	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	return xstrndup(text, len);
}

const char *env_value(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

bool parse_integer(int64_t *out, const char *text, int64_t min, int64_t max)
{
	char *end;

	if (!text || !isdigit((unsigned char)text[*text == '-']))
		return false;
	errno = 0;
	int64_t value = strtoll(text, &end, 10);
	if (errno || *end || value < min || value > max)
		return false;
	*out = value;
	return true;
}
