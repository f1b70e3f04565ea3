/* Two cells of a matrix that printed different values. */
#pragma once

#include "record/fields.h"

struct printed_difference {
	int64_t reference; /* an index of the record's cells */
	int64_t other;	   /* a later cell, which is unlike it in one respect */
	char *script;	   /* as it was typed; NULL for a command */
	/* The first line with a value that differs, as each printed it. */
	char *reference_line;
	char *other_line;
};

extern const struct type printed_difference_type;
