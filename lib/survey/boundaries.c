/* Runs the candidates that a bisection asks for. boundary_record.c makes a record of them. */
#include "survey/boundaries.h"

#include "record/restore.h"
#include "survey/candidates.h"

#define HUNTING_RUNS 5
#define STEADY_RUNS 5
/* Each of these takes the whole timeout. */
#define STEADY_HANGS 3

struct searcher {
	const struct boundary_search *search;
	struct runner *runner;
	struct candidate *candidates;
	size_t latest;	     /* the candidate that was tested last, or NO_CANDIDATE */
	bool *landmarks;     /* for each candidate */
	struct bug_case bug; /* borrows the search's, but may get `example` as its expectation */
	struct expectation example;
	struct bisection bisection;
};

/* Old releases lack different attributes, and all in the same way. */
static uint64_t kind_of_trouble(const struct cell *cell)
{
	const struct recorded_failure *failure = cell->failure;
	auto_free char *kind = xformat("%s %s %d", cause_name(cell_cause(cell)),
				       failure && failure->type ? failure->type : "",
				       failure ? failure->signal : 0);
	uint64_t number;

	memcpy(&number, hash_text(kind).hex, sizeof(number));
	return number;
}

/*
 * With no expectation any failure counts, but the one said to be bad shows what the bug looks like.
 */
static void follow_example(struct searcher *searcher, const struct cell *cell)
{
	const struct recorded_failure *failure = cell->failure;
	struct expectation *want = &searcher->example;
	auto_error struct error ignored = { 0 };

	if (failure->type) {
		expect_failure(want, failure, &cell->output, &cell->errors, &ignored);
		for (size_t i = 0; want->log_count && i < want->logs->count; i++)
			want->logs->items[i].is_of_same_script = true;
	} else if (failure->signal) {
		expect_same_crash(want, failure);
	} else {
		want->has_exit = want->exit_is_plain = true;
		want->exit = failure->exit < 0 ? 0 : (int)failure->exit;
	}
	searcher->bug.expect = *want;
}

/* Some other failure now and then does not unsay the clean runs, but it is not one of them. */
static bool is_mostly_clean(const struct sweep *sweep)
{
	return !sweep->reproduced && !sweep->stopped && 2 * sweep_clean_runs(sweep) > sweep->done;
}

/* Bring the candidate's seeds up to `seed_count`. */
static void run_seeds(struct searcher *searcher, struct candidate *candidate, int64_t seed_count,
		      bool until_failure)
{
	const struct cell_request request = { .bug = &searcher->bug,
					      .environment = &candidate->environment,
					      .settings = &candidate->settings,
					      .seeds = searcher->search->seeds,
					      .until_reproduced = until_failure,
					      .sweep = &candidate->sweep,
					      .seeds_for_now = seed_count };

	cell_clear(&candidate->cell);
	runner_run(&candidate->cell, searcher->runner, &request, 1);
	candidate->is_tested = true;
}

/* Each seed that failed in some other way is made up for by one more. */
static void run_candidate(struct searcher *searcher, struct candidate *candidate, int64_t runs,
			  bool until_failure)
{
	const struct sweep *sweep = &candidate->sweep;

	run_seeds(searcher, candidate, runs, until_failure);
	while (is_mostly_clean(sweep) && sweep_clean_runs(sweep) < runs &&
	       sweep->done < searcher->search->seeds.count)
		run_seeds(searcher, candidate, sweep->done + runs - sweep_clean_runs(sweep),
			  until_failure);
}

static struct tally tally_of(const struct candidate *candidate, int64_t most_runs)
{
	const struct cell *cell = &candidate->cell;
	struct tally tally = { .standing = SKIPPED,
			       .runs = cell->runs,
			       .failures = cell->reproduced,
			       .trouble = kind_of_trouble(cell) };

	if (cell->verdict == VERDICT_REPRODUCED)
		tally.standing = BAD;
	else if (cell->verdict == VERDICT_NOT_REPRODUCED || is_mostly_clean(&candidate->sweep))
		tally.standing = GOOD;
	if (tally.standing == GOOD && tally.runs < most_runs)
		tally.runs = sweep_clean_runs(&candidate->sweep);
	return tally;
}

/* Under --drop only one candidate is kept at a time. An image that they share goes at the end. */
static void release_latest(const struct searcher *searcher)
{
	const struct env_spec *all = searcher->search->environments->items;

	if (searcher->latest != NO_CANDIDATE)
		runner_release(
			searcher->runner, &searcher->candidates[searcher->latest].environment,
			searcher->search->keeps_images ||
				entry_with_image(all[0].entry) == entry_with_image(all[1].entry));
}

static bool test(struct tally *tally, void *context, size_t index, int64_t runs, bool until_failure)
{
	struct searcher *searcher = context;
	struct candidate *candidate = &searcher->candidates[index];

	if (index != searcher->latest)
		release_latest(searcher);
	searcher->latest = index;
	run_candidate(searcher, candidate, runs, until_failure);
	if (index == searcher->search->bad && candidate->sweep.reproduced &&
	    candidate->cell.failure && expectation_is_empty(&searcher->bug.expect))
		follow_example(searcher, &candidate->cell);
	*tally = tally_of(candidate, searcher->search->seeds.count);
	/* With no engine, every other candidate would say the same. */
	return !candidate->sweep.interrupted && !cell_had_no_engine(&candidate->cell);
}

/* Most bugs come in with the first release of a series. */
static bool starts_series(const struct env_list *environments, size_t index)
{
	if (!index)
		return false;

	auto_free char *series = series_of(environments->items[index].label);
	auto_free char *earlier = series_of(environments->items[index - 1].label);

	return !streq(series, earlier);
}

static int prepare_candidate(struct searcher *searcher, size_t index, struct error *err)
{
	const struct boundary_search *search = searcher->search;
	const struct env_spec *environment = &search->environments->items[index];
	struct candidate *candidate = &searcher->candidates[index];

	searcher->landmarks[index] = starts_series(search->environments, index);
	candidate->settings = *search->settings;
	settings_suit_image(&candidate->settings, search->gpus_given, environment->entry);
	return env_spec_for_case(&candidate->environment, environment, search->bug, err);
}

static void searcher_clear(struct searcher *searcher)
{
	for (size_t i = 0; i < searcher->bisection.count; i++) {
		struct candidate *candidate = &searcher->candidates[i];

		if (candidate->is_tested)
			runner_release(searcher->runner, &candidate->environment,
				       searcher->search->keeps_images);
		env_spec_clear(&candidate->environment);
		sweep_clear(&candidate->sweep);
		cell_clear(&candidate->cell);
	}
	free(searcher->candidates);
	free(searcher->landmarks);
	expectation_clear(&searcher->example);
	bisection_clear(&searcher->bisection);
}

int boundaries_find(struct record *out, struct runner *runner, const struct boundary_search *search,
		    struct error *err)
{
	size_t count = search->environments->count;
	CLEANUP(searcher_clear)
	struct searcher searcher = {
		.search = search,
		.runner = runner,
		.candidates = xcalloc(count, sizeof(struct candidate)),
		.latest = NO_CANDIDATE,
		.landmarks = xcalloc(count, sizeof(bool)),
		.bug = *search->bug,
	};

	searcher.bisection = (struct bisection){
		.count = count,
		.bad = search->bad,
		.good = search->good,
		.landmarks = searcher.landmarks,
		.most_runs = search->seeds.count,
		.hunting_runs = search->seeds_given ? search->seeds.count : HUNTING_RUNS,
		.steady_runs = search->bug->expect.hang ? STEADY_HANGS : STEADY_RUNS,
		.confidence = search->confidence,
		.test = test,
		.context = &searcher,
	};
	for (size_t i = 0; i < count; i++)
		if (prepare_candidate(&searcher, i, err) < 0)
			return -1;
	bisect(&searcher.bisection);
	record_bisection(out, search, searcher.candidates, &searcher.bisection);
	return 0;
}
