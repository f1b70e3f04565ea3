/* What a minimisation adds to its record. */
#pragma once

#include "record/fields.h"

/* A small change that makes the bug go away. cmd/guest/python/reducer/cures.py makes them. */
enum cure_kind {
	CURE_NUMBER, /* one number for another: its name is such as "16 to 1" */
	CURE_PRECISION,
	CURE_EPSILON,
	CURE_IN_PLACE,
	CURE_WORKERS,
	CURE_VALUES,
	CURE_KIND_COUNT
};

/* The kind of the cure with that name. */
enum cure_kind cure_kind_of(const char *name);

/* The least code that shows the bug. */
struct minimal_script {
	struct str script;
	char *path; /* where it was written; NULL if it could not be */
	int64_t tokens, lines;
	int64_t original_tokens;
	struct strv arguments;	  /* that it still needs */
	struct strv *files;	  /* that it still needs; NULL if the search was stopped first */
	struct map reduced_files; /* the text of each of those that was reduced too */
	char *folder;		  /* where the reduced files were written, or NULL */
	struct strv cures;	  /* their names */
	bool careful;		  /* all that a wrong result may depend on was kept */
	bool flaky;		  /* it shows the bug only on some runs */
	bool seeded;		  /* a seed was written into it */
	enum maybe plain; /* whether a run with no seed and nothing of ours showed the bug */
	char *stopped;	  /* why the search ended early, or NULL */
	int64_t duration_ms;
};

extern const struct type minimal_type;
