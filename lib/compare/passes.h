/* Runs of a cell under the recorder. The reference records a trace, and other runs follow it. */
#pragma once

#include "compare/compare.h"
#include "compare/report.h"

/* One such run. */
struct pass {
	struct cell cell;
	struct recorder_report report;
	bool has_report; /* a run that crashed has none, nor has one that never ran the user's code
			  */
	char *folder;	 /* with the files that the recorder wrote */
};

/* What the passes of a comparison share. */
struct passes {
	struct runner *runner;
	const struct compare_spec *spec;
	const struct cell *plain; /* of each side */
	int64_t first;		  /* the operation from which on the trace has values */
	int64_t trials;		  /* so far */
	/* If set, it makes each run in place of the runner, and the passes have no cells. */
	void (*run)(void *context, enum side side, const struct recording *recording);
	void *context;
};

/* Run the reference, and keep its trace in out->folder. Fails only for trouble with the disk. */
int pass_record(struct pass *out, struct passes *passes, struct error *err);
/*
 * Run a side along the trace of `recorded`. Given the `earlier` run of the other side, stop where
 * that one did, and try the reproductions that it proposed.
 */
int pass_follow(struct pass *out, struct passes *passes, enum side side,
		const struct pass *recorded, const struct pass *earlier, struct error *err);
/* Remove the pass's files, free the rest, and leave it zeroed. */
void pass_clear(struct pass *pass);
#define auto_pass CLEANUP(pass_clear)
