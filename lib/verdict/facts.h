/*
 * What a script's processes, and the review of its source, state about a run. Each fact is a line
 * of four fields between tabs: its kind, its subject, and a file and line of the user's code.
 */
#pragma once

#include "base/str.h"

enum fact_kind {
	/* The script stopped, or passed by its work, for want of the subject. */
	FACT_NO_MODULE,
	FACT_NO_FILE,
	FACT_NO_DATA, /* a folder that it listed had none of its files */
	FACT_NO_COMMAND,
	FACT_NO_ARGUMENT,
	FACT_NO_VARIABLE,
	FACT_NO_GPU,
	FACT_NO_SERVER,
	/* It did so by a fault of its own. */
	FACT_BAD_SYNTAX,
	FACT_UNDEFINED_NAME,
	FACT_NO_CODE,
	FACT_ONLY_PRINTS,
	FACT_NOT_CALLED,
	FACT_NOT_REACHED,
	FACT_REPORTED_NOT_RUN,
	FACT_SUSPECT_SKIP, /* one that may be the test with the bug; the subject is the reason */
	FACT_CUT_SHORT,	   /* by an error that it caught, which is the subject */
	/* The subject of these is an error that the script's work raised, and that it caught. */
	FACT_CAUGHT,
	FACT_SHOWN,	/* and the handler printed it */
	FACT_SWALLOWED, /* and nothing took the work's place */
	FACT_RAISED,	/* the subject is an expected exception's name */
	FACT_COMPUTED_NAN,
	FACT_LABEL, /* the script also prints the expected word where that does not count */
	FACT_DEAD_WORKER,
	FACT_TEST_RUNNER, /* one started */
	FACT_TEST_PASSED,
	FACT_TEST_FAILED,
	FACT_TEST_SKIPPED, /* the subject is the reason */
	/* At the deadline. */
	FACT_PROGRESS,
	FACT_HEARTBEAT,	  /* a loop prints, however the work goes */
	FACT_NO_PEER,	  /* the subject is the function that waits for one */
	FACT_PYTHON,	  /* one for each interpreter that ran the user's code */
	FACT_SCRIPT,	  /* one of them was started with this file */
	FACT_NEEDS_TRACE, /* the verdict turns on which lines ran */
	FACT_KEEPER, /* the subject is a variable that keeps a leak, and this line adds to it */
	FACT_NAN_IN_TRAINING, /* the subject is "gradient" or "parameter" */
	FACT_NAN_ORIGIN,      /* this and the next are read by nan_trail.c */
	FACT_NAN_BECAME,
	FACT_KIND_COUNT
};

struct fact {
	enum fact_kind kind;
	char *subject, *file; /* may be "" */
	int64_t line;
};

/* In the order stated. */
struct facts {
	struct fact *items;
	size_t count;
};

/* NOLINTBEGIN(*-parentheses) */
#define facts_foreach(item, list) \
	for (const struct fact *item = (list)->items; item < (list)->items + (list)->count; item++)
/* NOLINTEND(*-parentheses) */

/* Append the facts of a text, which may be NULL. A script can write there too: other lines go. */
void facts_read(struct facts *out, const char *text);
/* Append a line in that form. */
void fact_write(struct str *out, const char *kind, const char *subject, const char *file,
		int64_t line);
/* The first fact of a kind, or NULL. */
const struct fact *facts_find(const struct facts *facts, enum fact_kind kind);
/* How many facts of a kind there are. */
size_t facts_count(const struct facts *facts, enum fact_kind kind);
/* Append the facts of `from` to `to`, and leave `from` empty. */
void facts_move(struct facts *to, struct facts *from);
/* Free the facts. */
void facts_clear(struct facts *facts);
