#include "runner/sweep.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "trial/warm.h"
#include "verdict/obstacle.h"

/* A fork server costs a cold run, and checking it another trial. */
#define FEWEST_WARM 3
#define MOST_SERVERS 3
#define MOST_KINDS_NOTED 5
/* So many seeds that all say nothing in the same way are not followed by more. */
#define FEWEST_IN_VAIN 3
/* Forks that all end alike may share something that a seed would have changed. */
#define SPOT_CHECKS 2
#define FEWEST_SPOT_CHECKED 8
/* A forked child can deadlock where a new process would not, so it gets less than the timeout. */
#define WARM_PATIENCE(cold_ms) ((cold_ms)*5 + 3 * SECONDS)

struct outcome {
	char *key, *line;
	enum verdict verdict;
	int64_t seed;
	json_t *cell; /* only for the first outcome of each verdict */
};

struct seed_result {
	size_t outcome;
	bool ran, warm;
};

/* What a sweep needs only while it runs. */
struct sweeping {
	struct sweep *sweep;
	struct trial_settings settings;
	struct trial_plan plan;
	struct warm warm;
	int64_t until;
	bool serving;
	int servers;
};

/* Outcomes with the same key need no second confirmation. */
static char *outcome_key(const struct judgement *judgement)
{
	auto_free char *family =
		failure_family(judgement->failure.summary ? judgement->failure.summary : "");

	return xformat("%d %d %s %s", judgement->verdict, judgement->failure.kind,
		       cause_name(judgement->obstacle.cause), family);
}

static size_t find_outcome(const struct sweep *sweep, const char *key)
{
	size_t i = 0;

	while (i < sweep->outcome_count && !streq(sweep->outcomes[i].key, key))
		i++;
	return i;
}

static const struct outcome *first_with(const struct sweep *sweep, enum verdict verdict)
{
	for (size_t i = 0; i < sweep->outcome_count; i++)
		if (sweep->outcomes[i].verdict == verdict)
			return &sweep->outcomes[i];
	return NULL;
}

static int64_t seed_at(const struct sweep *sweep, size_t place)
{
	return sweep->seeds.first == NO_SEED ? NO_SEED : sweep->seeds.first + (int64_t)place;
}

static bool shows_bug(const struct sweep *sweep, size_t place)
{
	return sweep->outcomes[sweep->results[place].outcome].verdict == VERDICT_REPRODUCED;
}

static void set_result(struct sweep *sweep, size_t place, struct seed_result result)
{
	if (place < sweep->result_count)
		sweep->reproduced -= shows_bug(sweep, place);
	else
		(void)APPEND(sweep->results, sweep->result_count);
	sweep->results[place] = result;
	sweep->reproduced += shows_bug(sweep, place);
	sweep->done = (int64_t)sweep->result_count;
}

/* Returns how long the script took. */
static int64_t run_cold(struct sweeping *at, size_t place)
{
	struct sweep *sweep = at->sweep;
	CLEANUP(trial_clear) struct trial trial = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_error struct error limit = { 0 };

	at->settings.seed = seed_at(sweep, place);
	trial_run(&trial, &at->plan);
	judge(&judgement, &trial.seen, &at->plan.bug->expect);

	auto_free char *key = outcome_key(&judgement);
	size_t found = find_outcome(sweep, key);

	if (judgement.verdict == VERDICT_REPRODUCED && !first_with(sweep, VERDICT_REPRODUCED))
		sweep->shown = fingerprint_of(&trial.seen, &judgement);
	if (found == sweep->outcome_count) {
		auto_json json_t *cell = old_record_cell(&at->plan, &trial, &judgement);
		const struct outcome outcome = { TAKE(key), xstrdup(old_record_cell_line(cell)),
						 judgement.verdict, at->settings.seed,
						 first_with(sweep, judgement.verdict)
							 ? NULL
							 : json_incref(cell) };

		*APPEND(sweep->outcomes, sweep->outcome_count) = outcome;
	}
	sweep->interrupted |= trial.seen.broken.code == ERROR_CANCELLED;
	sweep->stopped |= sweep->interrupted || !trial.ran;
	if (!trial.engine && engine_is_lost(trial.seen.broken.cause))
		error_copy(&sweep->no_engine, &trial.seen.broken);
	sweep->met_limit |= hit_a_limit(&limit, &trial.seen);
	sweep->trials += trial.ran;
	sweep->longest_cold_ms = MAX(sweep->longest_cold_ms, trial.seen.duration_ms);
	set_result(sweep, place,
		   (struct seed_result){ found, .ran = trial.ran && !sweep->interrupted });
	return trial.seen.duration_ms;
}

static void stop_server(struct sweeping *at)
{
	warm_clear(&at->warm);
	at->serving = false;
}

/* Takes the reason. Nothing that was only seen warm is kept. */
static void distrust_warm(struct sweeping *at, char *reason)
{
	struct sweep *sweep = at->sweep;

	stop_server(at);
	set_owned(&sweep->why_cold, reason);
	for (size_t i = 0; i < sweep->result_count; i++) {
		sweep->stopped |= sweep->results[i].warm && now_ms() >= at->until;
		if (sweep->results[i].warm && !sweep->stopped)
			run_cold(at, i);
		if (sweep->results[i].warm) {
			sweep->reproduced -= shows_bug(sweep, i);
			sweep->results[i] =
				(struct seed_result){ .outcome = sweep->outcome_count - 1 };
			sweep->reproduced += shows_bug(sweep, i);
		}
	}
}

/* The key of the outcome; "" if our shorter deadline ended it, and NULL if the server was lost. */
static char *run_warm(struct sweeping *at, size_t place, int64_t *patience)
{
	int64_t timeout = at->warm.base.seen.limits.timeout_ms;
	CLEANUP(observation_clear) struct observation seen = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_error struct error err = { 0 };

	*patience = MIN(timeout, WARM_PATIENCE(at->sweep->longest_cold_ms));
	at->settings.seed = seed_at(at->sweep, place);
	at->sweep->trials++;
	if (warm_run(&seen, &at->warm, &at->plan, *patience, &err) < 0) {
		stop_server(at);
		if (at->servers == MOST_SERVERS)
			at->sweep->why_cold = xstrdup(err.message);
		return NULL;
	}
	if (seen.ending == ENDED_BY_DEADLINE && *patience < timeout)
		return xstrdup("");
	judge(&judgement, &seen, &at->plan.bug->expect);
	return outcome_key(&judgement);
}

static void compare(struct sweeping *at, size_t place, const char *warm_key)
{
	struct sweep *sweep = at->sweep;

	if (!sweep->stopped && find_outcome(sweep, warm_key) != sweep->results[place].outcome)
		distrust_warm(at, xformat("a warm and a cold trial of seed %" PRId64 " disagreed",
					  seed_at(sweep, place)));
}

/* A new server first repeats the first seed, which was cold. Its own seed is another, so that what
 * it fixes for every fork can disagree. */
static void start_server(struct sweeping *at)
{
	auto_error struct error err = { 0 };
	int64_t patience;

	at->servers++;
	at->settings.seed = seed_at(at->sweep, 1);
	if (warm_start(&at->warm, &at->plan, &err) < 0) {
		stop_server(at);
		at->sweep->why_cold = TAKE(err.message);
		return;
	}
	at->serving = true;

	auto_free char *key = run_warm(at, 0, &patience);
	if (key)
		compare(at, 0, key);
}

static void run_next(struct sweeping *at, int64_t left)
{
	struct sweep *sweep = at->sweep;
	size_t place = sweep->result_count;
	bool may_fork = !sweep->cold_only && !sweep->why_cold && sweep->seeds.first != NO_SEED;
	int64_t patience = 0;

	if (may_fork && !at->serving && at->servers < MOST_SERVERS && place &&
	    left >= FEWEST_WARM && sweep->outcomes[0].verdict != VERDICT_INCONCLUSIVE)
		start_server(at);

	auto_free char *key = at->serving ? run_warm(at, place, &patience) : NULL;
	size_t known = key ? find_outcome(sweep, key) : sweep->outcome_count;

	if (known < sweep->outcome_count)
		set_result(sweep, place, (struct seed_result){ known, .ran = true, .warm = true });
	else if ((run_cold(at, place) < patience / 2 || (key && *key)) && key)
		compare(at, place, key);
}

static void spot_check(struct sweeping *at, size_t first_new)
{
	struct sweep *sweep = at->sweep;

	if (sweep->result_count - first_new < FEWEST_SPOT_CHECKED)
		return;
	for (size_t i = 1; i <= SPOT_CHECKS && sweep->outcome_count == 1 && !sweep->stopped; i++) {
		size_t place = sweep->result_count - i;

		if (sweep->results[place].warm) {
			run_cold(at, place);
			compare(at, place, sweep->outcomes[0].key);
		}
	}
}

void sweep_run(struct sweep *sweep, int64_t count, bool until_reproduced)
{
	int64_t until = sweep->plan->sweep_ms ? now_ms() + sweep->plan->sweep_ms : INT64_MAX;
	size_t first_new = sweep->result_count;
	struct sweeping at = { sweep, *sweep->plan->settings, *sweep->plan, .until = until };
	bool is_late = false;

	at.plan.settings = &at.settings;
	count = MIN(count, sweep->seeds.count);
	while (sweep->done < count && !sweep->stopped && !is_late &&
	       !(until_reproduced && sweep->reproduced)) {
		run_next(&at, count - sweep->done);
		is_late = sweep->done < count && now_ms() >= until;
		sweep->stopped |= sweep->done == FEWEST_IN_VAIN && sweep->outcome_count == 1 &&
				  sweep->outcomes[0].verdict == VERDICT_INCONCLUSIVE;
	}
	stop_server(&at);
	spot_check(&at, first_new);
	sweep->stopped |= is_late;
}

static json_t *describe_outcomes(const struct sweep *sweep)
{
	auto_free int64_t *counts = xcalloc(sweep->outcome_count, sizeof(*counts));
	json_t *list = must(json_array());

	for (size_t i = 0; i < sweep->result_count; i++)
		counts[sweep->results[i].outcome] += sweep->results[i].ran;
	for (size_t i = 0; i < sweep->outcome_count; i++) {
		const struct outcome *outcome = &sweep->outcomes[i];

		if (counts[i] || !sweep->interrupted)
			json_array_append_new(
				list,
				json_pack("{ss so sI so}", "verdict",
					  verdict_name(outcome->verdict), "summary",
					  json_text(*outcome->line ? outcome->line : NULL), "count",
					  (json_int_t)counts[i], "seed",
					  outcome->seed == NO_SEED ? json_null()
								   : json_integer(outcome->seed)));
	}
	return list;
}

/* A cell shows one failure, and its count is of all that have its verdict. */
static void note_other_failures(json_t *notes, const json_t *outcomes)
{
	auto_strv struct strv kinds = { 0 };
	const json_t *outcome;
	size_t i;

	json_array_foreach(outcomes, i, outcome)
		if (old_record_verdict(outcome) != VERDICT_NOT_REPRODUCED &&
		    kinds.len < MOST_KINDS_NOTED)
			strv_add_owned(&kinds, xformat("%" PRId64 " x %.120s",
						       json_get_integer(outcome, "count"),
						       json_get_text(outcome, "summary")));

	auto_free char *list = strv_join(&kinds, "; "),
		       *note = xformat("the seeds failed in several ways: %s", list);
	if (kinds.len > 1)
		json_array_append_new(notes, json_text(note));
}

json_t *sweep_cell(const struct sweep *sweep)
{
	enum verdict verdict = sweep->outcomes[0].verdict;
	json_t *failing = must(json_array());
	int64_t runs = 0, warm = 0, reproduced = 0;

	for (size_t i = 0; i < sweep->outcome_count; i++)
		verdict = verdict_of_both(verdict, sweep->outcomes[i].verdict);
	for (size_t i = 0; i < sweep->result_count; i++) {
		bool fails = sweep->results[i].ran && shows_bug(sweep, i);

		runs += sweep->results[i].ran;
		warm += sweep->results[i].warm;
		reproduced += fails;
		if (fails && seed_at(sweep, i) != NO_SEED)
			json_array_append_new(failing, json_integer(seed_at(sweep, i)));
	}

	json_t *cell = must(json_deep_copy(first_with(sweep, verdict)->cell));
	json_t *notes = json_object_get(cell, "notes");

	json_object_set_new(cell, "runs", json_integer(runs));
	json_object_set_new(cell, "reproduced", json_integer(reproduced));
	json_object_set_new(cell, "failing_seeds", failing);
	json_object_set_new(cell, "trials", json_integer(sweep->trials));
	json_object_set_new(cell, "warm_runs", json_integer(warm));
	json_object_set_new(cell, "outcomes", describe_outcomes(sweep));
	note_other_failures(notes, json_object_get(cell, "outcomes"));
	if (verdict == VERDICT_NOT_REPRODUCED && runs > 1)
		json_object_set_new(
			cell, "next",
			json_string(
				warm ? "compare the versions with the reporter's; most of these trials were forks, and --cold makes each a new process"
				     : "compare the versions with the reporter's, or try more seeds"));
	if (sweep->why_cold && !sweep->interrupted) {
		auto_free char *note = xformat("trials went cold: %s", sweep->why_cold);

		json_array_append_new(notes, json_text(note));
	}
	if (sweep->stopped && runs && runs < sweep->seeds.count) {
		const char *reason = sweep->no_engine.message;
		auto_free char *note = xformat("stopped after %" PRId64 " seeds%s%s", runs,
					       reason ? ": " : "", reason ? reason : "");

		json_array_append_new(notes, json_text(note));
	}
	return cell;
}

int64_t sweep_clean_runs(const struct sweep *sweep)
{
	int64_t count = 0;

	for (size_t i = 0; i < sweep->result_count; i++)
		count += sweep->outcomes[sweep->results[i].outcome].verdict ==
			 VERDICT_NOT_REPRODUCED;
	return count;
}

void sweep_clear(struct sweep *sweep)
{
	for (size_t i = 0; i < sweep->outcome_count; i++) {
		free(sweep->outcomes[i].key);
		free(sweep->outcomes[i].line);
		json_decref(sweep->outcomes[i].cell);
	}
	free(sweep->outcomes);
	free(sweep->results);
	free(sweep->why_cold);
	error_clear(&sweep->no_engine);
	*sweep = (struct sweep){ 0 };
}

int64_t runs_to_rule_out(int64_t shown, int64_t runs)
{
	const double luck = 0.05;

	/* As if there had been two more clean runs, since a few say little of the rate. */
	return (int64_t)MIN(ceil(log(luck) / log1p(-(double)shown / ((double)runs + 2))), 1e9);
}
