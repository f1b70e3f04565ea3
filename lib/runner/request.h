/* What a command asks of the runner: one cell. */
#pragma once

#include "base/map.h"
#include "env/spec.h"
#include "trial/trial.h"
#include "verdict/fingerprint.h"

#define MOST_SEEDS 100000

/* `count` seeds from `first`; with NO_SEED, that many runs without a seed. */
struct seeds {
	int64_t first, count;
};

/* The clean runs after which a bug that showed in `shown` of `runs` is not absent by luck. */
int64_t runs_to_rule_out(int64_t shown, int64_t runs);

struct sweep;

/* Everything is borrowed while the batch runs. Only the first three members must be set. */
struct cell_request {
	const struct bug_case *bug;
	const struct env_spec *environment;
	/* Used as they are, so call settings_suit_image() first. */
	const struct trial_settings *settings;
	/* The --vary setting that `settings` already has, for the cell to name. */
	const struct map *vary;

	/*
	 * A count of 0 is one cold run under the settings' own seed: no outcomes, and no journal.
	 */
	struct seeds seeds;
	bool until_reproduced; /* stop at the first seed that shows the bug */
	int64_t time_limit_ms; /* after that long no more seeds are started; 0 for no limit */
	/*
	 * To go on with the seeds in a later request, give a zeroed sweep (runner/sweep.h) and then
	 * the same one again. The cell covers all the seeds so far, of which this request brings
	 * the number up to `seeds_for_now`.
	 */
	struct sweep *sweep;
	int64_t seeds_for_now;

	/* What the watcher calls the cell; NULL for its environment's name. */
	const char *name;
	/* The cell is the command's whole answer, so the watcher gives it no line of its own. */
	bool is_unannounced;
	/*
	 * No later batch needs the environment, so --drop removes it as soon as its cells are done.
	 */
	bool is_last_use;
	/*
	 * The cell is neither taken from the journal nor put there, and its folder is not walked.
	 */
	bool always_runs;
	/* If it is the first such cell to show an expected NaN, find where that comes from. */
	bool traces_nan;
	/* For a temporary folder: a hash of its contents, which the journal uses for the folder. */
	const char *folder_digest;
	/* Do not try: the cell is inconclusive for this reason. */
	const struct error *refusal;

	/* Makes the run an instrumented one. Give it no `seeds`. */
	const struct recording *recording;

	/* Gets the script's output as it comes, if the batch has no other cell. */
	output_handler *on_output;
	/* Gets the fingerprint of the first cold run that had the bug. Such a cell always runs. */
	struct fingerprint *fingerprint;
	/* Gets the reason why some files of --save were not saved, if there is one. */
	struct error *unsaved;
};
