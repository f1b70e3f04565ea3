/* The sign by which one spelling of a secret is known again. marks.h says how it is made. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct secret_mark {
	int64_t length, quick;
	char *hash;
};

struct secret_marks {
	struct secret_mark *items;
	size_t count;
};
