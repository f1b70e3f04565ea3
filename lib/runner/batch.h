/*
 * The cells of one call of runner_run(): which are resumed, what each needs, and their results.
 * Only lib/runner/ includes this, and only the caller's thread calls it.
 */
#pragma once

#include "runner/journal.h"
#include "runner/runner.h"
#include "runner/slots.h"
#include "runner/sweep.h"

struct runner {
	struct runner_options options;
	struct strv outputs;
	struct fetches fetches;
	struct journal journal;
	struct map keys;    /* of the requests that this journal has seen */
	bool was_cut_short; /* some cell was, since the journal was opened */
	bool has_told_of_resuming, has_told_of_memory;
	_Atomic bool nan_was_traced;

	/* Of the latest batch. */
	bool stopped;
	struct error stop; /* why: an interrupt, or the loss of the engine */
};

enum cell_state {
	CELL_WAITING,
	CELL_RUNNING,
	CELL_FINISHED
};

struct batch_cell {
	const struct cell_request *request;
	struct fetch *fetch;
	struct hash key; /* in the journal; empty if the cell stays out of it */
	enum cell_state state;
	bool needs_all_memory;
	char *activity;
};

struct batch {
	struct runner *runner;
	size_t count, finished;
	/* Each of these has `count` items. */
	struct batch_cell *cells;
	struct cell_status *statuses;
	struct cell *results; /* the caller's */
};

/* One attempt at a cell. Its plan points into it, so it must not be moved. */
struct attempt {
	struct trial_settings settings; /* borrows from the request */
	struct env_spec environment;	/* likewise */
	struct trial_plan plan;
	struct sweep *sweep; /* the request's, or else `own_sweep` */
	struct sweep own_sweep;
	int64_t seed_count; /* to have done at its end */
	bool until_reproduced;
};

/* Lay out a batch, and finish the cells that an interrupted command had finished. */
void batch_init(struct batch *out, struct runner *runner, struct cell *results,
		const struct cell_request *requests, size_t count);
/* Free a batch whose cells have all finished. The results stay with the caller. */
void batch_clear(struct batch *batch);

/* Get ready to fetch for a cell, or to run it. */
void attempt_init(struct attempt *out, const struct batch *batch, const struct batch_cell *cell);
/* Run the seeds, on any thread. */
void attempt_run(struct attempt *attempt);
/* Free an attempt. The request's own sweep is left as it is. */
void attempt_clear(struct attempt *attempt);

/* Say what a cell is doing. Takes the text, which may be NULL. */
void batch_set_activity(struct batch *batch, struct batch_cell *cell, char *owned_text);
/* "2 of 5 so far"; NULL for a sweep of one seed. */
char *describe_seeds_so_far(const struct sweep *sweep);
/* Let the watcher show the batch as it is. */
void batch_tick(const struct batch *batch);
/* Stop the batch: the cells that have not started end as interrupted. */
void batch_interrupt(struct batch *batch);
/*
 * Give a cell the result of its sweep. The journal and the watcher are told, and --drop is obeyed.
 */
void batch_finish_cell(struct batch *batch, struct batch_cell *cell, struct sweep *sweep);
/* Run one cell on this thread, and finish it. It fetches its own environment. */
void batch_run_here(struct batch *batch, struct batch_cell *cell);
