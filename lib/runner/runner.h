/*
 * The only way to run cells. A command opens one runner, and gives it batches of cells as often as
 * it likes:
 *
 *   auto_runner struct runner *runner = runner_open(&options);
 *   runner_run(cells, runner, requests, count);
 *   ... save the record ...
 *   runner_finish(runner);
 *
 * The runner fetches each environment once, runs cells side by side, tells the watcher how they are
 * doing, and keeps a journal from which the same command resumes after an interrupt.
 */
#pragma once

#include "record/cell.h"
#include "runner/request.h"

/* How one cell of a batch is doing. */
struct cell_status {
	const char *name;
	const struct cell *result; /* NULL until it has finished */
	const char *activity;	   /* what it is doing; NULL while it waits */
};

/* How a batch is doing. */
struct batch_status {
	const struct cell_status *cells;
	size_t count, finished;
};

/* Called on the thread that called runner_run(). Each member may be NULL. */
struct runner_watcher {
	/* A cell has finished. */
	void (*on_cell)(const struct batch_status *batch, const struct cell_status *cell);
	/* Time has passed. */
	void (*on_tick)(const struct batch_status *batch);
	/* The batch is over. */
	void (*on_end)(void);
};

/* The runner copies these, but borrows `command`, `guest`, `progress` and `watcher`. */
struct runner_options {
	const char *command; /* such as "matrix" */
	const struct guest_kit *guest;
	struct progress *progress;
	int cancel;
	int64_t jobs; /* cells at once; 0 for the default */
	bool cold;    /* no warm trials */
	bool drop;    /* remove the images and packages that were fetched */
	bool fresh;   /* do not resume */
	/*
	 * The files that the command writes, whose changes do not outdate the journal; may be NULL.
	 */
	const struct strv *outputs;
	const struct runner_watcher *watcher; /* may be NULL */
};

struct runner;

/* A new runner. This touches neither the engine nor the disk. */
struct runner *runner_open(const struct runner_options *options);
/* Under --drop, remove whatever was fetched and is still there. Then free the runner, if any. */
void runner_close(struct runner **runner);
#define auto_runner CLEANUP(runner_close)

/*
 * Run `count` cells, and fill `out[i]` with the result of `requests[i]`. The caller clears each.
 * A cell that cannot be run is an inconclusive result, not an error. A batch of one cell runs on
 * the caller's thread.
 */
void runner_run(struct cell *out, struct runner *runner, const struct cell_request *requests,
		size_t count);

/* Tell the watcher of a result that was made from cells which were not announced. */
void runner_announce(const struct runner *runner, const struct cell *cell);

/* Whether the operator, or the loss of the engine, stopped the latest batch. */
bool runner_was_stopped(const struct runner *runner);
/* Why the engine was out of reach in the latest batch; NULL if it was not. */
const struct error *runner_lost_engine(const struct runner *runner);

/*
 * Call this once the command's answer is saved. It deletes the journal, unless an interrupt or the
 * loss of the engine or of a sandbox cut a cell short. A later batch starts a new journal.
 */
void runner_finish(struct runner *runner);

/*
 * Say that an environment is not needed again. Under --drop, this removes the packages that were
 * fetched for it. Its image goes too, unless `keep_image` or another environment still uses it.
 */
void runner_release(struct runner *runner, const struct env_spec *environment, bool keep_image);
/* Remove the packages of an environment that a cell has run in, with or without --drop. */
void runner_remove_packages(struct runner *runner, const struct env_spec *environment);

/*
 * For trials that only steer, and are no cells: the plan of one trial of the request, and how many
 * sandboxes with those settings fit at once. Run a cell first, which fetches the environment, and
 * then clear its recipe's `reinstall`.
 */
struct trial_plan runner_trial_plan(const struct runner *runner,
				    const struct cell_request *request);
int64_t runner_jobs(struct runner *runner, const struct trial_settings *settings);
