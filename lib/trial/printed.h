/* What a small command printed, such as the probe. capture.h is for output of any length. */
#pragma once

#include "base/str.h"

/* Once a stream is this long, the rest of it is dropped. */
#define PRINTED_LIMIT MIB

struct printed {
	struct str output, errors;
};

/* An output_handler that appends to the struct printed in `context`. */
void printed_collect(void *context, bool is_stderr, const char *bytes, size_t len);
/* Free both streams, and leave them empty. */
void printed_clear(struct printed *printed);
#define auto_printed CLEANUP(printed_clear)
