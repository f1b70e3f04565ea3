#include "reduce/oracle.h"

#include <math.h>
#include <sys/param.h>

#include "record/minimal.h"
#include "reduce/confirm.h"
#include "reduce/pairs.h"

#define MEASURED_SEEDS 12
#define MOST_TRIES 10
/* The chance that we accept of passing over a candidate with a flaky bug. */
#define MISS_RATE 0.1

/* An edit can make a loop endless, so a candidate gets only a few times what the last one took. */
static int64_t warm_patience(int64_t usual_ms)
{
	return usual_ms * 3 + 3 * SECONDS;
}

struct pool_trial warm_trial(const struct minimizer *minimizer, const char *program, int64_t seed)
{
	struct pool_trial trial = { .text = program, .mode = POOL_WARM, .seed = seed };

	if (bug_is_hang(minimizer)) {
		/* A strict search waits longer, so the earlier results do not hold. */
		trial.repeat = minimizer->is_strict;
		trial.warm_ms = trial.cold_ms = minimizer->hang_ms;
	} else {
		trial.warm_ms = warm_patience(minimizer->usual_ms);
		trial.cold_ms =
			warm_patience(MAX(minimizer->usual_ms, minimizer->original.duration_ms));
	}
	return trial;
}

/* The seed that comes `n` after the current one. */
static int64_t nth_seed(const struct minimizer *minimizer, int64_t n)
{
	return (minimizer->seed + n) % ((int64_t)UINT32_MAX + 1);
}

/* Returns 1 if a later seed shows the bug; `trial` then becomes the one that did. */
static int shows_under_later_seed(struct pool_trial *trial, struct minimizer *minimizer,
				  struct error *err)
{
	struct pool *pool = &minimizer->bad;
	auto_free struct pool_trial *trials = xcalloc(pool->size, sizeof(*trials));

	for (int64_t from = 1; from < minimizer->tries; from += (int64_t)pool->size) {
		size_t count = MIN(pool->size, (size_t)(minimizer->tries - from));

		for (size_t i = 0; i < count; i++) {
			trials[i] = *trial;
			trials[i].seed = nth_seed(minimizer, from + (int64_t)i);
		}
		if (trials_for_bug(minimizer, trials, count, err) < 0)
			return -1;
		for (size_t i = 0; i < count; i++) {
			if (has_same_cause(&minimizer->target, &trials[i].seen)) {
				*trial = trials[i];
				return 1;
			}
		}
	}
	return 0;
}

/* Run each cured version of a program, and append the names of the cures that work. */
static int try_cures(struct strv *working, struct minimizer *minimizer, const struct map *cured,
		     int64_t seed, struct error *err)
{
	size_t count = 0, next = 0;

	if (!map_size(cured))
		return 0;

	auto_free struct pool_trial *trials = xcalloc(map_size(cured), sizeof(*trials));

	map_foreach(name, cured)
		trials[count++] = warm_trial(minimizer, map_get(cured, name), seed);
	if (trials_for_bug(minimizer, trials, count, err) < 0)
		return -1;
	map_foreach(name, cured) {
		const struct fingerprint *seen = &trials[next++].seen;

		if (seen->state == MARK_PASSED && !has_same_error(&minimizer->target, seen))
			strv_add(working, name);
	}
	return 0;
}

/* Each cure keeps some code in the result, so a vague one counts only if there is no other. */
static bool is_vague(const char *cure)
{
	return cure_kind_of(cure) == CURE_NUMBER || cure_kind_of(cure) == CURE_VALUES;
}

int oracle_find_cures(struct minimizer *minimizer, struct error *err)
{
	const struct candidate *current = minimizer->search.current;
	auto_strv struct strv working = { 0 };
	auto_map struct map cured = { 0 };

	/* With --good there is a better witness, and with a race any change may seem a cure. */
	if (!has_good(minimizer) && !minimizer->is_racy && !current->is_careful) {
		const char *number = has_degenerate_operand(&minimizer->target) ? NULL : "";

		if (editor_cure(&cured, &minimizer->editor, current->program, number, err) < 0 ||
		    try_cures(&working, minimizer, &cured, minimizer->seed, err) < 0)
			return -1;
	}
	strv_foreach(cure, &working)
		if (!minimizer->cures.len || !is_vague(*cure))
			strv_add(&minimizer->cures, *cure);
	return editor_settle(&minimizer->editor, &minimizer->cures, err);
}

/* Returns 1 if each of the cures works on the program of that trial. */
static int is_cured_by(const struct strv *cures, struct minimizer *minimizer,
		       const struct pool_trial *shown, struct error *err)
{
	auto_map struct map offered = { 0 }, wanted = { 0 };
	auto_strv struct strv working = { 0 };

	/* A change to a number is never one of several cures. */
	if (editor_cure(&offered, &minimizer->editor, shown->text, cures->items[0], err) < 0)
		return -1;
	strv_foreach(cure, cures) {
		if (!map_has(&offered, *cure))
			return 0;
		map_set(&wanted, *cure, map_get(&offered, *cure));
	}
	if (try_cures(&working, minimizer, &wanted, shown->seed, err) < 0)
		return -1;
	return working.len == cures->len;
}

/* Returns 1 if a change to any number cures the candidate, which then has that as its own cure. */
static int find_number_cure(struct candidate *candidate, struct minimizer *minimizer, int64_t seed,
			    struct error *err)
{
	auto_map struct map offered = { 0 };
	auto_strv struct strv working = { 0 };

	if (editor_cure(&offered, &minimizer->editor, candidate->program, NULL, err) < 0 ||
	    try_cures(&working, minimizer, &offered, seed, err) < 0)
		return -1;
	strv_foreach(cure, &working) {
		if (cure_kind_of(*cure) == CURE_NUMBER) {
			set_owned(&candidate->number_cure, xstrdup(*cure));
			return 1;
		}
	}
	return 0;
}

void oracle_cures_of(struct strv *out, const struct minimizer *minimizer,
		     const struct candidate *candidate)
{
	if (candidate->number_cure)
		strv_add(out, candidate->number_cure);
	else
		strv_add_all(out, &minimizer->cures);
}

/* Returns 1 if what cures the current candidate also cures this one, which that trial ran. */
static int has_same_cures(struct candidate *candidate, struct minimizer *minimizer,
			  const struct pool_trial *shown, struct error *err)
{
	const struct candidate *current = minimizer->search.current;
	auto_strv struct strv cures = { 0 };

	oracle_cures_of(&cures, minimizer, current);
	set_owned(&candidate->number_cure, copy_or_null(current->number_cure));

	int result = is_cured_by(&cures, minimizer, shown, err);

	/* The number may have been a batch's size, say, which the count of rounds has replaced. */
	if (result == 0 && minimizer->pass->renumbers &&
	    cure_kind_of(cures.items[0]) == CURE_NUMBER)
		result = find_number_cure(candidate, minimizer, shown->seed, err);
	return result;
}

/* Returns 1 if the program of that trial ends cleanly on --good. */
static int is_clean_on_good(struct minimizer *minimizer, const struct pool_trial *shown,
			    struct error *err)
{
	/* Under one seed, a check that has lost its meaning may hold by luck. */
	size_t count = (size_t)MAX(minimizer->tries, 2);
	auto_free struct pool_trial *trials = xcalloc(count, sizeof(*trials));
	int64_t patience = warm_patience(minimizer->good_ms);

	for (size_t i = 0; i < count; i++)
		trials[i] = (struct pool_trial){ .text = shown->text,
						 .bug = shown->bug,
						 .mode = POOL_WARM,
						 .seed = nth_seed(minimizer, (int64_t)i),
						 .warm_ms = patience,
						 .cold_ms = patience };
	trials[0].seed = shown->seed;
	return pool_runs_cleanly(&minimizer->good, trials, count, err);
}

/* Returns 1 if the candidate of a finished trial has the same bug, by every test that there is. */
static int has_same_bug(struct candidate *candidate, struct pool_trial *trial,
			struct minimizer *minimizer, struct error *err)
{
	int result = 1;

	if (!has_same_cause(&minimizer->target, &trial->seen))
		result = shows_under_later_seed(trial, minimizer, err);
	if (result > 0 && minimizer->edits_python && minimizer->cures.len)
		result = has_same_cures(candidate, minimizer, trial, err);
	if (result > 0 && has_good(minimizer) && !minimizer->divergence)
		result = is_clean_on_good(minimizer, trial, err);
	return result;
}

/* Take a candidate that has passed warm, and confirm it if that is due. Returns 1 if it stands. */
static int take_candidate(struct minimizer *minimizer, struct candidate *candidate,
			  const struct pool_trial *shown, struct error *err)
{
	int64_t earlier_seed = minimizer->seed;

	minimizer->seed = shown->seed;
	if (minimizer->is_strict || confirmation_is_due(minimizer)) {
		int result = confirm_candidate(minimizer, candidate, err);

		if (result == 0 && !minimizer->is_strict)
			return error_set_code(err, ERROR_PASSING, "warm and cold trials disagreed");
		if (result <= 0) {
			minimizer->seed = earlier_seed;
			return result;
		}
	}
	candidate->seed = minimizer->seed;
	if (candidate->weight <= minimizer->lightest->weight)
		candidate_assign(&minimizer->lightest, candidate);
	minimizer->usual_ms = shown->seen.duration_ms;
	/* The sooner a candidate comes to the hang, the less time the next ones need. */
	if (bug_is_hang(minimizer) && minimizer->edits_python && !minimizer->is_strict) {
		int64_t enough_ms = MAX(shown->seen.arrival_ms, 0) * 4 + SHORTEST_HANG_MS;

		minimizer->hang_ms = MIN(minimizer->hang_ms, enough_ms);
	}
	return 1;
}

/* Move the trial's text into the companion file of `bug`, and have it run the script there. */
static void put_in_companion(struct pool_trial *trial, struct bug_case *bug,
			     const struct minimizer *minimizer)
{
	*bug = minimizer->bug;
	bug->changed_files = (struct map){ 0 };
	map_set_all(&bug->changed_files, &minimizer->bug.changed_files);
	map_set(&bug->changed_files, minimizer->companion, trial->text);
	trial->bug = bug;
	trial->text = str_text(&minimizer->bug.text);
}

static int find_first(size_t *first, struct minimizer *minimizer,
		      const struct candidates *candidates, struct pool_trial *trials,
		      struct error *err)
{
	if (trials_for_bug(minimizer, trials, candidates->count, err) < 0)
		return -1;
	for (*first = 0; *first < candidates->count; ++*first) {
		int result =
			has_same_bug(candidates->items[*first], &trials[*first], minimizer, err);

		/* A companion's trials are all cold, so there is nothing more to confirm. */
		if (result > 0 && !minimizer->companion)
			result = take_candidate(minimizer, candidates->items[*first],
						&trials[*first], err);
		if (result != 0)
			return MIN(result, 0);
	}
	return 0;
}

int oracle_test(size_t *first, void *context, const struct candidates *candidates,
		struct error *err)
{
	struct minimizer *minimizer = context;
	auto_free struct pool_trial *trials = xcalloc(candidates->count, sizeof(*trials));
	auto_free struct bug_case *cases = xcalloc(candidates->count, sizeof(*cases));

	for (size_t i = 0; i < candidates->count; i++) {
		trials[i] = warm_trial(minimizer, candidates->items[i]->program, minimizer->seed);
		if (minimizer->companion)
			put_in_companion(&trials[i], &cases[i], minimizer);
	}

	int result = find_first(first, minimizer, candidates, trials, err);

	for (size_t i = 0; i < candidates->count; i++)
		map_clear(&cases[i].changed_files);
	minimizer_report(minimizer);
	return result;
}

int oracle_measure(struct minimizer *minimizer, struct error *err)
{
	struct pool_trial trials[MEASURED_SEEDS];
	size_t count = bug_is_hang(minimizer) ? MEASURED_SEEDS / 3 : MEASURED_SEEDS, misses = 0;

	for (size_t i = 0; i < count; i++)
		trials[i] = warm_trial(minimizer, minimizer->search.current->program,
				       nth_seed(minimizer, 1 + (int64_t)i));
	if (trials_for_bug(minimizer, trials, count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		misses += !has_same_error(&minimizer->target, &trials[i].seen);
	if (!misses)
		return 0;

	/* The current seed is one more that shows the bug. */
	double miss_rate = (double)misses / (double)(count + 1);

	minimizer->tries = (int64_t)MIN(MOST_TRIES, 1 + ceil(log(MISS_RATE) / log(miss_rate)));
	return 1;
}
