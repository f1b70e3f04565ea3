/* The C and C++ stacks that the guest lists for crashes and hangs. */
#pragma once

#include "base/str.h"

struct native_frame {
	char *library;	/* the file's name without its folder; "" for generated code */
	char *function; /* demangled; "" if the library has no name for it */
};

struct native_stack {
	struct native_frame *frames; /* outermost first */
	size_t count;
	int signal; /* 0 for a hang */
};

/* The hang first, and then crashes from the newest. */
struct native_stacks {
	struct native_stack *items;
	size_t count;
};

/*
 * Read the guest's listing, in which a line with a signal's number starts a stack, and each
 * "LIBRARY<tab>FUNCTION" is a frame, innermost first. The frames that only carry out an abort are
 * left out. `listing` may be NULL.
 */
void native_stacks_read(struct native_stacks *out, const char *listing);
/* The newest crash by that signal, or by any for 0; NULL if there is none. */
const struct native_stack *native_crash(const struct native_stacks *, int signal);
/* The stack at the deadline, or NULL. */
const struct native_stack *native_hang(const struct native_stacks *);
/* Free the stacks. */
void native_stacks_clear(struct native_stacks *);
/* How many of the innermost frames come before the first that runs Python code. */
size_t native_depth(const struct native_stack *);
