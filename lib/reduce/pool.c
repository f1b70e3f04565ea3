#include "reduce/pool.h"

#include <inttypes.h>
#include <sys/param.h>

#include "record/from_trial.h"
#include "runner/task.h"
#include "trial/warm.h"

/* A sandbox whose fork server has been lost this often makes only cold trials. */
#define MOST_LOSSES 20
#define LONGEST_OUTPUT (32 * MIB)

struct pool_sandbox {
	struct task task; /* first, so that a task is also its sandbox */
	const struct pool *pool;
	struct pool_trial *trial; /* the one that it is making */
	struct error broken;	  /* has a message if that trial shows that no more can be made */

	struct bug_case bug; /* borrows all but its text */
	struct trial_settings settings;
	struct trial_plan plan;

	struct warm server;
	bool is_serving;
	bool cannot_serve; /* with the pool's present imports */
	int losses;
};

/* What an earlier trial saw. */
struct pool_result {
	struct hash key;
	struct fingerprint seen;
};

void pool_init(struct pool *out, const struct trial_plan *plan, size_t size, bool is_cold_only)
{
	*out = (struct pool){ .plan = *plan,
			      .sandboxes = xcalloc(size, sizeof(*out->sandboxes)),
			      .size = size,
			      .is_cold_only =
				      is_cold_only || expectation_is_measured(&plan->bug->expect) };
	for (size_t i = 0; i < size; i++)
		out->sandboxes[i].pool = out;
}

static void stop_server(struct pool_sandbox *sandbox)
{
	warm_clear(&sandbox->server);
	sandbox->is_serving = false;
}

/* Whether the fork servers, as they are, will do for those imports. */
static bool has_preloaded(const struct pool *pool, const char *imports)
{
	auto_strv struct strv loaded = { 0 }, wanted = { 0 };

	if (!pool->imports)
		return false;
	/* A server that failed may start with fewer imports. */
	if (pool->sandboxes[0].cannot_serve)
		return streq(imports, pool->imports);
	strv_add_split(&loaded, pool->imports, "\n");
	strv_add_split(&wanted, imports, "\n");
	strv_foreach(line, &wanted)
		if (!strv_has(&loaded, *line))
			return false;
	return true;
}

void pool_preload(struct pool *pool, const char *imports)
{
	if (has_preloaded(pool, imports))
		return;
	set_owned(&pool->imports, xstrdup(imports));
	for (size_t i = 0; i < pool->size; i++) {
		stop_server(&pool->sandboxes[i]);
		pool->sandboxes[i].cannot_serve = false;
	}
}

static void keep_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct str *output = context;

	if (output && !is_stderr && output->len < LONGEST_OUTPUT)
		str_add(output, bytes, len);
}

/* Fill in the sandbox's plan for its trial, with `text` as the script. */
static void make_plan(struct pool_sandbox *sandbox, const char *text)
{
	const struct pool_trial *trial = sandbox->trial;
	const struct pool *pool = sandbox->pool;

	str_clear(&sandbox->bug.text);
	sandbox->bug = trial->bug ? *trial->bug : *pool->plan.bug;
	sandbox->bug.text = (struct str){ 0 };
	str_add_text(&sandbox->bug.text, text);

	sandbox->settings = *pool->plan.settings;
	sandbox->settings.seed = trial->mode == POOL_PLAIN ? NO_SEED : trial->seed;
	sandbox->settings.plain = trial->mode == POOL_PLAIN;
	sandbox->settings.marks = trial->mode == POOL_WARM;
	sandbox->settings.limits.sharers = trial->mode == POOL_WARM ? (int64_t)pool->size : 1;

	sandbox->plan = pool->plan;
	sandbox->plan.bug = &sandbox->bug;
	sandbox->plan.settings = &sandbox->settings;
	sandbox->plan.progress = &sandbox->task.progress;
	sandbox->plan.on_output = keep_output;
	sandbox->plan.context = trial->output;
	sandbox->plan.recording = trial->recording;
}

static void start_server(struct pool_sandbox *sandbox)
{
	const char *imports = sandbox->pool->imports;
	auto_error struct error ignored = { 0 }; /* the trials will be cold */

	make_plan(sandbox, imports);
	sandbox->plan.recording = NULL;
	sandbox->is_serving = warm_start(&sandbox->server, &sandbox->plan, &ignored) == 0;
	if (!sandbox->is_serving && strchr(imports, '#')) {
		stop_server(sandbox);
		str_truncate(&sandbox->bug.text, strcspn(imports, "#"));
		sandbox->is_serving = warm_start(&sandbox->server, &sandbox->plan, &ignored) == 0;
	}
	sandbox->cannot_serve = !sandbox->is_serving;
}

/* Returns whether the trial has its result. */
static bool run_warm(struct pool_sandbox *sandbox)
{
	struct pool_trial *trial = sandbox->trial;
	CLEANUP(observation_clear) struct observation seen = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_error struct error ignored = { 0 }; /* the trial will be made cold */

	if (!sandbox->is_serving)
		start_server(sandbox);
	make_plan(sandbox, trial->text);
	sandbox->server.has_new_script = true;

	int64_t timeout = sandbox->server.base.seen.limits.timeout_ms;

	if (trial->warm_ms)
		timeout = MIN(trial->warm_ms, timeout);
	if (!sandbox->is_serving ||
	    warm_run(&seen, &sandbox->server, &sandbox->plan, timeout, &ignored) < 0) {
		stop_server(sandbox);
		sandbox->losses++;
		return false;
	}
	judge(&judgement, &seen, &sandbox->bug.expect);
	trial->seen = fingerprint_of(&seen, &judgement);
	return true;
}

static void run_cold(struct pool_sandbox *sandbox)
{
	struct pool_trial *trial = sandbox->trial;
	CLEANUP(trial_clear) struct trial cold = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	const struct error *broken = &cold.seen.broken;
	int64_t *timeout = &sandbox->settings.limits.timeout_ms;

	make_plan(sandbox, trial->text);
	if (trial->cold_ms && (!*timeout || trial->cold_ms < *timeout))
		*timeout = trial->cold_ms;
	if (trial->output)
		str_truncate(trial->output, 0);
	trial_run(&cold, &sandbox->plan);
	judge(&judgement, &cold.seen, &sandbox->bug.expect);
	trial->seen = fingerprint_of(&cold.seen, &judgement);
	if (trial->cell) {
		cell_clear(trial->cell);
		cell_from_trial(trial->cell, &sandbox->plan, &cold, &judgement);
	}
	/* The other causes can be the candidate's own doing. */
	if (broken->code == ERROR_CANCELLED ||
	    (broken->message && (!cold.ran || engine_is_lost(broken->cause))))
		error_copy(&sandbox->broken, broken);
}

static void make_trial(struct task *task)
{
	struct pool_sandbox *sandbox = (struct pool_sandbox *)task;
	const struct pool *pool = sandbox->pool;
	bool may_fork = sandbox->trial->mode == POOL_WARM && pool->imports && !pool->is_cold_only &&
			!sandbox->cannot_serve && sandbox->losses < MOST_LOSSES;

	if (!may_fork || !run_warm(sandbox))
		run_cold(sandbox);
}

/* Whether an earlier trial with the same key can stand for this one. */
static bool is_repeatable(const struct pool_trial *trial)
{
	return !trial->output && !trial->cell && !trial->bug && !trial->recording;
}

static struct hash key_of(const struct pool_trial *trial)
{
	auto_free char *text = xformat("%d %" PRId64 " %" PRId64 " %s", trial->mode, trial->seed,
				       trial->repeat, trial->text);

	return hash_text(text);
}

/* Give the trial the result of an earlier one, if there is one. */
static bool recall(const struct pool *pool, struct pool_trial *trial)
{
	if (!is_repeatable(trial))
		return false;

	const struct hash key = key_of(trial);

	for (size_t i = pool->result_count; i--;) {
		if (streq(pool->results[i].key.hex, key.hex)) {
			trial->seen = pool->results[i].seen;
			return true;
		}
	}
	return false;
}

/* Wait for the trials of the first `busy` sandboxes, and remember their results. */
static int wait_for_trials(struct pool *pool, size_t busy, struct error *err)
{
	int result = 0;

	for (size_t i = 0; i < busy; i++) {
		struct pool_sandbox *sandbox = &pool->sandboxes[i];
		const struct pool_trial *trial = sandbox->trial;

		task_join(&sandbox->task);
		pool->trials++;
		if (sandbox->broken.message)
			result = error_move(err, &sandbox->broken);
		else if (is_repeatable(trial))
			*APPEND(pool->results, pool->result_count) =
				(struct pool_result){ .key = key_of(trial), .seen = trial->seen };
	}
	return result;
}

int pool_run(struct pool *pool, struct pool_trial *trials, size_t count, struct error *err)
{
	size_t busy = 0;

	for (size_t i = 0; i < count; i++) {
		if (recall(pool, &trials[i]))
			continue;
		pool->sandboxes[busy].trial = &trials[i];
		task_start(&pool->sandboxes[busy++].task, make_trial, -1);
		if (busy == pool->size) {
			if (wait_for_trials(pool, busy, err) < 0)
				return -1;
			busy = 0;
		}
	}
	return wait_for_trials(pool, busy, err);
}

int pool_runs_cleanly(struct pool *pool, struct pool_trial *trials, size_t count, struct error *err)
{
	if (pool_run(pool, trials, count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (trials[i].seen.verdict != VERDICT_NOT_REPRODUCED)
			return 0;
	return 1;
}

void pool_clear(struct pool *pool)
{
	for (size_t i = 0; i < pool->size; i++) {
		stop_server(&pool->sandboxes[i]);
		str_clear(&pool->sandboxes[i].bug.text);
	}
	free(pool->sandboxes);
	free(pool->imports);
	free(pool->results);
	*pool = (struct pool){ 0 };
}
