/* The head and the tail of a stream of any length. */
#pragma once

#include "base/str.h"

struct capture {
	size_t limit; /* bytes to keep in all */
	struct str head, tail;
	int64_t total;
};

/* Take in the stream's next piece. */
void capture_add(struct capture *capture, const char *bytes, size_t len);
/* Whether some of the stream was not kept. */
bool capture_is_truncated(const struct capture *capture);
/* Append what was kept. A line that is never translated stands for what was not. */
void capture_text(struct str *out, const struct capture *capture);
/* The last `count` lines that are not empty, safe to show. */
char *capture_last_lines(const struct capture *capture, size_t count);
/* Free what was kept. The limit stays. */
void capture_clear(struct capture *capture);
