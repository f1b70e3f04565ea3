/* A likely cause of a failure, as a rule of hints.conf words it. */
#pragma once

#include <stddef.h>

struct hint {
	char *id, *text;
	char *text_zh, *source; /* each may be NULL */
};

struct hints {
	struct hint *items;
	size_t count;
};
