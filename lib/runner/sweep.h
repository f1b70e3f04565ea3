/*
 * One cell over its seeds: warm trials where they can be trusted, and each outcome confirmed cold.
 */
#pragma once

#include "record/cell.h"
#include "runner/fetch.h"
#include "runner/request.h"

/* One distinct way in which the seeds ended. */
struct outcome {
	char *key;  /* outcomes with the same key need no second confirmation */
	char *line; /* its failure or obstacle; "" if it has neither */
	enum verdict verdict;
	int64_t seed;	   /* that showed it cold */
	struct cell *cell; /* of that cold run; only for the first outcome of each verdict */
};

/* How one seed ended. */
struct seed_result {
	size_t outcome; /* an index */
	bool ran, warm;
};

/* A zeroed sweep has tried no seed. */
struct sweep {
	/* The runner sets these before each sweep_run(). The plan's own seed is not used. */
	const struct trial_plan *plan;
	struct seeds seeds;
	bool cold_only;
	int64_t time_limit_ms;
	_Atomic bool *nan_was_traced;	/* the runner's; NULL if this cell is not to trace one */
	void (*on_seed)(void *context); /* between two seeds; may be NULL */
	void *context;

	/* Another thread may watch these. Each counts a seed once. */
	_Atomic int64_t done, reproduced;

	struct outcome *outcomes;
	size_t outcome_count;
	struct seed_result *results;
	size_t result_count;
	int64_t trials, longest_cold_ms;
	struct fingerprint shown; /* of the first cold run that had the bug */
	char *why_cold;		  /* why warm trials were given up, if they were */
	bool stopped, interrupted;
	struct error no_engine; /* has a message if it stopped because the engine is out of reach */
	char *why_not_started; /* the reason, if it stopped because a script could not be started */
	bool met_limit;	       /* of memory, processes or space, whatever the verdict */
	struct error unsaved;  /* has a message if some files of --save were not saved */
	struct holdings holdings;

	/* For the journal. */
	char *engine_address;
	struct hash key; /* of the latest request, which covers those before it */
	bool is_resumed; /* all its seeds were run by an earlier attempt */
};

/* Go on until `count` seeds are done or, if `until_reproduced`, one of them shows the bug. */
void sweep_run(struct sweep *sweep, int64_t count, bool until_reproduced);

/* sweep_results.c */
/* The seed with that index, or NO_SEED. */
int64_t sweep_seed(const struct sweep *sweep, size_t index);
/* Set the result of the seed with that index, which is a known seed or the next one. */
void sweep_set_result(struct sweep *sweep, size_t index, struct seed_result result);
/* The first outcome that has the verdict, or NULL. */
const struct outcome *sweep_first_with(const struct sweep *sweep, enum verdict verdict);
/* How many seeds ended without any failure. */
int64_t sweep_clean_runs(const struct sweep *sweep);
/* The verdict of the seeds together. A seed must have been tried. */
enum verdict sweep_verdict(const struct sweep *sweep);
/* All that was seen, as a cell. A seed must have been tried. */
void sweep_make_cell(struct cell *out, const struct sweep *sweep);
/* Free what the sweep holds, and leave it zeroed. */
void sweep_clear(struct sweep *sweep);
