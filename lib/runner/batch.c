#include "runner/batch.h"

#include <sys/param.h>

#include "runner/identity.h"
#include "runner/resume.h"

static const char *name_of(const struct cell_request *request)
{
	const char *image = env_spec_image_name(request->environment);

	if (request->name)
		return request->name;
	if (request->environment->label)
		return request->environment->label;
	return image ? image : "python";
}

static void add_cell(struct batch *batch, size_t index, const struct cell_request *request)
{
	struct batch_cell *cell = &batch->cells[index];
	bool follows_like = index && request->environment == cell[-1].request->environment;

	cell->request = request;
	/* The seeds that a kept sweep has done cannot be done again with more memory. */
	cell->needs_all_memory = request->sweep != NULL;
	if (follows_like)
		cell->fetch = cell[-1].fetch;
	else
		cell->fetch = fetches_add(&batch->runner->fetches, request->environment,
					  request->settings->engine);
	if (!cell->fetch->cells_left++)
		cell->fetch->is_last_use = true;
	cell->fetch->is_last_use &= request->is_last_use;
	batch->statuses[index].name = name_of(request);
}

/* A journal holds no fingerprint and no saved files, and cannot repeat output as it comes. */
static bool belongs_in_journal(const struct cell_request *request)
{
	return request->seeds.count && !request->always_runs && !request->refusal &&
	       !request->fingerprint && !request->on_output && !request->settings->save;
}

static struct hash chain(const struct hash *first, const struct hash *second)
{
	auto_free char *both = xformat("%s %s", first->hex, second->hex);

	return hash_text(both);
}

/* A request that is made twice is run twice, and so gets another key the second time. */
static void assign_keys(struct batch *batch)
{
	struct runner *runner = batch->runner;
	const struct cell_request *latest = NULL;
	struct hash bug = { 0 };

	for (struct batch_cell *cell = batch->cells; cell < batch->cells + batch->count; cell++) {
		const struct cell_request *request = cell->request;

		if (!belongs_in_journal(request))
			continue;
		if (!latest || request->bug != latest->bug ||
		    request->folder_digest != latest->folder_digest)
			bug = identity_of_case(request);
		latest = request;
		cell->key = identity_of_request(request, &bug, &cell->fetch->identity,
						runner->options.cold);
		if (request->sweep)
			cell->key = chain(&request->sweep->key, &cell->key);
		while (map_has(&runner->keys, cell->key.hex))
			cell->key = hash_text(cell->key.hex);
		map_set(&runner->keys, cell->key.hex, NULL);
	}
}

/* The same command starts with the same batch, so that batch names the journal. */
static void open_journal(struct batch *batch)
{
	struct runner *runner = batch->runner;
	auto_str struct str keys = { 0 };
	bool fresh = runner->options.fresh;

	for (size_t i = 0; i < batch->count; i++) {
		str_add_text(&keys, batch->cells[i].key.hex);
		fresh |= batch->cells[i].request->environment->recipe.reinstall;
	}
	if (!keys.len)
		return;
	str_add_text(&keys, runner->options.command);

	auto_free char *name = xformat("%.32s", hash_text(keys.data).hex);

	journal_open(&runner->journal, name, fresh);
}

static void check_input(struct runner *runner, const char *path)
{
	auto_free char *changed = journal_check_input(&runner->journal, path, &runner->outputs);

	if (changed)
		progress_notice(runner->options.progress,
				_("not resuming the interrupted %s: '%s' has changed"),
				runner->options.command, changed);
}

static void check_inputs(struct runner *runner, const struct cell_request *request)
{
	const struct mounts *mounts = &request->settings->mounts;

	if (request->bug->folder && !request->folder_digest)
		check_input(runner, request->bug->folder);
	for (size_t i = 0; i < mounts->count; i++)
		check_input(runner, mounts->items[i].source);
}

static bool resume_cell(struct batch *batch, struct batch_cell *cell, struct resume_check *check)
{
	const struct cell_request *request = cell->request;
	CLEANUP(sweep_clear) struct sweep own = { 0 };
	struct sweep *sweep = request->sweep ? request->sweep : &own;

	/* What this attempt has seen for itself is never given up for what another saw. */
	if ((sweep->result_count && !sweep->is_resumed) || request->environment->recipe.reinstall ||
	    !resume_load(sweep, &batch->runner->journal, cell->key.hex, request, check))
		return false;
	sweep->seeds = request->seeds;
	batch_finish_cell(batch, cell, sweep);
	return true;
}

static void resume(struct batch *batch)
{
	struct runner *runner = batch->runner;
	CLEANUP(resume_check_clear)
	struct resume_check check = { .cancel = runner->options.cancel };
	size_t resumed = 0;

	/* One change voids every entry, so all the inputs come first. */
	for (size_t i = 0; i < batch->count; i++)
		if (*batch->cells[i].key.hex)
			check_inputs(runner, batch->cells[i].request);
	for (size_t i = 0; i < batch->count; i++)
		if (*batch->cells[i].key.hex)
			resumed += resume_cell(batch, &batch->cells[i], &check);
	if (resumed && batch->count > 1)
		progress_notice(runner->options.progress,
				_("resuming: %zu of %zu cells are done; --fresh runs them again"),
				resumed, batch->count);
	else if (resumed && !runner->has_told_of_resuming)
		progress_notice(runner->options.progress,
				_("resuming: some cells are done; --fresh runs them again"));
	runner->has_told_of_resuming |= resumed > 0;
}

void batch_init(struct batch *out, struct runner *runner, struct cell *results,
		const struct cell_request *requests, size_t count)
{
	*out = (struct batch){ .runner = runner,
			       .count = count,
			       .cells = xcalloc(count, sizeof(*out->cells)),
			       .statuses = xcalloc(count, sizeof(*out->statuses)),
			       .results = results };
	for (size_t i = 0; i < count; i++)
		add_cell(out, i, &requests[i]);
	assign_keys(out);
	if (!runner->journal.path)
		open_journal(out);
	resume(out);
}

void batch_clear(struct batch *batch)
{
	free(batch->cells);
	free(batch->statuses);
}

/* Why a cell is not even to be tried; NULL if it is. */
static const struct error *find_obstacle(const struct runner *runner, const struct batch_cell *cell)
{
	if (cell->request->refusal)
		return cell->request->refusal;
	if (runner->stopped)
		return &runner->stop;
	return cell->fetch->failure.message ? &cell->fetch->failure : NULL;
}

void attempt_init(struct attempt *out, const struct batch *batch, const struct batch_cell *cell)
{
	const struct cell_request *request = cell->request;
	const struct runner_options *options = &batch->runner->options;
	const struct fetch *fetch = cell->fetch;
	struct sweep *sweep = request->sweep ? request->sweep : &out->own_sweep;

	*out = (struct attempt){ .settings = *request->settings,
				 .environment = *request->environment,
				 .sweep = sweep,
				 .until_reproduced = request->until_reproduced };
	if (fetch->was_installed || fetch->state == FETCH_DONE)
		out->environment.recipe.reinstall = false;
	out->plan = (struct trial_plan){ .bug = request->bug,
					 .environment = &out->environment,
					 .settings = &out->settings,
					 .guest = options->guest,
					 .progress = options->progress,
					 .cancel = options->cancel,
					 .recording = request->recording,
					 .unavailable = find_obstacle(batch->runner, cell) };
	sweep->plan = &out->plan;
	sweep->seeds = request->seeds;
	if (!request->seeds.count)
		sweep->seeds = (struct seeds){ .first = request->settings->seed, .count = 1 };
	sweep->cold_only = options->cold || expectation_is_measured(&request->bug->expect);
	sweep->nan_was_traced = request->traces_nan ? &batch->runner->nan_was_traced : NULL;
	sweep->time_limit_ms = request->time_limit_ms;
	sweep->on_seed = NULL;
	out->seed_count = request->seeds_for_now ? request->seeds_for_now : sweep->seeds.count;
}

void attempt_run(struct attempt *attempt)
{
	sweep_run(attempt->sweep, attempt->seed_count, attempt->until_reproduced);
}

void attempt_clear(struct attempt *attempt)
{
	attempt->sweep->plan = NULL;
	sweep_clear(&attempt->own_sweep);
}

void batch_set_activity(struct batch *batch, struct batch_cell *cell, char *owned_text)
{
	set_owned(&cell->activity, owned_text);
	batch->statuses[cell - batch->cells].activity = cell->activity;
}

char *describe_seeds_so_far(const struct sweep *sweep)
{
	if (sweep->seeds.count < 2)
		return NULL;
	return xformat(_("%lld of %lld so far"), (long long)sweep->reproduced,
		       (long long)sweep->done);
}

static struct batch_status status_of(const struct batch *batch)
{
	return (struct batch_status){ .cells = batch->statuses,
				      .count = batch->count,
				      .finished = batch->finished };
}

void batch_tick(const struct batch *batch)
{
	const struct batch_status status = status_of(batch);

	if (batch->runner->options.watcher->on_tick)
		batch->runner->options.watcher->on_tick(&status);
}

void batch_interrupt(struct batch *batch)
{
	struct runner *runner = batch->runner;

	if (runner->stopped)
		return;
	runner->stopped = true;
	error_fill(&runner->stop, ERROR_CANCELLED, "interrupted");
	runner->stop.cause = CAUSE_INTERRUPTED;
}

/* With no engine, every other cell would say the same. */
static void stop_if_needed(struct batch *batch, const struct sweep *sweep)
{
	struct runner *runner = batch->runner;

	if (sweep->interrupted)
		batch_interrupt(batch);
	if (runner->stopped || !sweep->no_engine.message)
		return;
	runner->stopped = true;
	error_copy(&runner->stop, &sweep->no_engine);
	runner->stop.code = ERROR_CANCELLED;
}

static void make_result(struct cell *out, const struct cell_request *request, struct sweep *sweep)
{
	*out = (struct cell){ 0 };
	if (request->seeds.count) {
		sweep_make_cell(out, sweep);
	} else {
		cell_copy(out, sweep_first_with(sweep, sweep_verdict(sweep))->cell);
		out->trials = MAX(out->trials, sweep->trials);
	}
	if (request->vary)
		map_set_all(&out->vary, request->vary);
	if (request->fingerprint)
		*request->fingerprint = sweep->shown;
	if (request->unsaved && sweep->unsaved.cause == CAUSE_SAVE)
		error_move(request->unsaved, &sweep->unsaved);
}

/* A batch of several cells says how many it resumed, and not which; nor which it gave up. */
static void announce(const struct batch *batch, size_t index, bool is_resumed)
{
	const struct runner *runner = batch->runner;
	const struct batch_status status = status_of(batch);

	if (!runner->options.watcher->on_cell || batch->cells[index].request->is_unannounced ||
	    (batch->count > 1 && (is_resumed || runner->stopped)))
		return;
	runner->options.watcher->on_cell(&status, &batch->statuses[index]);
}

void batch_finish_cell(struct batch *batch, struct batch_cell *cell, struct sweep *sweep)
{
	struct runner *runner = batch->runner;
	size_t index = (size_t)(cell - batch->cells);
	struct cell *result = &batch->results[index];

	make_result(result, cell->request, sweep);
	fetch_hold(cell->fetch, &sweep->holdings);
	sweep->key = cell->key;
	if (*cell->key.hex && !sweep->is_resumed)
		resume_save(&runner->journal, cell->key.hex, sweep);
	stop_if_needed(batch, sweep);
	/* A guest that gave up will do so every time, and the other cells would never run again. */
	runner->was_cut_short |= runner->stopped || (cell_was_cut_short(result) &&
						     cell_cause(result) != CAUSE_GUEST_FAULT);

	cell->state = CELL_FINISHED;
	cell->fetch->cells_left--;
	batch->finished++;
	batch_set_activity(batch, cell, NULL);
	batch->statuses[index].result = result;
	if (!cell->request->name)
		batch->statuses[index].name = result->environment.name;
	announce(batch, index, sweep->is_resumed);
	if (runner->options.drop && !runner->stopped && cell->fetch->is_last_use &&
	    !cell->fetch->cells_left)
		fetch_drop(&runner->fetches, cell->fetch, false);
}

struct lone_cell {
	struct batch *batch;
	struct batch_cell *cell;
	const struct sweep *sweep;
};

static void show_seeds(void *context)
{
	const struct lone_cell *lone = context;

	batch_set_activity(lone->batch, lone->cell, describe_seeds_so_far(lone->sweep));
	batch_tick(lone->batch);
}

void batch_run_here(struct batch *batch, struct batch_cell *cell)
{
	CLEANUP(attempt_clear) struct attempt attempt;

	attempt_init(&attempt, batch, cell);

	struct lone_cell lone = { .batch = batch, .cell = cell, .sweep = attempt.sweep };

	if (batch->count == 1) {
		attempt.plan.on_output = cell->request->on_output;
		attempt.sweep->on_seed = show_seeds;
		attempt.sweep->context = &lone;
	}
	attempt_run(&attempt);
	if (attempt.sweep->trials)
		cell->fetch->state = FETCH_DONE;
	batch_finish_cell(batch, cell, attempt.sweep);
}
