/*
 * Errors travel upward: a failing function returns -1 and fills a struct error,
 * and its callers add context. Only cmd/ prints one.
 */
#pragma once

#include "base/base.h"
#include "base/cause.h"
#include "base/message.h"

/* Only what some caller handles differently has a code. */
enum error_code {
	ERROR_OTHER,
	ERROR_USAGE,	 /* the command line is wrong */
	ERROR_CANCELLED, /* the operator interrupted */
	ERROR_TIMEOUT,	 /* a deadline passed */
	ERROR_PASSING,	 /* trying again may help */
	ERROR_NO_SPACE,	 /* a disk is full */
	ERROR_NOT_FOUND, /* there is no such thing, and something else may do */
};

struct error {
	enum error_code code;
	enum cause cause;
	char *message;
	char *advice; /* what to do next; may be NULL */
};

/* Free the error, and leave it empty. */
void error_clear(struct error *err);
#define auto_error CLEANUP(error_clear)

/* Each of these translates its format, so a caller does not write _() around it. */

/* Replace the error with a code and a message. */
void error_fill(struct error *err, enum error_code code, const char *format, ...) PRINTF(3, 4);
/* Replace the error with the message, followed by what errno says. */
void error_fill_errno(struct error *err, const char *format, ...) PRINTF(2, 3);
/* Put the context and ": " in front of the message. */
void error_add_context(struct error *err, const char *format, ...) PRINTF(2, 3);
/* Set what the operator should do next. */
void error_add_advice(struct error *err, const char *format, ...) PRINTF(2, 3);

/* Follow the message with ": " and another's words, untranslated. NULL or "" adds nothing. */
void error_add_detail(struct error *err, const char *detail);

/* These yield -1, and are macros so that compilers and analysers can see it. */
#define error_set(err, ...) (error_fill(err, ERROR_OTHER, __VA_ARGS__), -1)
#define error_set_code(err, code, ...) (error_fill(err, code, __VA_ARGS__), -1)
#define error_usage(err, ...) (error_fill(err, ERROR_USAGE, __VA_ARGS__), -1)
#define error_errno(err, ...) (error_fill_errno(err, __VA_ARGS__), -1)
#define error_wrap(err, ...) (error_add_context(err, __VA_ARGS__), -1)
#define error_advise(err, ...) (error_add_advice(err, __VA_ARGS__), -1)

/* Replace `to` with `from`, and leave that empty. Returns -1. */
static inline int error_move(struct error *to, struct error *from)
{
	error_clear(to);
	*to = *from;
	*from = (struct error){ 0 };
	return -1;
}

/* Replace `to` with a copy of `from`. Returns -1. */
int error_copy(struct error *to, const struct error *from);

/* Name the cause, unless the error has one: the deepest caller knows best. Returns -1. */
static inline int error_blame(struct error *err, enum cause cause)
{
	if (!err->cause)
		err->cause = cause;
	return -1;
}
