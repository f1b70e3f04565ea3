#include "reduce/confirm.h"

#include <sys/param.h>

#include "reduce/pairs.h"

/* Of the time, no more than one part in this many goes on confirming steps on the way. */
#define CONFIRMING_SHARE 5
/* A race gets this many cold trials for each try, and counts as having at least as many tries. */
#define RACY_TRIALS 3

/* A cold trial's deadline: a candidate may deadlock where the original did not. */
static int64_t cold_patience(int64_t original_ms)
{
	return original_ms * 5 + 10 * SECONDS;
}

static struct pool_trial cold_trial(const struct minimizer *minimizer, const char *text,
				    const struct bug_case *bug)
{
	struct pool_trial trial = {
		.text = text, .bug = bug, .mode = POOL_COLD, .seed = minimizer->seed
	};

	if (!bug_is_hang(minimizer))
		trial.cold_ms = cold_patience(minimizer->original.duration_ms);
	return trial;
}

/*
 * Repeat a trial until it shows the bug: `chances` times at most, or more often for a race. Returns
 * how many trials that took, or 0 if none showed the bug.
 */
static int64_t repeat_until_shown(struct minimizer *minimizer, struct pool_trial *trial,
				  int64_t chances, struct error *err)
{
	if (minimizer->is_racy)
		chances = RACY_TRIALS * MAX(minimizer->tries, RACY_TRIALS);
	for (int64_t made = 1; made <= chances; made++) {
		if (pool_run(&minimizer->bad, trial, 1, err) < 0)
			return -1;
		if (has_same_error(&minimizer->original, &trial->seen))
			return made;
	}
	return 0;
}

/* Returns 1 if the cold trial shows the bug, and the same one is clean on --good. */
static int holds_cold(struct confirmation *out, struct minimizer *minimizer,
		      struct pool_trial trial, int64_t chances, struct error *err)
{
	if (minimizer->divergence)
		return pair_holds_cold(out, minimizer, &trial, err);
	trial.cell = &out->bad;

	int64_t needed = repeat_until_shown(minimizer, &trial, chances, err);

	if (needed <= 0)
		return (int)needed;
	minimizer->is_racy |= needed > 1;
	if (!has_good(minimizer))
		return 1;
	trial.cell = &out->good;
	trial.cold_ms = cold_patience(minimizer->good_ms);
	return pool_runs_cleanly(&minimizer->good, &trial, 1, err);
}

/* Take the cells as those of the result. */
static void keep_cells(struct minimizer *minimizer, struct confirmation *cells)
{
	confirmation_clear(&minimizer->best_cells);
	minimizer->best_cells = *cells;
	minimizer->has_best_cells = true;
	minimizer->good_ms = cells->good.duration_ms;
	*cells = (struct confirmation){ 0 };
}

int confirm_candidate(struct minimizer *minimizer, struct candidate *candidate, struct error *err)
{
	const struct minimizer_spec *spec = minimizer->spec;
	CLEANUP(confirmation_clear) struct confirmation cells = { 0 };
	/* A race may show itself only now, so there is a second chance. */
	int64_t chances = minimizer->is_strict || bug_is_hang(minimizer) ? 1 : 2;
	int64_t began = now_ms();
	int result =
		holds_cold(&cells, minimizer,
			   cold_trial(minimizer, candidate->text, &minimizer->bug), chances, err);

	minimizer->confirmed_at = now_ms();
	minimizer->confirming_ms = minimizer->confirmed_at - began;
	if (result <= 0)
		return result;
	candidate->seed = minimizer->seed;
	candidate_assign(&minimizer->fallback, candidate);
	if (candidate->weight > minimizer->best->weight)
		return 1;
	candidate_assign(&minimizer->best, candidate);
	keep_cells(minimizer, &cells);
	if (spec->on_result)
		spec->on_result(spec->context, candidate->text);
	return 1;
}

int confirm_result_in(struct minimizer *minimizer, const struct bug_case *bug, struct error *err)
{
	CLEANUP(confirmation_clear) struct confirmation cells = { 0 };
	int result = holds_cold(&cells, minimizer,
				cold_trial(minimizer, minimizer->best->text, bug), 1, err);

	if (result > 0)
		keep_cells(minimizer, &cells);
	return result;
}

int confirm_result_plainly(struct minimizer *minimizer, struct error *err)
{
	struct pool_trial trial = cold_trial(minimizer, minimizer->best->text, &minimizer->bug);

	trial.mode = POOL_PLAIN;

	int64_t needed = repeat_until_shown(minimizer, &trial, 1, err);

	return needed < 0 ? -1 : needed > 0;
}

bool confirmation_is_due(const struct minimizer *minimizer)
{
	return now_ms() - minimizer->confirmed_at >=
	       (CONFIRMING_SHARE - 1) * minimizer->confirming_ms;
}
