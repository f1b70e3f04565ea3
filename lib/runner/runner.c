/*
 *   runner.c     the calls that commands make
 *   batch.c      the cells of one call: their keys, and what happens when one finishes
 *   schedule.c   several cells side by side; slots.c and task.c are its room and its threads
 *   sweep.c      one cell's seeds; sweep_results.c makes a cell of them
 *   fetch.c      each distinct environment, from fetching to dropping
 *   resume.c     sweeps in and out of journal.c, under the keys that identity.c makes
 *   releases.c   what the package index has
 */
#include "runner/runner.h"

#include <poll.h>
#include <sys/param.h>

#include "policy/gpu.h"
#include "runner/schedule.h"

struct runner *runner_open(const struct runner_options *options)
{
	static const struct runner_watcher nobody;
	struct runner *runner = xcalloc(1, sizeof(*runner));

	runner->options = *options;
	if (!options->watcher)
		runner->options.watcher = &nobody;
	if (options->outputs)
		strv_add_all(&runner->outputs, options->outputs);
	runner->options.outputs = &runner->outputs;
	runner->fetches = (struct fetches){ .guest = options->guest,
					    .progress = options->progress,
					    .cancel = options->cancel };
	return runner;
}

/* After an interrupt the next invocation wants what was fetched, and with no engine nothing can go.
 */
static bool may_drop(const struct runner *runner)
{
	struct pollfd interrupt = { .fd = runner->options.cancel, .events = POLLIN };

	return runner->options.drop && !runner->stopped && poll(&interrupt, 1, 0) <= 0;
}

void runner_close(struct runner **slot)
{
	auto_free struct runner *runner = TAKE(*slot);

	if (!runner)
		return;
	for (size_t i = 0; i < runner->fetches.count && may_drop(runner); i++)
		fetch_drop(&runner->fetches, runner->fetches.items[i], false);
	fetches_clear(&runner->fetches);
	journal_close(&runner->journal, true);
	map_clear(&runner->keys);
	strv_clear(&runner->outputs);
	error_clear(&runner->stop);
}

static struct slots find_slots(struct runner *runner, const struct trial_settings *settings)
{
	struct slots slots =
		slots_on_engine(settings, runner->options.jobs, runner->options.cancel);

	if (slots.lacks_memory && !runner->has_told_of_memory) {
		progress_notice(runner->options.progress,
				_("there is memory for %lld at once; lower --memory for more"),
				(long long)slots.jobs);
		runner->has_told_of_memory = true;
	}
	return slots;
}

/* Settings that need as much room as those of any cell in the batch. They borrow from the batch. */
static struct trial_settings most_demanding(const struct batch *batch)
{
	struct trial_settings most = *batch->cells[0].request->settings;

	for (size_t i = 1; i < batch->count; i++) {
		const struct trial_settings *settings = batch->cells[i].request->settings;

		most.limits.memory = MAX(most.limits.memory, settings->limits.memory);
		if (!gpus_wanted(&most.gpus))
			most.gpus = settings->gpus;
		/* Unlike requests cannot be given equal slots, so each gets the GPUs in turn. */
		else if (gpus_wanted(&settings->gpus) && settings->gpus.count != most.gpus.count)
			most.gpus.count = -1;
	}
	return most;
}

void runner_run(struct cell *out, struct runner *runner, const struct cell_request *requests,
		size_t count)
{
	CLEANUP(batch_clear) struct batch batch = { 0 };

	if (!count)
		return;
	runner->stopped = false;
	error_clear(&runner->stop);
	batch_init(&batch, runner, out, requests, count);
	for (size_t i = 0; i < count; i++)
		if (requests[i].refusal)
			batch_run_here(&batch, &batch.cells[i]);
	if (count > 1 && batch.finished < count) {
		const struct trial_settings settings = most_demanding(&batch);

		schedule_run(&batch, find_slots(runner, &settings));
	}
	/* What is left is a lone cell, or else the cells of a stopped batch, which end at once. */
	for (size_t i = 0; i < count; i++)
		if (batch.cells[i].state == CELL_WAITING)
			batch_run_here(&batch, &batch.cells[i]);
	fetches_end_batch(&runner->fetches);
	if (runner->options.watcher->on_end)
		runner->options.watcher->on_end();
}

void runner_announce(const struct runner *runner, const struct cell *cell)
{
	const struct cell_status status = { .name = cell->environment.name, .result = cell };
	const struct batch_status batch = { .cells = &status, .count = 1, .finished = 1 };

	if (runner->options.watcher->on_cell)
		runner->options.watcher->on_cell(&batch, &status);
}

bool runner_was_stopped(const struct runner *runner)
{
	return runner->stopped;
}

const struct error *runner_lost_engine(const struct runner *runner)
{
	return runner->stopped && engine_is_lost(runner->stop.cause) ? &runner->stop : NULL;
}

void runner_finish(struct runner *runner)
{
	journal_close(&runner->journal, runner->was_cut_short);
	map_clear(&runner->keys);
	runner->was_cut_short = runner->has_told_of_resuming = false;
}

void runner_release(struct runner *runner, const struct env_spec *environment, bool keep_image)
{
	struct fetch *fetch = may_drop(runner) ? fetches_find(&runner->fetches, environment) : NULL;

	if (fetch)
		fetch_drop(&runner->fetches, fetch, keep_image);
}

void runner_remove_packages(struct runner *runner, const struct env_spec *environment)
{
	struct fetch *fetch = fetches_find(&runner->fetches, environment);
	auto_error struct error ignored = { 0 }; /* `repro gc` will find them */

	if (fetch)
		fetch_remove_packages(&runner->fetches, fetch, &ignored);
}

struct trial_plan runner_trial_plan(const struct runner *runner, const struct cell_request *request)
{
	return (struct trial_plan){ .bug = request->bug,
				    .environment = request->environment,
				    .settings = request->settings,
				    .guest = runner->options.guest,
				    .progress = runner->options.progress,
				    .cancel = runner->options.cancel };
}

int64_t runner_jobs(struct runner *runner, const struct trial_settings *settings)
{
	return find_slots(runner, settings).jobs;
}
