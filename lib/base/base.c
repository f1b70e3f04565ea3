#include "base/base.h"

void *must(void *allocated)
{
	if (!allocated) {
		fputs("repro: out of memory\n", stderr);
		abort();
	}
	return allocated;
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
	return must(strndup(text, len));
}

char *xvformat(const char *format, va_list args)
{
	char *text = NULL;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xformat(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvformat(format, args);
	va_end(args);
	return text;
}

/* Capacity is implied by the length: the array doubles at each power of two. */
void *array_grow(void *array, size_t len, size_t size)
{
	if ((len & (len - 1)) == 0)
		array = must(reallocarray(array, len ? len * 2 : 1, size));
	memset((char *)array + len * size, 0, size);
	return array;
}

void set_owned(char **slot, char *owned)
{
	free(*slot);
	*slot = owned;
}

char *copy_or_null(const char *text)
{
	return text ? xstrdup(text) : NULL;
}
