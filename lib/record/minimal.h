/* What a minimisation adds to its record. */
#pragma once

#include "record/fields.h"

/* The least code that shows the bug. */
struct minimal_script {
	struct str script;
	char *path; /* NULL if it could not be written */
	int64_t tokens;
	int64_t lines;
	int64_t original_tokens;
	struct strv arguments;
	struct strv *files; /* NULL if the search was stopped first */
	struct map reduced_files;
	struct strv cures;
	bool careful;
	bool flaky;
	bool seeded;
	enum maybe plain;
	char *stopped; /* why the search ended early, or NULL */
	int64_t duration_ms;
	char *folder; /* where the reduced files were written, or NULL */
};

extern const struct type minimal_type;
