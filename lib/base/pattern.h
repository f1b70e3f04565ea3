/* Regular expressions (PCRE2, UTF-8), with limits on the work that one match may do. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/*
 * For our own expressions, declare `static struct pattern p = { .source = "..." }`:
 * it is compiled on first use, safely from any thread.
 */
struct pattern {
	const char *source;
	void *_Atomic code;
};

/* Compile a user's expression, in which ^ and $ match at each line. `source` is borrowed. */
int pattern_compile(struct pattern *out, const char *source, struct error *err);
/* Free a pattern that pattern_compile() made. */
void pattern_clear(struct pattern *pattern);

enum search_result {
	SEARCH_GAVE_UP = -1, /* the expression took too much work */
	SEARCH_NONE,
	SEARCH_FOUND,
};

struct span {
	size_t start, end;
};

/* Find the first match in `text` that starts at or after the offset `from`. */
enum search_result pattern_search(struct span *found, struct pattern *, const char *text,
				  size_t len, size_t from);
/* Whether the pattern matches anywhere in `text`. Giving up counts as no match. */
bool pattern_matches(struct pattern *, const char *text);
/* On a match, `groups` becomes the whole match and then each group, "" where unset. */
bool pattern_capture(struct strv *groups, struct pattern *, const char *text);
/* Replace each match; $1 in the replacement is a group. */
char *pattern_replace(struct pattern *, const char *text, const char *replacement);
