/* Times a candidate and the reference in turns, until the noise cannot explain the result. */
#include "survey/contest.h"

/* A pair with a run that fails is dropped. After this many, the candidate is given up. */
#define MOST_FAILED_PAIRS 3

struct race {
	const struct contest *contest;
	struct cell_request reference, candidate;
	struct timed_pair pairs[MOST_PAIRS];
	size_t count;
	int failed_pairs;
	struct cell failed; /* the latest run that was not clean */
	int64_t trials;
};

/* Returns whether the run was clean, and so has a time. */
static bool time_once(struct work_time *out, struct race *race, const struct cell_request *request)
{
	auto_cell struct cell cell = { 0 };

	runner_run(&cell, race->contest->runner, request, 1);
	race->trials += cell.trials;
	if (cell.verdict == VERDICT_NOT_REPRODUCED && cell.work) {
		*out = *cell.work;
		return true;
	}
	cell_clear(&race->failed);
	race->failed = cell_take(&cell);
	return false;
}

/* Each goes first in every second pair, so that a drift in the load favours neither. */
static void run_pair(struct race *race)
{
	struct timed_pair *pair = &race->pairs[race->count];
	bool is_clean;

	if (race->count % 2)
		is_clean = time_once(&pair->candidate, race, &race->candidate) &&
			   time_once(&pair->reference, race, &race->reference);
	else
		is_clean = time_once(&pair->reference, race, &race->reference) &&
			   time_once(&pair->candidate, race, &race->candidate);
	race->count += is_clean;
	race->failed_pairs += !is_clean;
}

static bool must_give_up(const struct race *race)
{
	return race->failed_pairs == MOST_FAILED_PAIRS || runner_was_stopped(race->contest->runner);
}

static enum slowdown run_race(struct timing *out, struct race *race)
{
	enum slowdown result = SLOWDOWN_NOISY;

	while ((result == SLOWDOWN_NOISY || result == SLOWDOWN_CROWDED) &&
	       race->count < MOST_PAIRS && !must_give_up(race)) {
		run_pair(race);
		if (race->count >= FEWEST_PAIRS)
			result = slowdown_judge(out, race->pairs, race->count,
						race->candidate.bug->expect.slower,
						race->contest->confidence);
	}
	return result;
}

/* Takes the text. `next` may be NULL. */
static void make_inconclusive(struct cell *cell, enum cause cause, char *owned_text,
			      const char *next)
{
	cell->verdict = VERDICT_INCONCLUSIVE;
	cell->cause = xcalloc(1, sizeof(*cell->cause));
	*cell->cause = (struct recorded_cause){ .id = cause, .text = owned_text };
	set_owned(&cell->next, copy_or_null(next));
}

static void explain_giving_up(struct cell *cell, const struct cell *failed)
{
	make_inconclusive(cell, failed->cause ? failed->cause->id : CAUSE_AMBIGUOUS,
			  xformat(_("it could not be timed, as runs in %s failed: %s"),
				  failed->environment.name, cell_line(failed)),
			  failed->cause ? failed->next
					: _("make the script end cleanly each time"));
}

static void explain_doubt(struct cell *cell, enum slowdown result)
{
	const struct timing *timing = cell->timing;

	if (result == SLOWDOWN_TOO_SHORT)
		make_inconclusive(
			cell, CAUSE_AMBIGUOUS,
			xformat(_("the script works for %.0f ms, without its imports, which is too short to time"),
				timing->ms),
			_("repeat the work in a loop, for about a second"));
	else if (result == SLOWDOWN_CROWDED)
		make_inconclusive(
			cell, CAUSE_AMBIGUOUS,
			xstrdup(_(
				"cannot tell: its threads waited for CPUs, which may hide a loss of parallelism")),
			_("run it on a machine with CPUs to spare"));
	else
		make_inconclusive(
			cell, CAUSE_AMBIGUOUS,
			xformat(_("cannot tell: after %lld pairs of runs, it takes from %.2f to %.2f times as long"),
				(long long)timing->pairs, timing->low, timing->high),
			_("ask for a ratio well below the slowdown, or use a quieter machine"));
}

/* Evidence is never translated. */
static void add_evidence(struct cell *cell, const char *reference)
{
	const struct timing *timing = cell->timing;

	cell->verdict = VERDICT_REPRODUCED;
	cell->reproduced = 1;
	if (cell->seed != NO_SEED)
		*APPEND(cell->failing_seeds, cell->failing_seed_count) = cell->seed;
	strv_add_format(&cell->evidence,
			"%.2f times as long as %s (%.2f to %.2f): %.0f ms against %.0f ms",
			timing->ratio, reference, timing->low, timing->high, timing->ms,
			timing->reference_ms);
	set_owned(&cell->next, NULL);
}

void judge_slower(struct cell *cell, const struct contest *contest)
{
	/* The first run of each has been reviewed, and has warmed the disk's cache. */
	struct trial_settings reference = *contest->reference.settings;
	struct trial_settings candidate = *contest->candidate.settings;
	struct race race = { .contest = contest,
			     .reference = contest->reference,
			     .candidate = contest->candidate };
	struct timing timing = { 0 };

	reference.unreviewed = candidate.unreviewed = true;
	race.reference.settings = &reference;
	race.candidate.settings = &candidate;

	enum slowdown result = run_race(&timing, &race);

	cell->trials += race.trials;
	if (must_give_up(&race)) {
		explain_giving_up(cell, &race.failed);
		cell_clear(&race.failed);
		return;
	}
	if (race.failed_pairs)
		strv_add_format(&cell->notes, _("a run in %s failed, and was not timed: %s"),
				race.failed.environment.name, cell_line(&race.failed));
	cell_clear(&race.failed);
	cell->timing = xcalloc(1, sizeof(*cell->timing));
	*cell->timing = timing;
	if (result == SLOWDOWN_FOUND)
		add_evidence(cell, contest->reference.environment->label);
	else if (result != SLOWDOWN_ABSENT)
		explain_doubt(cell, result);
}
