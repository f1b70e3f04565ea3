/* What a cell says of the reported bug. Pure. A cell is never changed: a ruling is held beside it.
 */
#pragma once

#include "recognise/recognition.h"
#include "record/boundary.h"
#include "triage/targets.h"

/* A cell, and what triage makes of it. Everything is borrowed. */
struct weighed_cell {
	const struct cell *cell;
	enum ruling ruling;
	struct target target;		    /* zeroed for a cell of a bisection */
	const struct env_spec *environment; /* NULL for a cell of a bisection */
};

/* All that a conclusion rests on. A zeroed one is empty. */
struct evidence {
	struct weighed_cell *items; /* those of the sites in their order, then a bisection's */
	size_t count;

	/* Borrowed, and NULL unless the bug was seen. */
	const struct recognition *recognition;
	const struct cell *first_bad;
	const struct project *subject;
	const struct recorded_boundary *boundaries;
	size_t boundary_count;

	/* If it was not seen. */
	struct strv tried; /* the subject's releases, oldest first */
	bool has_untried;  /* the budget ran out before the walk did */
	bool is_cleared;   /* a run showed that the results are right */
};

/* Free the lists, but not the cells. */
void evidence_clear(struct evidence *evidence);
/* The first site's cell that has the bug, or NULL. Good until the evidence grows. */
const struct weighed_cell *evidence_of_bug(const struct evidence *evidence);
/* The first site's cell that is free of the bug, or NULL. */
const struct weighed_cell *evidence_clean(const struct evidence *evidence);
/* The cell that is the nearest to the reporter's own run, or NULL. */
const struct weighed_cell *evidence_nearest(const struct evidence *evidence);
/* The ruling on a cell of the case that showed the bug. */
enum ruling evidence_ruling(const struct evidence *evidence, const struct cell *cell);

/* A cell's verdict under a ruling. */
enum verdict ruled_verdict(const struct cell *cell, enum ruling ruling);
/* The same for a weighed cell. */
enum verdict weighed_verdict(const struct weighed_cell *weighed);
/* The cause that goes with the ruling, or else the cell's own. */
enum cause weighed_cause(const struct weighed_cell *weighed);
/* Why the ruling makes the cell inconclusive, or else the cell's own line. */
const char *weighed_line(const struct weighed_cell *weighed);
/* Fill the zeroed `out` with the cell as a record has it: with its role, and as it was ruled. */
void weighed_as_recorded(struct cell *out, const struct weighed_cell *weighed);

/* Whether the trouble is on the operator's side, as when the image has no compiler. */
bool cell_is_our_trouble(const struct cell *cell);
/* Whether the report is about an accelerator that the cell did not have. */
bool lacked_reported_device(const struct cell *cell, const struct claim *claim);
/* The clean runs after which the bug that `bad` shows is not absent by luck. */
int64_t runs_to_clear(const struct cell *bad, const struct claim *claim);
/* Put a version, as the index names it, in its place in a sorted list that lacks it. */
void versions_insert(struct strv *versions, const char *version);
