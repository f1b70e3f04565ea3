/* Whether a candidate still has the same bug. These runs only steer. */
#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "reduce/internal.h"

/* An edit can make a loop endless, so a candidate gets only this much more than the last one took.
 */
#define PATIENCE(usual_ms) ((usual_ms)*3 + 3 * SECONDS)
#define MEASURED_SEEDS 12
#define MOST_TRIES 10
/* The chance that we accept of passing over a candidate with a flaky bug. */
#define MISS_RATE 0.1

int64_t minimizer_trials(const struct minimizer *m)
{
	return m->earlier_trials + m->runners.trials + m->good.trials;
}

void minimizer_report(const struct minimizer *m)
{
	m->spec->on_progress(m->spec->context, m->doing,
			     json_get_integer(m->search.current, "tokens"), minimizer_trials(m),
			     now_ms() - m->began);
}

bool budget_is_spent(const struct minimizer *m)
{
	return m->spec->budget_ms && now_ms() - m->began >= m->spec->budget_ms;
}

bool bug_is_hang(const struct minimizer *m)
{
	return m->original.kind == FAILURE_TIMEOUT;
}

struct run warm_run_of(const struct minimizer *m, const char *text, int64_t seed)
{
	if (bug_is_hang(m))
		return (struct run){ text, .seed = seed, .repeat = m->is_strict,
				     .warm_ms = m->hang_ms, .cold_ms = m->hang_ms };
	return (struct run){ text, .seed = seed, .warm_ms = PATIENCE(m->usual_ms),
			     .cold_ms = PATIENCE(MAX(m->usual_ms, m->original.duration_ms)) };
}

static int64_t nth_seed(const struct minimizer *m, int64_t n)
{
	return (m->seed + n) % ((int64_t)UINT32_MAX + 1);
}

/* Under the seeds after the current one. On a yes, `run` is the one that showed it. */
static int shows_later(struct run *run, struct minimizer *m, struct error *err)
{
	auto_free struct run *runs = xcalloc(m->runners.count, sizeof(*runs));

	for (int64_t from = 1; from < m->tries; from += (int64_t)m->runners.count) {
		size_t count = MIN(m->runners.count, (size_t)(m->tries - from));

		for (size_t i = 0; i < count; i++) {
			runs[i] = *run;
			runs[i].seed = nth_seed(m, from + (int64_t)i);
		}
		if (runners_run(&m->runners, runs, count, err) < 0)
			return -1;
		for (size_t i = 0; i < count; i++) {
			if (has_same_cause(&m->target, &runs[i].seen)) {
				*run = runs[i];
				return 1;
			}
		}
	}
	return 0;
}

static bool is_cured(const struct minimizer *m, const struct fingerprint *seen)
{
	return seen->state == MARK_PASSED && !has_same_error(&m->target, seen);
}

/* Each cure keeps some code in the result, so the vague ones count only if there is no other. */
static bool is_last_resort(const char *cure)
{
	return isdigit((unsigned char)*cure) || streq(cure, "values");
}

/* Adds those of the cures that cure the program; of all there are, if `among` is NULL. */
static int try_cures(struct strv *out, struct minimizer *m, const struct run *shown,
		     const struct strv *among, struct error *err)
{
	auto_json json_t *variants = NULL;
	auto_free struct run *runs = NULL;
	auto_strv struct strv names = { 0 };
	size_t count = 0;
	const char *name;
	json_t *text;

	if (python_ask(&variants, &m->editor,
		       json_pack("{ss ss sb}", "ask", "cure", "program", shown->text, "degenerate",
				 has_degenerate_operand(&m->target)),
		       err) < 0)
		return -1;
	json_object_foreach(json_object_get(variants, "cured"), name, text) {
		if (!among || strv_has(among, name)) {
			strv_add(&names, name);
			*APPEND(runs, count) = warm_run_of(m, json_string_value(text), shown->seed);
		}
	}
	if (among && count < among->len)
		return 0;
	if (runners_run(&m->runners, runs, count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (is_cured(m, &runs[i].seen) &&
		    (among || !out->len || !is_last_resort(names.items[i])))
			strv_add(out, names.items[i]);
	return 0;
}

int oracle_find_cures(struct minimizer *m, struct error *err)
{
	const struct run shown =
		warm_run_of(m, json_get_text(m->search.current, "program"), m->seed);
	auto_json json_t *answer = NULL;

	/* With --good there is a better witness, and with a race any change may seem a cure. */
	if (!m->spec->good && !m->racy &&
	    !json_is_true(json_object_get(m->search.current, "careful")) &&
	    try_cures(&m->cures, m, &shown, NULL, err) < 0)
		return -1;
	return python_ask(&answer, &m->editor,
			  json_pack("{ss so}", "ask", "settle", "cures", json_texts(&m->cures)),
			  err);
}

static int is_clean_on_good(struct minimizer *m, const struct run *shown, struct error *err)
{
	/* Under one seed, a check that has lost its meaning may hold by luck. */
	size_t count = (size_t)MAX(m->tries, 2);
	auto_free struct run *runs = xcalloc(count, sizeof(*runs));

	for (size_t i = 0; i < count; i++)
		runs[i] = (struct run){
			shown->text, shown->like, .seed = i ? nth_seed(m, (int64_t)i) : shown->seed,
			.warm_ms = PATIENCE(json_get_integer(m->good_cell, "duration_ms")),
			.cold_ms = PATIENCE(json_get_integer(m->good_cell, "duration_ms"))
		};
	if (runners_run(&m->good, runs, count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (runs[i].seen.verdict != VERDICT_NOT_REPRODUCED)
			return 0;
	return 1;
}

static int passes(struct run *run, struct minimizer *m, struct error *err)
{
	auto_strv struct strv cured = { 0 };
	int result = has_same_cause(&m->target, &run->seen) ? 1 : shows_later(run, m, err);

	if (result > 0 && m->is_python && m->cures.len)
		result = try_cures(&cured, m, run, &m->cures, err) < 0 ? -1
								       : cured.len == m->cures.len;
	return result > 0 && m->spec->good ? is_clean_on_good(m, run, err) : result;
}

/* Returns 1 if it stands. A failed confirmation of a step that was not checked undoes those before
 * it. */
static int take(struct minimizer *m, json_t *candidate, const struct run *run, struct error *err)
{
	int64_t seed = m->seed;

	m->seed = run->seed;
	if (m->is_strict || confirmation_is_due(m)) {
		int result = confirm(m, candidate, err);

		if (result == 0 && !m->is_strict)
			return error_set_code(err, ERROR_PASSING, "warm and cold trials disagreed");
		if (result <= 0) {
			m->seed = seed;
			return result;
		}
	}
	json_object_set_new(candidate, "seed", json_integer(m->seed));
	if (json_get_integer(candidate, "weight") <= json_get_integer(m->lightest, "weight"))
		json_assign(&m->lightest, candidate);
	m->usual_ms = run->seen.duration_ms;
	if (bug_is_hang(m) && m->is_python && !m->is_strict)
		m->hang_ms = MIN(m->hang_ms, MAX(run->seen.arrival_ms, 0) * 4 + SHORTEST_HANG_MS);
	return 1;
}

/* A case in which the other file has the candidate's text. */
static void aim_at_companion(struct run *run, struct bug_case *like, const struct minimizer *m)
{
	*like = m->bug;
	like->overlay = must(json_copy(m->bug.overlay));
	json_object_set_new(like->overlay, m->companion, json_string(run->text));
	run->like = like;
	run->text = str_text(&m->bug.text);
}

int oracle_test(size_t *first, void *minimizer, const json_t *candidates, struct error *err)
{
	struct minimizer *m = minimizer;
	size_t count = json_array_size(candidates);
	auto_free struct run *runs = xcalloc(count, sizeof(*runs));
	auto_free struct bug_case *cases = xcalloc(count, sizeof(*cases));

	for (size_t i = 0; i < count; i++) {
		runs[i] = warm_run_of(m, json_get_text(json_array_get(candidates, i), "program"),
				      m->seed);
		if (m->companion)
			aim_at_companion(&runs[i], &cases[i], m);
	}

	int result = runners_run(&m->runners, runs, count, err);
	for (*first = 0; result == 0 && *first < count; *first += result == 0) {
		result = passes(&runs[*first], m, err);
		if (result > 0 && !m->companion)
			result = take(m, json_array_get(candidates, *first), &runs[*first], err);
	}
	for (size_t i = 0; i < count; i++)
		json_decref(cases[i].overlay);
	minimizer_report(m);
	return MIN(result, 0);
}

int oracle_measure(struct minimizer *m, struct error *err)
{
	struct run runs[MEASURED_SEEDS];
	size_t count = bug_is_hang(m) ? MEASURED_SEEDS / 3 : MEASURED_SEEDS, misses = 0;

	for (size_t i = 0; i < count; i++)
		runs[i] = warm_run_of(m, json_get_text(m->search.current, "program"),
				      nth_seed(m, 1 + (int64_t)i));
	if (runners_run(&m->runners, runs, count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		misses += !has_same_error(&m->target, &runs[i].seen);
	if (misses)
		m->tries = (int64_t)MIN(
			MOST_TRIES,
			1 + ceil(log(MISS_RATE) / log((double)misses / (double)(count + 1))));
	return misses > 0;
}
