#include "runner/sweep.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "record/from_trial.h"
#include "trial/keeper.h"
#include "trial/nan_origin.h"
#include "trial/review.h"
#include "trial/warm.h"
#include "verdict/obstacle.h"

/* A fork server costs a cold run, and checking it another trial. */
#define FEWEST_WARM 3
#define MOST_SERVERS 3
/* So many seeds that all say nothing in the same way are not followed by more. */
#define FEWEST_IN_VAIN 3
/* Forks that all end alike may share something that a seed would have changed. */
#define SPOT_CHECKS 2
#define FEWEST_SPOT_CHECKED 8
/* A forked child can deadlock where a new process would not, so it gets less than the timeout. */
#define WARM_PATIENCE(cold_ms) ((cold_ms)*5 + 3 * SECONDS)

/* What a sweep needs only while it runs. */
struct sweeper {
	struct sweep *sweep;
	/* Copies of what the sweep's plan has, which change between trials. */
	struct trial_settings settings;
	struct env_spec environment;
	struct trial_plan plan;
	int64_t deadline; /* for starting seeds */
	struct warm warm;
	bool is_serving, ran_several_pythons;
	bool traces_each; /* seed, and so runs none warm */
	int servers;	  /* started so far */
};

static char *outcome_key(const struct judgement *judgement)
{
	auto_free char *family =
		failure_family(judgement->failure.summary ? judgement->failure.summary : "");

	return xformat("%d %d %s %s", judgement->verdict, judgement->failure.kind,
		       cause_name(judgement->obstacle.cause), family);
}

/* The outcome's index; the number of outcomes if it is new. */
static size_t find_outcome(const struct sweep *sweep, const char *key)
{
	size_t i = 0;

	while (i < sweep->outcome_count && !streq(sweep->outcomes[i].key, key))
		i++;
	return i;
}

static void add_outcome(struct sweeper *sweeper, const char *key, const struct trial *trial,
			const struct judgement *judgement)
{
	struct sweep *sweep = sweeper->sweep;
	auto_cell struct cell cell = { 0 };

	cell_from_trial(&cell, &sweeper->plan, trial, judgement);

	struct outcome outcome = { .key = xstrdup(key),
				   .line = xstrdup(cell_line(&cell)),
				   .verdict = judgement->verdict,
				   .seed = sweeper->settings.seed };

	if (!sweep_first_with(sweep, judgement->verdict)) {
		outcome.cell = xcalloc(1, sizeof(*outcome.cell));
		*outcome.cell = cell_take(&cell);
	}
	*APPEND(sweep->outcomes, sweep->outcome_count) = outcome;
}

/* Keep what a cold trial tells of the engine and the sandbox, as against the script. */
static void note_circumstances(struct sweep *sweep, const struct trial *trial)
{
	const struct error *broken = &trial->seen.broken;
	auto_error struct error limit = { 0 };

	sweep->interrupted |= broken->code == ERROR_CANCELLED;
	sweep->stopped |= sweep->interrupted || !trial->ran;
	if (!trial->ran && !sweep->interrupted)
		set_owned(&sweep->why_not_started, copy_or_null(broken->message));
	if (trial->engine)
		set_owned(&sweep->engine_address, xstrdup(trial->engine->address));
	else if (engine_is_lost(broken->cause))
		error_copy(&sweep->no_engine, broken);
	if (trial->unsaved.message)
		error_copy(&sweep->unsaved, &trial->unsaved);
	holdings_add_trial(&sweep->holdings, trial);
	sweep->met_limit |= hit_a_limit(&limit, &trial->seen);
	sweep->trials += trial->ran + trial->was_repeated + trial->explaining_trials;
	sweep->longest_cold_ms = MAX(sweep->longest_cold_ms, trial->seen.duration_ms);
}

/* Judge a cold trial. An outcome is traced once: a later trial that looks the same is the same. */
static void judge_cold(struct judgement *out, struct sweeper *sweeper, struct trial *trial)
{
	const struct expectation *want = &sweeper->plan.bug->expect;

	judge(out, &trial->seen, want);

	auto_free char *key = outcome_key(out);
	bool is_known = find_outcome(sweeper->sweep, key) < sweeper->sweep->outcome_count;

	if (!review_needs_trace(trial) || (is_known && !sweeper->traces_each))
		return;
	judgement_clear(out);
	review_trace(trial, &sweeper->plan);
	judge(out, &trial->seen, want);
	/* Then the output cannot tell the seeds that have the bug from those that have not. */
	sweeper->traces_each |= facts_find(&trial->seen.facts, FACT_LABEL) != NULL;
}

/* Make a cold trial the result of the seed with that index. */
static void keep_cold(struct sweeper *sweeper, size_t index, const struct trial *trial,
		      const struct judgement *judgement)
{
	struct sweep *sweep = sweeper->sweep;
	auto_free char *key = outcome_key(judgement);
	size_t outcome = find_outcome(sweep, key);

	if (judgement->verdict == VERDICT_REPRODUCED &&
	    !sweep_first_with(sweep, VERDICT_REPRODUCED))
		sweep->shown = fingerprint_of(&trial->seen, judgement);
	if (outcome == sweep->outcome_count)
		add_outcome(sweeper, key, trial, judgement);
	note_circumstances(sweep, trial);
	sweep_set_result(sweep, index,
			 (struct seed_result){ .outcome = outcome,
					       .ran = trial->ran && !sweep->interrupted });
}

static void explain_first_leak(struct sweeper *sweeper, struct trial *trial,
			       const struct judgement *judgement)
{
	if (sweeper->plan.bug->expect.leak && sweeper->plan.reviews &&
	    judgement->verdict == VERDICT_REPRODUCED &&
	    !sweep_first_with(sweeper->sweep, VERDICT_REPRODUCED))
		keeper_find(trial, &sweeper->plan);
}

/* A command traces one NaN, in the first cell to show it. */
static void explain_first_nan(struct sweeper *sweeper, struct trial *trial,
			      const struct judgement *judgement)
{
	_Atomic bool *was_traced = sweeper->sweep->nan_was_traced;

	if (sweeper->plan.bug->expect.nan && judgement->verdict == VERDICT_REPRODUCED &&
	    was_traced && !sweep_first_with(sweeper->sweep, VERDICT_REPRODUCED) &&
	    !atomic_exchange(was_traced, true))
		nan_origin_find(trial, &sweeper->plan);
}

/* Returns how long the script took. */
static int64_t run_cold(struct sweeper *sweeper, size_t index)
{
	CLEANUP(trial_clear) struct trial trial = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };

	sweeper->settings.seed = sweep_seed(sweeper->sweep, index);
	trial_run(&trial, &sweeper->plan);
	sweeper->environment.recipe.reinstall = false; /* once is enough */
	judge_cold(&judgement, sweeper, &trial);
	explain_first_leak(sweeper, &trial, &judgement);
	explain_first_nan(sweeper, &trial, &judgement);
	keep_cold(sweeper, index, &trial, &judgement);
	sweeper->ran_several_pythons |= facts_count(&trial.seen.facts, FACT_PYTHON) > 1;
	return trial.seen.duration_ms;
}

/*
 * Under a seed, all Pythons of a run hash strings alike, which hides a bug where they disagree. If
 * a trial with no seed shows the bug, it takes the first seed's place.
 */
static void try_without_seed(struct sweeper *sweeper)
{
	struct sweep *sweep = sweeper->sweep;
	CLEANUP(trial_clear) struct trial trial = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	bool is_chosen = sweep->seeds.count == 1 && sweep->seeds.first != DEFAULT_SEED;

	if (!sweeper->ran_several_pythons || sweep->seeds.first == NO_SEED || is_chosen ||
	    sweep->plan->recording || expectation_is_measured(&sweeper->plan.bug->expect) ||
	    sweep->stopped || sweep_verdict(sweep) != VERDICT_NOT_REPRODUCED)
		return;
	sweeper->settings.seed = NO_SEED;
	sweeper->settings.save = NULL;
	sweeper->plan.on_output = NULL;
	trial_run(&trial, &sweeper->plan);
	judge(&judgement, &trial.seen, &sweeper->plan.bug->expect);
	if (judgement.verdict == VERDICT_REPRODUCED) {
		judgement_clear(&judgement);
		judge_cold(&judgement, sweeper, &trial);
	}
	if (judgement.verdict != VERDICT_REPRODUCED && trial.seen.broken.code != ERROR_CANCELLED) {
		sweep->trials += trial.ran + trial.was_repeated;
		return;
	}
	if (judgement.verdict == VERDICT_REPRODUCED)
		strv_add(
			&judgement.notes,
			_("it ran cleanly under the seed, and failed with --seed none: by chance, or as its Python processes then differ"));
	keep_cold(sweeper, 0, &trial, &judgement);
}

static void stop_server(struct sweeper *sweeper)
{
	warm_clear(&sweeper->warm);
	sweeper->is_serving = false;
}

/*
 * Takes the reason. Nothing that was only seen warm is kept: it is run again cold, or not counted.
 */
static void distrust_warm(struct sweeper *sweeper, char *reason)
{
	struct sweep *sweep = sweeper->sweep;

	stop_server(sweeper);
	set_owned(&sweep->why_cold, reason);
	for (size_t i = 0; i < sweep->result_count; i++) {
		if (!sweep->results[i].warm)
			continue;
		sweep->stopped |= now_ms() >= sweeper->deadline;
		if (sweep->stopped)
			sweep_set_result(
				sweep, i,
				(struct seed_result){ .outcome = sweep->outcome_count - 1 });
		else
			run_cold(sweeper, i);
	}
}

/* How long a warm trial may take. */
static int64_t warm_patience(const struct sweeper *sweeper)
{
	return MIN(sweeper->warm.base.seen.limits.timeout_ms,
		   WARM_PATIENCE(sweeper->sweep->longest_cold_ms));
}

/* The key of the outcome; "" if our shorter deadline ended it, and NULL if the server was lost. */
static char *run_warm(struct sweeper *sweeper, size_t index)
{
	struct sweep *sweep = sweeper->sweep;
	int64_t timeout = sweeper->warm.base.seen.limits.timeout_ms;
	int64_t patience = warm_patience(sweeper);
	CLEANUP(observation_clear) struct observation seen = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_error struct error err = { 0 };

	sweeper->settings.seed = sweep_seed(sweep, index);
	sweep->trials++;
	if (warm_run(&seen, &sweeper->warm, &sweeper->plan, patience, &err) < 0) {
		stop_server(sweeper);
		if (sweeper->servers == MOST_SERVERS)
			sweep->why_cold = xstrdup(err.message);
		return NULL;
	}
	if (seen.ending == ENDED_BY_DEADLINE && patience < timeout)
		return xstrdup("");
	judge(&judgement, &seen, &sweeper->plan.bug->expect);
	return outcome_key(&judgement);
}

/* Give up warm trials if one ended otherwise than the cold trial of the same seed. */
static void compare_with_cold(struct sweeper *sweeper, size_t index, const char *warm_key)
{
	struct sweep *sweep = sweeper->sweep;

	if (sweep->stopped || find_outcome(sweep, warm_key) == sweep->results[index].outcome)
		return;
	distrust_warm(sweeper, xformat(_("a warm and a cold trial of seed %lld disagreed"),
				       (long long)sweep_seed(sweep, index)));
}

/*
 * A new server first repeats the first seed, which was cold. The server's own seed is another, so
 * that whatever it fixes for every fork can disagree.
 */
static void start_server(struct sweeper *sweeper)
{
	auto_error struct error err = { 0 };

	sweeper->servers++;
	sweeper->settings.seed = sweep_seed(sweeper->sweep, 1);
	if (warm_start(&sweeper->warm, &sweeper->plan, &err) < 0) {
		stop_server(sweeper);
		sweeper->sweep->why_cold = TAKE(err.message);
		return;
	}
	sweeper->is_serving = true;

	auto_free char *key = run_warm(sweeper, 0);

	if (key)
		compare_with_cold(sweeper, 0, key);
}

static bool wants_server(const struct sweeper *sweeper, int64_t seeds_left)
{
	const struct sweep *sweep = sweeper->sweep;

	if (sweep->cold_only || sweep->why_cold || sweeper->traces_each ||
	    sweep->seeds.first == NO_SEED)
		return false;
	return !sweeper->is_serving && sweeper->servers < MOST_SERVERS &&
	       seeds_left >= FEWEST_WARM && sweep->result_count &&
	       sweep->outcomes[0].verdict != VERDICT_INCONCLUSIVE;
}

static void run_next_seed(struct sweeper *sweeper)
{
	struct sweep *sweep = sweeper->sweep;
	size_t index = sweep->result_count;
	int64_t patience = warm_patience(sweeper);
	auto_free char *key =
		sweeper->is_serving && !sweeper->traces_each ? run_warm(sweeper, index) : NULL;
	size_t known = key ? find_outcome(sweep, key) : sweep->outcome_count;

	if (known < sweep->outcome_count) {
		sweep_set_result(
			sweep, index,
			(struct seed_result){ .outcome = known, .ran = true, .warm = true });
		return;
	}

	int64_t cold_ms = run_cold(sweeper, index);

	/* A warm trial that we cut short does not disagree with a cold one that is slow too. */
	if (key && (*key || cold_ms < patience / 2))
		compare_with_cold(sweeper, index, key);
}

static void spot_check(struct sweeper *sweeper, size_t first_new)
{
	struct sweep *sweep = sweeper->sweep;

	if (sweep->result_count - first_new < FEWEST_SPOT_CHECKED)
		return;
	for (size_t i = 1; i <= SPOT_CHECKS && sweep->outcome_count == 1 && !sweep->stopped; i++) {
		size_t index = sweep->result_count - i;

		if (sweep->results[index].warm) {
			run_cold(sweeper, index);
			compare_with_cold(sweeper, index, sweep->outcomes[0].key);
		}
	}
}

static bool is_in_vain(const struct sweep *sweep)
{
	return sweep->done == FEWEST_IN_VAIN && sweep->outcome_count == 1 &&
	       sweep->outcomes[0].verdict == VERDICT_INCONCLUSIVE;
}

void sweep_run(struct sweep *sweep, int64_t count, bool until_reproduced)
{
	struct sweeper sweeper = { .sweep = sweep,
				   .settings = *sweep->plan->settings,
				   .environment = *sweep->plan->environment,
				   .plan = *sweep->plan,
				   .deadline = INT64_MAX };
	size_t first_new = sweep->result_count;
	bool is_late = false;

	sweeper.plan.checks_imports = true;
	sweeper.plan.reviews = !sweeper.settings.unreviewed;
	sweeper.plan.settings = &sweeper.settings;
	sweeper.plan.environment = &sweeper.environment;
	if (sweep->time_limit_ms)
		sweeper.deadline = now_ms() + sweep->time_limit_ms;
	count = MIN(count, sweep->seeds.count);
	while (sweep->done < count && !sweep->stopped && !is_late &&
	       !(until_reproduced && sweep->reproduced)) {
		if (sweep->on_seed && sweep->result_count > first_new)
			sweep->on_seed(sweep->context);
		sweep->is_resumed = false;
		if (wants_server(&sweeper, count - sweep->done))
			start_server(&sweeper);
		run_next_seed(&sweeper);
		is_late = sweep->done < count && now_ms() >= sweeper.deadline;
		sweep->stopped |= is_in_vain(sweep);
	}
	stop_server(&sweeper);
	spot_check(&sweeper, first_new);
	try_without_seed(&sweeper);
	sweep->stopped |= is_late;
}
