#include "reduce/trials.h"

#include <inttypes.h>
#include <sys/param.h>

#include "record/old.h"
#include "runner/task.h"
#include "trial/warm.h"

#define MOST_LOSSES 20
#define LONGEST_OUTPUT (32 * MIB)

struct runner {
	struct task task; /* first */
	const struct runners *owner;
	struct bug_case bug; /* borrows all but its text */
	struct trial_settings settings;
	struct trial_plan plan;
	struct warm warm;
	bool serving, refused;
	int losses;
	struct run *run;
	struct error broken;
};

void runners_init(struct runners *out, const struct trial_plan *plan, size_t count, bool cold_only)
{
	*out = (struct runners){ plan, xcalloc(count, sizeof(*out->items)), count, cold_only,
				 .known = must(json_object()) };
	for (size_t i = 0; i < count; i++)
		out->items[i].owner = out;
}

static void stop_server(struct runner *runner)
{
	warm_clear(&runner->warm);
	runner->serving = false;
}

void runners_preload(struct runners *runners, const char *imports)
{
	auto_strv struct strv loaded = { 0 }, wanted = { 0 };
	bool has_all =
		runners->imports && (!runners->items->refused || streq(imports, runners->imports));

	strv_add_split(&loaded, runners->imports ? runners->imports : "", "\n");
	strv_add_split(&wanted, imports, "\n");
	strv_foreach(line, &wanted)
		has_all &= strv_has(&loaded, *line);
	if (has_all)
		return;
	set_owned(&runners->imports, xstrdup(imports));
	for (size_t i = 0; i < runners->count; i++) {
		stop_server(&runners->items[i]);
		runners->items[i].refused = false;
	}
}

static void keep_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct str *output = context;

	if (output && !is_stderr && output->len < LONGEST_OUTPUT)
		str_add(output, bytes, len);
}

static void aim(struct runner *runner, const char *text)
{
	const struct run *run = runner->run;
	const struct trial_plan *like = runner->owner->plan;

	str_clear(&runner->bug.text);
	runner->bug = run->like ? *run->like : *like->bug;
	runner->bug.text = (struct str){ 0 };
	str_add_text(&runner->bug.text, text);
	runner->settings = *like->settings;
	runner->settings.seed = run->way == WAY_PLAIN ? NO_SEED : run->seed;
	runner->settings.plain = run->way == WAY_PLAIN;
	runner->settings.marks = run->way == WAY_WARM;
	runner->settings.limits.sharers = run->way == WAY_WARM ? (int64_t)runner->owner->count : 1;
	runner->plan = *like;
	runner->plan.bug = &runner->bug;
	runner->plan.settings = &runner->settings;
	runner->plan.progress = &runner->task.progress;
	runner->plan.on_output = keep_output;
	runner->plan.context = run->output;
}

/* Returns whether it gave a result. */
static bool run_warm(struct runner *runner)
{
	struct run *run = runner->run;
	CLEANUP(observation_clear) struct observation seen = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_error struct error err = { 0 };

	if (!runner->serving) {
		aim(runner, runner->owner->imports);
		runner->serving = warm_start(&runner->warm, &runner->plan, &err) == 0;
		if (!runner->serving && strchr(runner->owner->imports, '#')) {
			stop_server(runner);
			str_truncate(&runner->bug.text, strcspn(runner->owner->imports, "#"));
			runner->serving = warm_start(&runner->warm, &runner->plan, &err) == 0;
		}
		runner->refused = !runner->serving;
	}
	aim(runner, run->text);
	runner->warm.has_new_script = true;

	int64_t timeout = runner->warm.base.seen.limits.timeout_ms;
	if (!runner->serving ||
	    warm_run(&seen, &runner->warm, &runner->plan,
		     run->warm_ms ? MIN(run->warm_ms, timeout) : timeout, &err) < 0) {
		stop_server(runner);
		runner->losses++;
		return false;
	}
	judge(&judgement, &seen, &runner->bug.expect);
	run->seen = fingerprint_of(&seen, &judgement);
	return true;
}

static void run_cold(struct runner *runner)
{
	struct run *run = runner->run;
	CLEANUP(trial_clear) struct trial trial = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	const struct error *broken = &trial.seen.broken;
	int64_t *timeout = &runner->settings.limits.timeout_ms;

	aim(runner, run->text);
	if (run->cold_ms)
		*timeout = *timeout ? MIN(*timeout, run->cold_ms) : run->cold_ms;
	if (run->output)
		str_truncate(run->output, 0);
	trial_run(&trial, &runner->plan);
	judge(&judgement, &trial.seen, &runner->bug.expect);
	run->seen = fingerprint_of(&trial.seen, &judgement);
	if (run->cell) {
		json_decref(*run->cell);
		*run->cell = old_record_cell(&runner->plan, &trial, &judgement);
	}
	/* The other causes can be the candidate's own doing. */
	if (broken->code == ERROR_CANCELLED ||
	    (broken->message && (!trial.ran || engine_is_lost(broken->cause))))
		error_copy(&runner->broken, broken);
}

static void work(struct task *task)
{
	struct runner *runner = (struct runner *)task;
	const struct runners *owner = runner->owner;
	bool may_fork = runner->run->way == WAY_WARM && owner->imports && !owner->cold_only &&
			!runner->refused && runner->losses < MOST_LOSSES;

	if (!may_fork || !run_warm(runner))
		run_cold(runner);
}

/* Empty for one that must be made in any case. */
static struct hash key_of(const struct run *run)
{
	auto_free char *text = xformat("%d %" PRId64 " %" PRId64 " %s", run->way, run->seed,
				       run->repeat, run->text);

	return run->output || run->cell || run->like ? (struct hash){ "" } : hash_text(text);
}

static int finish(struct runners *runners, size_t started, struct error *err)
{
	int result = 0;

	for (struct runner *runner = runners->items; runner < runners->items + started; runner++) {
		task_join(&runner->task);
		runners->trials++;
		if (runner->broken.message) {
			result = error_move(err, &runner->broken);
		} else if (*key_of(runner->run).hex) {
			json_object_set_new(runners->known, key_of(runner->run).hex,
					    json_integer((json_int_t)runners->result_count));
			*APPEND(runners->results, runners->result_count) = runner->run->seen;
		}
	}
	return result;
}

int runners_run(struct runners *runners, struct run *runs, size_t count, struct error *err)
{
	size_t started = 0;

	for (struct run *run = runs; run < runs + count; run++) {
		const json_t *known = json_object_get(runners->known, key_of(run).hex);

		if (known) {
			run->seen = runners->results[json_integer_value(known)];
			continue;
		}
		runners->items[started].run = run;
		task_start(&runners->items[started++].task, work, -1);
		if (started == runners->count) {
			if (finish(runners, started, err) < 0)
				return -1;
			started = 0;
		}
	}
	return finish(runners, started, err);
}

void runners_clear(struct runners *runners)
{
	for (size_t i = 0; i < runners->count; i++) {
		stop_server(&runners->items[i]);
		str_clear(&runners->items[i].bug.text);
	}
	free(runners->items);
	free(runners->imports);
	free(runners->results);
	json_decref(runners->known);
	*runners = (struct runners){ 0 };
}
