/*
 * What every file needs: allocation that cannot fail, cleanup attributes, and a
 * ban on the string functions that cannot be used safely.
 */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#undef strcpy
#undef strcat
#undef strncpy
#undef strncat
#undef sprintf
#undef vsprintf
#undef strtok
#pragma GCC poison strcpy strcat strncpy strncat sprintf vsprintf strtok

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define CLEANUP(function) __attribute__((cleanup(function)))

#define KIB ((int64_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Return `allocated`, or abort if it is NULL. Running out of memory is never handled. */
void *must(void *allocated) __attribute__((returns_nonnull));
/* calloc() that cannot fail. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
/* strdup() that cannot fail. */
char *xstrdup(const char *text) __attribute__((returns_nonnull));
/* A copy of `text`, or NULL for NULL. */
char *copy_or_null(const char *text);
/* strndup() that cannot fail. */
char *xstrndup(const char *text, size_t len) __attribute__((returns_nonnull));
/* A new string, formatted as by printf(). */
char *xformat(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));
/* A new string, formatted as by vprintf(). */
char *xvformat(const char *format, va_list args) PRINTF(1, 0) __attribute__((returns_nonnull));

/* Add a zeroed element to a heap array of `len` elements, and yield a pointer to it. */
#define APPEND(array, len) \
	((array) = array_grow(array, len, sizeof(__typeof__(*(array)))), &(array)[(len)++])
/* For APPEND(): make room for one more element, and zero it. */
void *array_grow(void *array, size_t len, size_t size) __attribute__((returns_nonnull));

/* Free the string in *slot and put `owned` there. */
void set_owned(char **slot, char *owned);

/* Move a pointer out of a cleanup variable. */
#define TAKE(pointer) ((__typeof__(pointer))take_pointer(&(pointer)))
static inline void *take_pointer(void *slot)
{
	void *taken, *none = NULL;

	memcpy(&taken, slot, sizeof(taken));
	memcpy(slot, &none, sizeof(none));
	return taken;
}

/* For auto_free: free the pointer in *slot, and leave NULL. */
static inline void free_pointer(void *slot)
{
	free(take_pointer(slot));
}

/* Close *fd unless it is -1, and leave -1. Keeps errno. */
static inline void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

#define auto_free CLEANUP(free_pointer)
#define auto_close CLEANUP(close_fd)
