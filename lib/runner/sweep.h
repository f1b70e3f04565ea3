/* One cell over its seeds: warm trials where they can be trusted, and each outcome confirmed cold.
 */
#pragma once

#include "record/old.h"
#include "verdict/fingerprint.h"

#define MOST_SEEDS 100000

/* `count` seeds from `first`; with NO_SEED, that many runs without one. */
struct seeds {
	int64_t first, count;
};

struct sweep {
	/* The caller's. The plan's own seed is not used. */
	const struct trial_plan *plan;
	struct seeds seeds;
	bool cold_only;
	/* Another thread may watch these. Each counts a seed once. */
	_Atomic int64_t done, reproduced;

	struct outcome *outcomes; /* each was seen cold */
	size_t outcome_count;
	struct seed_result *results;
	size_t result_count;
	int64_t trials, longest_cold_ms;
	struct fingerprint shown; /* of the first cold run that had the bug */
	char *why_cold;
	bool stopped, interrupted;
	struct error no_engine; /* has a message if it stopped because the engine is out of reach */
	bool met_limit;		/* of memory, processes or space, whatever the verdict */
};

/* Go on until `count` seeds are done or, if `until_reproduced`, one of them shows the bug. */
void sweep_run(struct sweep *sweep, int64_t count, bool until_reproduced);
/* All that was seen, as a cell of the record. Needs a seed to have been tried. */
json_t *sweep_cell(const struct sweep *sweep);
int64_t sweep_clean_runs(const struct sweep *sweep);
void sweep_clear(struct sweep *sweep);
/* The clean runs after which a bug that showed in `shown` of `runs` is not absent by luck. */
int64_t runs_to_rule_out(int64_t shown, int64_t runs);
