/* The files that --downloads gave every trial of a record. */
#pragma once

#include "record/fields.h"

struct downloaded_file {
	char *path; /* in the sandbox */
	int64_t bytes;
	char *sha256, *link; /* one of them is NULL */
};

struct downloaded_files {
	struct downloaded_file *items;
	size_t count;
};

extern const struct type downloaded_files_type;
