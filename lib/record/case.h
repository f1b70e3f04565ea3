/* A case as a record keeps it. */
#pragma once

#include "record/failure.h"
#include "trial/case.h"

/* restore.h turns it back into an expectation. */
struct recorded_expectation {
	struct strv texts;
	struct strv regexes;
	struct signatures *logs;
	size_t log_count;
	int signal;   /* 0 for none */
	int64_t exit; /* -1 for none */
	bool plain_exit;
	bool hang;
	bool nan;
	bool leak;
	bool different;
	double slower; /* -1 for none */
};

struct recorded_case {
	struct str script; /* the text; with no data for a command */
	char *path;	   /* NULL for a command */
	struct strv command;
	char *folder; /* on the host; may be NULL */
	struct recorded_expectation expect;
	struct strv expected; /* the same, as phrases */
	struct strv repairs;
};

extern const struct type recorded_case_type, recorded_expectation_type;

/* Fill `out`, which must be zeroed, from the case that was run. */
void recorded_case_init(struct recorded_case *out, const struct bug_case *bug);
void recorded_case_clear(struct recorded_case *recorded);
