/* The head and the tail of a stream of any length. */
#pragma once

#include "base/str.h"

struct capture {
	size_t limit; /* bytes to keep in all */
	struct str head, tail;
	int64_t total;
};

void capture_add(struct capture *capture, const char *bytes, size_t len);
bool capture_is_truncated(const struct capture *capture);
/* Append what was kept, with a line in place of what was not. */
void capture_text(struct str *out, const struct capture *capture);
/* The last lines that are not empty, safe to show. */
char *capture_last_lines(const struct capture *capture, size_t count);
void capture_clear(struct capture *capture);
