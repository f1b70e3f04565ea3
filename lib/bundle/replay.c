#include "bundle/replay.h"

#include <sys/param.h>

#include "bundle/comparison.h"
#include "bundle/environment.h"
#include "record/restore.h"

#define MOST_OWN_SEEDS 200
#define SHORTEST_OWN_TIMEOUT_MS 100
#define LONGEST_OWN_TIMEOUT_MS (600 * SECONDS)
/* Files are unpacked a batch at a time. A batch is full at this many files, or at these bytes. */
#define BATCH_FILES 32
#define BATCH_BYTES BUNDLE_MOST_BYTES

/* One bundle's replay. */
struct replay {
	const char *name;
	const struct bundle *bundle;	/* NULL if the file could not be opened */
	struct error refusal;		/* why it could not be opened, or may not be run */
	struct bug_case bug;		/* borrows all */
	struct trial_settings settings; /* borrows all but `env` */
	struct env_spec environment;
	struct strv notes;
	bool needs_run;
	struct cell cell;
};

static void replay_clear(struct replay *replay)
{
	error_clear(&replay->refusal);
	strv_clear(&replay->settings.env);
	env_spec_clear(&replay->environment);
	strv_clear(&replay->notes);
	cell_clear(&replay->cell);
}

/* A bundle may set only the seed, the variables, fewer open files and a hang's time. */
static void choose_settings(struct replay *replay, const struct replay_spec *spec)
{
	const struct manifest *manifest = replay->bundle->manifest;
	struct trial_settings *settings = &replay->settings;

	*settings = *spec->settings;
	settings->env = (struct strv){ 0 };
	strv_add_all(&settings->env, &spec->settings->env);
	settings_suit_image(settings, spec->gpus_given, spec->entry);
	if (!manifest)
		return;
	restore_settings_of(settings, &manifest->run, spec->seed_given, USUAL_OPEN_FILES);

	int64_t timeout_ms = manifest->run.sandbox->timeout_ms;

	if (!settings->limits.timeout_ms && replay->bug.expect.hang &&
	    timeout_ms >= SHORTEST_OWN_TIMEOUT_MS)
		settings->limits.timeout_ms = MIN(timeout_ms, LONGEST_OWN_TIMEOUT_MS);
}

static int check_gpu(const struct manifest *manifest, const struct replay_spec *spec,
		     struct error *err)
{
	if (!manifest || !cell_had_gpu(&manifest->run) || spec->gpus_given ||
	    (spec->entry && spec->entry->gpu))
		return 0;
	error_fill(err, ERROR_OTHER,
		   "the bundle was recorded on a GPU, and cannot grant itself one");
	error_add_advice(err, "add --gpus all; or --gpus none, which says nothing about a GPU bug");
	return error_blame(err, CAUSE_GPU);
}

/* Choose the case, the settings and the environment of an opened bundle. */
static void prepare(struct replay *replay, const struct replay_spec *spec)
{
	const struct bundle *bundle = replay->bundle;
	auto_error struct error err = { 0 };

	replay->bug = bundle->bug;
	replay->bug.expect = bundle->expect;
	if (spec->expect && !expectation_is_empty(spec->expect))
		replay->bug.expect = *spec->expect;
	choose_settings(replay, spec);
	replay->environment.catalog = spec->catalog;
	if (check_gpu(bundle->manifest, spec, &err) < 0 ||
	    replay_choose_environment(&replay->environment, &replay->notes, bundle, spec, &err) <
		    0) {
		error_move(&replay->refusal, &err);
		replay->environment.label =
			xstrdup(bundle->manifest ? bundle->manifest->run.environment.name : "");
	}
}

static struct cell_request request_of(const struct replay *replay, const struct replay_spec *spec,
				      bool is_alone)
{
	const struct manifest *manifest = replay->bundle->manifest;
	struct cell_request request = { .bug = &replay->bug,
					.environment = &replay->environment,
					.settings = &replay->settings,
					.seeds = { .first = replay->settings.seed, .count = 1 },
					.until_reproduced = true };

	if (manifest && !spec->seed_given && !replay->bug.expect.hang)
		request.seeds.count = MIN(seeds_to_rule_out(manifest), MOST_OWN_SEEDS);
	if (replay->refusal.message) {
		request.refusal = &replay->refusal;
		request.is_unannounced = true;
	}
	if (is_alone) {
		request.is_unannounced = request.always_runs = true;
		request.on_output = spec->on_output;
	} else {
		request.name = replay->name;
		request.folder_digest = replay->bundle->contents.digest.hex;
		/* The operator's image serves the later batches too. */
		request.is_last_use = !spec->entry;
	}
	return request;
}

/* Run the replays that need it as one batch, and give each its new cell. */
static void run_needed(struct replay *replays, size_t count, struct runner *runner,
		       const struct replay_spec *spec, bool is_alone)
{
	auto_free struct cell_request *requests = xcalloc(count, sizeof(*requests));
	auto_free struct cell *cells = xcalloc(count, sizeof(*cells));
	size_t needed = 0, next = 0;

	for (size_t i = 0; i < count; i++)
		if (replays[i].needs_run)
			requests[needed++] = request_of(&replays[i], spec, is_alone);
	if (!needed)
		return;
	runner_run(cells, runner, requests, needed);
	for (size_t i = 0; i < count; i++) {
		if (replays[i].needs_run) {
			cell_clear(&replays[i].cell);
			replays[i].cell = cells[next++];
		}
	}
}

/* Run each opened bundle, and once more if another environment may do where the first did not. */
static void run_replays(struct replay *replays, size_t count, struct runner *runner,
			const struct replay_spec *spec, bool is_alone)
{
	for (struct replay *replay = replays; replay < replays + count; replay++) {
		replay->needs_run = replay->bundle != NULL;
		if (replay->needs_run)
			prepare(replay, spec);
	}
	run_needed(replays, count, runner, spec, is_alone);
	for (struct replay *replay = replays; replay < replays + count; replay++)
		replay->needs_run = replay->bundle && !replay->refusal.message &&
				    replay_mend_environment(&replay->environment, &replay->cell,
							    replay->bundle, spec);
	run_needed(replays, count, runner, spec, is_alone);
}

/* Overwrite `out` with the record of a finished replay, whose cell moves into it. */
static void make_record(struct record *out, struct replay *replay, const struct replay_spec *spec)
{
	record_init(out, RECORD_REPLAY, &replay->bug);
	/* The folder was a temporary one. */
	set_owned(&out->first_case.folder, NULL);
	out->replay = xcalloc(1, sizeof(*out->replay));
	out->replay->bundle = xstrdup(replay->name);
	if (!replay->bundle) {
		out->replay->state = REPLAY_REFUSED;
		out->replay->error = xstrdup(replay->refusal.message);
		out->next = copy_or_null(replay->refusal.advice);
		return;
	}
	replay_compare(out->replay, &replay->notes, &replay->cell, replay->bundle->manifest, spec);
	strv_add_all(&replay->cell.notes, &replay->notes);
	/* A clean run's advice is for someone who has yet to see the bug. */
	if (out->replay->state == REPLAY_FIXED)
		set_owned(&replay->cell.next, NULL);
	record_add_cell(out, &replay->cell);
}

void replay_bundle(struct record *out, struct runner *runner, const struct bundle *bundle,
		   const char *name, const struct replay_spec *spec)
{
	CLEANUP(replay_clear) struct replay replay = { .name = name, .bundle = bundle };

	run_replays(&replay, 1, runner, spec, true);
	make_record(out, &replay, spec);
}

/* The files that are unpacked at one time. */
struct file_batch {
	struct bundle bundles[BATCH_FILES];
	struct replay replays[BATCH_FILES];
	size_t count;
};

static void file_batch_clear(struct file_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		replay_clear(&batch->replays[i]);
		bundle_clear(&batch->bundles[i]);
	}
}

/* Open the first of `paths`, which end with NULL, until the batch is full. */
static int open_batch(struct file_batch *out, char *const *paths, const struct replay_spec *spec,
		      struct error *err)
{
	for (int64_t bytes = 0; *paths && out->count < BATCH_FILES && bytes < BATCH_BYTES;
	     paths++) {
		struct bundle *bundle = &out->bundles[out->count];
		struct replay *replay = &out->replays[out->count++];
		auto_error struct error why = { 0 };

		replay->name = *paths;
		if (bundle_open(bundle, *paths, spec->script, spec->arguments, spec->cancel, &why) <
		    0)
			error_move(&replay->refusal, &why);
		else
			replay->bundle = bundle;
		bytes += bundle->contents.bytes;
		if (pause_for(0, spec->cancel, err) < 0)
			return -1;
	}
	return 0;
}

int replay_files(struct runner *runner, const struct strv *paths, const struct replay_spec *spec,
		 replay_handler *on_record, void *context, struct error *err)
{
	for (size_t done = 0; done < paths->len;) {
		CLEANUP(file_batch_clear) struct file_batch batch = { 0 };

		if (open_batch(&batch, paths->items + done, spec, err) < 0)
			return -1;
		run_replays(batch.replays, batch.count, runner, spec, false);
		for (size_t i = 0; i < batch.count; i++) {
			auto_record struct record record = { 0 };

			make_record(&record, &batch.replays[i], spec);
			/* After an interrupt, only the earlier answers are handed over. */
			if (record.verdict == VERDICT_INCONCLUSIVE &&
			    pause_for(0, spec->cancel, err) < 0)
				return -1;
			/* One bundle's trouble does not stop the rest, but the loss of the engine
			 * does. */
			if (on_record(context, &record, err) < 0 ||
			    record_check_engine(&record, err) < 0)
				return -1;
		}
		done += batch.count;
	}
	return 0;
}
