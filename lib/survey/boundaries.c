/* Runs the candidates that a bisection asks for. boundary_record.c makes a record of them. */
#include "survey/boundaries.h"

#include <sys/param.h>

#include "base/clock.h"
#include "record/restore.h"
#include "survey/candidates.h"

#define HUNTING_RUNS 5
#define STEADY_RUNS 5
/* A hang takes the whole timeout, and a leak a long run. */
#define STEADY_LONG_RUNS 3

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

/* A commit's files are read only once it is to be tested. */
static void complete_commit(const struct searcher *searcher, struct candidate *candidate)
{
	struct env_spec *environment = &candidate->environment;

	if (searcher->search->commits && !environment->recipe.project.source &&
	    commit_range_complete(environment, searcher->search->commits, &candidate->refusal) < 0)
		candidate->refusal.cause = CAUSE_INSTALL;
}

/* Bring the candidate's seeds up to `seed_count`. */
static void run_seeds(struct searcher *searcher, struct candidate *candidate, int64_t seed_count,
		      bool until_failure)
{
	complete_commit(searcher, candidate);

	const struct cell_request request = { .refusal = candidate->refusal.message
								 ? &candidate->refusal
								 : NULL,
					      .bug = &searcher->bug,
					      .environment = &candidate->environment,
					      .settings = &candidate->variant.settings,
					      .vary = &candidate->variant.vary,
					      .seeds = searcher->search->seeds,
					      .until_reproduced = until_failure,
					      .traces_nan = true,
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

static void overrule(struct tally *tally, const struct boundary_search *search,
		     const struct cell *cell, int64_t runs_wanted)
{
	enum verdict verdict = search->overrule(search->overrule_context, cell);

	if (verdict == cell->verdict)
		return;
	tally->standing = SKIPPED;
	if (verdict == VERDICT_REPRODUCED)
		tally->standing = BAD;
	else if (verdict == VERDICT_NOT_REPRODUCED)
		tally->standing = GOOD;
	/* The runner may see no point in more seeds for such a cell. */
	tally->runs = MAX(cell->runs, runs_wanted);
	tally->failures = tally->standing == BAD ? tally->runs : 0;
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

	if (!candidate->is_tested && searcher->search->deadline &&
	    now_ms() > searcher->search->deadline)
		return false;
	if (index != searcher->latest)
		release_latest(searcher);
	searcher->latest = index;
	run_candidate(searcher, candidate, runs, until_failure);
	if (index == searcher->search->bad && candidate->sweep.reproduced &&
	    candidate->cell.failure && expectation_is_empty(&searcher->bug.expect))
		follow_example(searcher, &candidate->cell);
	*tally = tally_of(candidate, searcher->search->seeds.count);
	if (searcher->search->overrule)
		overrule(tally, searcher->search, &candidate->cell, runs);
	/* With no engine, every other candidate would say the same. */
	return !candidate->sweep.interrupted && !cell_had_no_engine(&candidate->cell);
}

static struct cell_request one_quiet_run(const struct searcher *searcher, size_t index)
{
	struct candidate *candidate = &searcher->candidates[index];

	complete_commit(searcher, candidate);
	return (struct cell_request){ .refusal = candidate->refusal.message ? &candidate->refusal
									    : NULL,
				      .bug = &searcher->bug,
				      .environment = &candidate->environment,
				      .settings = &candidate->variant.settings,
				      .vary = &candidate->variant.vary,
				      .is_unannounced = true };
}

/* NULL until --bad has been tested. */
static const struct cell *bad_cell(const struct searcher *searcher)
{
	size_t bad = searcher->search->bad;

	if (bad == NO_CANDIDATE || !searcher->candidates[bad].is_tested)
		return NULL;
	return &searcher->candidates[bad].cell;
}

/* Run a candidate once, and if that is clean have it judged beside the good one. */
static void hold_contest(struct searcher *searcher, size_t index)
{
	const struct boundary_search *search = searcher->search;
	struct candidate *candidate = &searcher->candidates[index];
	const struct contest contest = { .runner = searcher->runner,
					 .reference = one_quiet_run(searcher, search->good),
					 .candidate = one_quiet_run(searcher, index),
					 .confidence = search->confidence,
					 .bad = bad_cell(searcher) };

	if (candidate->is_tested)
		return;
	candidate->is_tested = true;
	runner_run(&candidate->cell, searcher->runner, &contest.candidate, 1);
	if (index != search->good && candidate->cell.verdict == VERDICT_NOT_REPRODUCED)
		search->judge(&candidate->cell, &contest);
	runner_announce(searcher->runner, &candidate->cell);
}

/* The judge repeats its own runs, so each candidate is tested once. */
static bool test_beside_good(struct tally *tally, void *context, size_t index, int64_t runs,
			     bool until_failure)
{
	struct searcher *searcher = context;
	size_t good = searcher->search->good;

	(void)runs;
	(void)until_failure;
	hold_contest(searcher, good);
	if (searcher->candidates[good].cell.verdict != VERDICT_NOT_REPRODUCED)
		return false;
	/* The good one is needed to the end. */
	if (index != good && index != searcher->latest) {
		release_latest(searcher);
		searcher->latest = index;
	}
	hold_contest(searcher, index);
	*tally = tally_of(&searcher->candidates[index], 1);
	return !runner_was_stopped(searcher->runner);
}

/* Judge a candidate beside its own first variant. A failure in only one of them is a difference. */
static void hold_own_contest(struct searcher *searcher, size_t index)
{
	struct candidate *candidate = &searcher->candidates[index];
	struct contest contest = { .runner = searcher->runner,
				   .reference = one_quiet_run(searcher, index),
				   .candidate = one_quiet_run(searcher, index),
				   .confidence = searcher->search->confidence,
				   .bad = bad_cell(searcher) };

	contest.reference.settings = &candidate->reference.settings;
	contest.reference.vary = &candidate->reference.vary;
	candidate->is_tested = true;
	runner_run(&candidate->cell, searcher->runner, &contest.candidate, 1);
	if (candidate->cell.verdict != VERDICT_INCONCLUSIVE)
		searcher->search->judge(&candidate->cell, &contest);
	runner_announce(searcher->runner, &candidate->cell);
}

static bool test_beside_itself(struct tally *tally, void *context, size_t index, int64_t runs,
			       bool until_failure)
{
	struct searcher *searcher = context;
	const struct candidate *candidate = &searcher->candidates[index];

	(void)runs;
	(void)until_failure;
	if (index != searcher->latest)
		release_latest(searcher);
	searcher->latest = index;
	if (!candidate->is_tested)
		hold_own_contest(searcher, index);
	*tally = tally_of(candidate, 1);
	return !runner_was_stopped(searcher->runner);
}

bool is_judged_beside_good(const struct boundary_search *search)
{
	return search->judge && (!search->axes || axes_variants(search->axes) == 1);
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
	const struct axes none = { 0 }, *axes = search->axes ? search->axes : &none;

	searcher->landmarks[index] = starts_series(search->environments, index);
	variant_init(&candidate->reference, axes, 0, search->settings, search->gpus_given,
		     environment->entry);
	variant_init(&candidate->variant, axes, axes_variants(axes) - 1, search->settings,
		     search->gpus_given, environment->entry);
	if (search->commits) {
		env_spec_copy(&candidate->environment, environment);
		return 0;
	}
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
		variant_clear(&candidate->variant);
		variant_clear(&candidate->reference);
		error_clear(&candidate->refusal);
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
	bool runs_are_long = search->bug->expect.hang || search->bug->expect.leak;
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
		.parents = search->commits ? search->commits->parents : NULL,
		.most_runs = search->seeds.count,
		.hunting_runs = search->seeds_given ? search->seeds.count : HUNTING_RUNS,
		.steady_runs = runs_are_long ? STEADY_LONG_RUNS : STEADY_RUNS,
		.confidence = search->confidence,
		.test = test,
		.context = &searcher,
	};
	if (is_judged_beside_good(search))
		searcher.bisection.test = test_beside_good;
	else if (search->judge)
		searcher.bisection.test = test_beside_itself;
	for (size_t i = 0; i < count; i++)
		if (prepare_candidate(&searcher, i, err) < 0)
			return -1;
	bisect(&searcher.bisection);
	record_bisection(out, search, searcher.candidates, &searcher.bisection);
	return 0;
}
