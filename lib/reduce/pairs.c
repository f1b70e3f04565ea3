#include "reduce/pairs.h"

#include <inttypes.h>
#include <sys/param.h>

#include "compare/as_cell.h"
#include "compare/steer.h"

/* One warm pair that is under way. */
struct pair {
	struct minimizer *minimizer;
	struct pool_trial trials[SIDE_COUNT];
};

static struct cell_request request_of(const struct minimize_side *side, const struct bug_case *bug)
{
	return (struct cell_request){ .bug = bug,
				      .environment = side->environment,
				      .settings = side->settings,
				      .vary = side->vary };
}

/* A side_runner. A reference that fails where the script's did not would be a misleading result. */
static int run_side(void *context, enum side side, const struct recording *recording,
		    struct error *err)
{
	struct pair *pair = context;
	struct minimizer *minimizer = pair->minimizer;
	struct pool_trial *trial = &pair->trials[side];

	trial->recording = recording;
	if (pool_run(side == SIDE_REFERENCE ? &minimizer->good : &minimizer->bad, trial, 1, err) <
	    0)
		return -1;
	return trial->seen.verdict == VERDICT_NOT_REPRODUCED ||
	       (trial->seen.verdict == VERDICT_REPRODUCED && minimizer->reference_fails);
}

/* The next deadlines rest on this. A compiler's cache may cut a trial short, but not a cold run. */
static int64_t usual_time(const struct pair *pair)
{
	int64_t longer = MAX(pair->trials[SIDE_REFERENCE].seen.duration_ms,
			     pair->trials[SIDE_OTHER].seen.duration_ms);

	return MAX(longer, pair->minimizer->plain_ms);
}

static int run_pair(struct minimizer *minimizer, struct pool_trial *trial, struct error *err)
{
	struct pair pair = { .minimizer = minimizer, .trials = { *trial, *trial } };
	auto_free char *identity =
		xformat("%" PRId64 " %" PRId64 " %s", trial->seed, trial->repeat, trial->text);
	const struct hash key = hash_text(identity);
	int diverges = map_get(&minimizer->differing, key.hex) != NULL;

	/* A trial with a case of its own has other files, of which the key knows nothing. */
	if (trial->bug || !map_has(&minimizer->differing, key.hex))
		diverges = compare_to_steer(minimizer->divergence, run_side, &pair, err);
	if (diverges < 0)
		return -1;
	if (!trial->bug)
		map_set(&minimizer->differing, key.hex, diverges ? "" : NULL);
	trial->seen = (struct fingerprint){
		.verdict = diverges ? VERDICT_REPRODUCED : VERDICT_NOT_REPRODUCED,
		.duration_ms = usual_time(&pair),
	};
	return 0;
}

int trials_for_bug(struct minimizer *minimizer, struct pool_trial *trials, size_t count,
		   struct error *err)
{
	if (!minimizer->divergence)
		return pool_run(&minimizer->bad, trials, count, err);
	for (size_t i = 0; i < count; i++)
		if (run_pair(minimizer, &trials[i], err) < 0)
			return -1;
	return 0;
}

void pair_compare(struct comparison *out, struct minimizer *minimizer, const struct bug_case *bug,
		  bool reproduces)
{
	struct compare_spec spec = { .sides = { request_of(&minimizer->spec->good, bug),
						request_of(&minimizer->spec->bad, bug) },
				     .reproduces = reproduces };
	struct trial_settings settings[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		settings[side] = *spec.sides[side].settings;
		settings[side].seed = minimizer->seed;
		spec.sides[side].settings = &settings[side];
	}
	compare_cells(out, minimizer->runner, &spec);
	minimizer->first_trials += comparison_trials(out);
}

int pair_holds_cold(struct confirmation *out, struct minimizer *minimizer,
		    const struct pool_trial *trial, struct error *err)
{
	struct bug_case bug = *trial->bug;
	auto_comparison struct comparison comparison = { 0 };

	bug.text = (struct str){ .data = (char *)trial->text, .len = strlen(trial->text) };
	pair_compare(&comparison, minimizer, &bug, false);
	if (runner_lost_engine(minimizer->runner)) {
		error_copy(err, runner_lost_engine(minimizer->runner));
		return -1;
	}
	if (runner_was_stopped(minimizer->runner))
		return error_set_code(err, ERROR_CANCELLED, "interrupted");
	cell_copy(&out->bad, &comparison.cells[SIDE_OTHER]);
	cell_copy(&out->good, &comparison.cells[SIDE_REFERENCE]);
	comparison_judge_cell(&out->bad, &comparison, minimizer->divergence);
	return out->bad.verdict == VERDICT_REPRODUCED;
}
