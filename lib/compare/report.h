/* What the recorder says of one run. _repro_recorder/report.py writes it. */
#pragma once

#include "record/comparison.h"

/* Why agreement of the operations that were compared would prove nothing. */
enum doubt_id {
	DOUBT_UNOBSERVED, /* the recorder failed on an operation */
	DOUBT_NO_NUMPY,
	DOUBT_ONLY_REFERENCE, /* only that cell ran an operation */
	DOUBT_ONLY_OTHER,
	DOUBT_RAISED,	   /* an operation raised in one cell only */
	DOUBT_UNEXPLAINED, /* inputs differ, though no operation made them so */
	DOUBT_MANY_STEPS,  /* a compiled call that trains gives other results */
	DOUBT_TOO_LARGE,   /* digests differ, and the trace lacks the values */
	DOUBT_TOO_LONG,	   /* not even the digests fit */
	DOUBT_COUNT
};

struct doubt {
	enum doubt_id id;
	char *file;
	int64_t line;
	char *operation;
	char *detail;
};

/* Finds an operation in any run of the script. */
struct operation_key {
	int64_t track, turn;
};

/* Each pointer may be NULL. */
struct recorder_report {
	struct comparison_course course;
	struct divergence *divergence;
	/* A divergence that counts only if the script's output or its end shows it. */
	struct divergence *difference;
	struct operation_key *stop; /* of either */
	struct doubt *doubt;
	int64_t rerun_from; /* the operation from which on values would settle the doubt; or -1 */
	char *reproduction;
	int64_t tokens; /* of that */
};

/* Read the report in `folder`. Returns whether there is one; if not, `out` is an empty report. */
bool recorder_report_read(struct recorder_report *out, const char *folder);
/* Free what the report holds, and leave it zeroed. */
void recorder_report_clear(struct recorder_report *report);
