/* What a cell says of the reported bug. Pure. A cell is never changed: a doubt is held beside it.
 */
#pragma once

#include "record/boundary.h"
#include "triage/targets.h"

/* Why a cell's verdict says nothing of the reported bug. */
enum doubt {
	DOUBT_NONE,
	DOUBT_PRINTS_BOTH, /* the only doubt about a cell that reproduced */
	DOUBT_OTHER_OUTPUT,
	DOUBT_NO_NUMBER,
	DOUBT_NO_DEVICE, /* only once the conclusion is that a device is needed */
};

/* A cell, and what triage makes of it. Everything is borrowed. */
struct weighed_cell {
	const struct cell *cell;
	enum doubt doubt;
	struct target target;		    /* zeroed for a cell of a bisection */
	const struct env_spec *environment; /* NULL for a cell of a bisection */
};

/* All that a conclusion rests on. A zeroed one is empty. */
struct evidence {
	struct weighed_cell *items; /* those of the targets in their order, then a bisection's */
	size_t count;
	const struct recorded_boundary *boundaries; /* borrowed from a bisection */
	size_t boundary_count;
};

/* Free the list, but not the cells. */
void evidence_clear(struct evidence *evidence);
/* The first target's cell that has the bug, or NULL. Good until the evidence grows. */
const struct weighed_cell *evidence_of_bug(const struct evidence *evidence,
					   const struct claim *claim);
/* The cell that is the nearest to the reporter's own run, or NULL. */
const struct weighed_cell *evidence_nearest(const struct evidence *evidence);

/* The doubt about a cell of the case's script, given the `earlier` evidence. */
enum doubt doubt_about(const struct cell *cell, const struct triage_case *reported,
		       const struct evidence *earlier);

/* A cell's verdict, or inconclusive if it is doubted. */
enum verdict weighed_verdict(const struct weighed_cell *weighed);
/* The cause that goes with the doubt, or else the cell's own. */
enum cause weighed_cause(const struct weighed_cell *weighed);
/* The doubt in a line, or else the cell's own line. */
const char *weighed_line(const struct weighed_cell *weighed);
/* Fill the zeroed `out` with the cell as a record has it: with its role, and inconclusive if
 * doubted. */
void weighed_as_recorded(struct cell *out, const struct weighed_cell *weighed);

/* Whether a cell has the reported bug, and not just any failure. */
bool shows_reported_bug(const struct weighed_cell *weighed, const struct claim *claim);
/* Whether the report is about an accelerator that the cell did not have. */
bool lacked_reported_device(const struct cell *cell, const struct claim *claim);
/* The clean runs after which the bug that `bad` shows is not absent by luck. */
int64_t runs_to_clear(const struct cell *bad, const struct claim *claim);
