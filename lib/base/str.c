#include "base/str.h"

#include <ctype.h>

void str_add(struct str *s, const void *bytes, size_t len)
{
	if (!s->data || s->len + len >= s->capacity) {
		s->capacity = (s->len + len) / 2 * 3 + 32;
		s->data = must(realloc(s->data, s->capacity));
	}
	if (len)
		memcpy(s->data + s->len, bytes, len);
	s->len += len;
	s->data[s->len] = '\0';
}

void str_add_text(struct str *s, const char *text)
{
	str_add(s, text, strlen(text));
}

void str_add_char(struct str *s, char c)
{
	str_add(s, &c, 1);
}

void str_add_format(struct str *s, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	str_add_text(s, text);
}

void str_truncate(struct str *s, size_t len)
{
	if (len < s->len) {
		s->len = len;
		s->data[len] = '\0';
	}
}

void str_drop_front(struct str *s, size_t len)
{
	if (len >= s->len) {
		str_truncate(s, 0);
	} else if (len) {
		s->len -= len;
		memmove(s->data, s->data + len, s->len + 1);
	}
}

char *str_take(struct str *s)
{
	char *text = s->data ? s->data : xstrdup("");

	*s = (struct str){ 0 };
	return text;
}

void str_clear(struct str *s)
{
	free(s->data);
	*s = (struct str){ 0 };
}

void strv_add_owned(struct strv *v, char *text)
{
	if (!v->items || v->len + 2 > v->capacity) {
		v->capacity = v->len * 2 + 8;
		v->items = must(reallocarray(v->items, v->capacity, sizeof(*v->items)));
	}
	v->items[v->len++] = text;
	v->items[v->len] = NULL;
}

void strv_add(struct strv *v, const char *text)
{
	strv_add_owned(v, xstrdup(text));
}

void strv_add_format(struct strv *v, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strv_add_owned(v, xvformat(format, args));
	va_end(args);
}

void strv_add_all(struct strv *v, const struct strv *more)
{
	strv_foreach(item, more)
		strv_add(v, *item);
}

void strv_add_each(struct strv *v, ...)
{
	va_list args;

	va_start(args, v);
	for (const char *text; (text = va_arg(args, const char *));)
		strv_add(v, text);
	va_end(args);
}

void strv_add_split(struct strv *v, const char *text, const char *separators)
{
	while (*(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);

		strv_add_owned(v, xstrndup(text, len));
		text += len;
	}
}

bool strv_has(const struct strv *v, const char *text)
{
	strv_foreach(item, v)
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

void strv_sort(struct strv *v, int (*compare)(const char *, const char *))
{
	if (v->len)
		qsort_r(v->items, v->len, sizeof(*v->items), compare_items,
			&(struct order){ compare });
}

char *strv_join(const struct strv *v, const char *separator)
{
	struct str joined = { 0 };

	for (size_t i = 0; i < v->len; i++) {
		str_add_text(&joined, i ? separator : "");
		str_add_text(&joined, v->items[i]);
	}
	return str_take(&joined);
}

void strv_clear(struct strv *v)
{
	for (size_t i = 0; i < v->len; i++)
		free(v->items[i]);
	free(v->items);
	*v = (struct strv){ 0 };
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
