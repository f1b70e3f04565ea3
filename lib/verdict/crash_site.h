/* Where in native code a crash happened, in terms that hold between builds and releases. */
#pragma once

#include "base/hash.h"
#include "verdict/native.h"

/* How many functions may stand in for the innermost one, which a compiler may inline. */
#define SITE_DEPTH 3

/* With a `count` of 0 the site is unknown. */
struct crash_site {
	struct hash names[SITE_DEPTH]; /* innermost first */
	size_t count;
};

/* Whether a file is Python, or a library of the language that crashes on its caller's behalf. */
bool is_runtime_library(const char *library);
/* The innermost frame outside those, since Python last ran; NULL if none. `stack` may be NULL. */
const struct native_frame *crash_own_frame(const struct native_stack *stack);
/*
 * Append the few functions that tell this crash from others, outermost first. There are none if
 * crash_own_frame() has no name, or if the heap was found corrupt, which can happen anywhere.
 */
void crash_functions(struct strv *out, const struct native_stack *stack);
/* The innermost of some functions that is no mere plumbing, without scope or types; or NULL. */
char *crash_name(const struct strv *functions);
/* The site of some functions, outermost first, as a log or crash_functions() gives them. */
struct crash_site crash_site_of_functions(const struct strv *functions);
/* The site of a stack, which may be NULL. */
struct crash_site crash_site_of(const struct native_stack *stack);
/* Whether both sites are known, and the innermost function of neither is part of the other. */
bool crash_sites_differ(const struct crash_site *a, const struct crash_site *b);
