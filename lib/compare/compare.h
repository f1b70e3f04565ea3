/*
 * Where do the values of two cells first part?
 *
 *   compare.c       which runs to make
 *   passes.c        one run under the recorder; report.c reads what it found
 *   conclude.c      from those runs to a finding, as a pure function; transcript.c helps
 *   modes.c         the stage of a compiler, and modes that changed nothing
 *   as_cell.c       the finding as a verdict, and steer.c a quick guess at it, for searches
 *   reproduction.c  confirms the few lines that the recorder proposes
 */
#pragma once

#include "record/comparison.h"
#include "runner/runner.h"

#define DEFAULT_TRACE_LIMIT (384 * MIB)

/* The two cells of a comparison. */
enum side {
	SIDE_REFERENCE,
	SIDE_OTHER,
	SIDE_COUNT
};

struct compare_spec {
	/* Each is run once, under its settings' own seed. Both have the same script. */
	struct cell_request sides[SIDE_COUNT];
	int64_t trace_limit; /* bytes; 0 for the default */
	bool reproduces;     /* make a script of the divergence, if there is one */
	bool seeks_stage;    /* of the compiler, if the cells differ in their mode */
	struct progress *progress;
};

struct comparison {
	struct comparison_part found;
	struct cell cells[SIDE_COUNT]; /* the plain cold runs */
	int64_t other_trials;	       /* besides those */
	struct strv notes;
	char *next; /* may be NULL */
};

/* Compare two cells. This cannot fail: whatever goes wrong makes the finding unknown. */
void compare_cells(struct comparison *out, struct runner *runner, const struct compare_spec *spec);
/* Free what the comparison holds, and leave it zeroed. */
void comparison_clear(struct comparison *comparison);
#define auto_comparison CLEANUP(comparison_clear)

struct record;
/* Fill `out` with the record of `repro compare`. The comparison's contents move there. */
void comparison_to_record(struct record *out, struct comparison *comparison,
			  const struct bug_case *bug);
