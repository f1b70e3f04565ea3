/* What a bisection adds to its record. */
#pragma once

#include "record/cell.h"

/* What happens to the bug at a boundary. */
enum boundary_change {
	CHANGE_NONE,
	CHANGE_INTRODUCED,
	CHANGE_FIXED,
	CHANGE_COUNT
};

/* A change's id in a record; NULL for CHANGE_NONE. */
const char *boundary_change_name(enum boundary_change value);

/* What a bisection concludes. */
enum bisect_finding_id {
	BISECTION_NONE,
	BISECTION_FOUND,
	BISECTION_ALWAYS,
	BISECTION_NEVER,
	BISECTION_UNKNOWN,
	BISECTION_GOOD_FAILS,
	BISECTION_BAD_PASSES,
	BISECTION_STOPPED,
	BISECTION_COUNT
};

/* A finding's id in a record; NULL for BISECTION_NONE. */
const char *bisect_finding_id_name(enum bisect_finding_id value);

/* The skipped environment next to the bug. */
struct boundary_neighbour {
	char *name;
	enum verdict verdict;
	char *summary;
};

/* Two environments between which the bug comes or goes, and the names of those between them. */
struct recorded_boundary {
	enum boundary_change change;
	char *before; /* NULL if nothing on that side was clean */
	char *after;  /* likewise */
	struct strv skipped;
	struct strv untested;
	struct boundary_neighbour *neighbour; /* may be NULL */
	char *compare;			      /* a link, or NULL */
	char *subject;			      /* of the commit `after`; NULL between releases */
};

struct bisect_finding {
	enum bisect_finding_id id;
	char *text;
};

/* The members of a record that only `bisect` writes. */
struct bisect_part {
	struct bisect_finding finding;
	struct strv untested;
	double confidence; /* negative if no boundary rests on a clean run */
};

extern const struct type recorded_boundary_type, bisect_part_type;
