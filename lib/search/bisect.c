/*
 * One bad candidate is hunted for: at the ends, at landmarks, then widest gap first. Then each gap
 * that may hide an edge of the bug is halved. Only a clean run can be luck, and one that misled the
 * search ends up beside a boundary, so the good candidates there are run until luck is unlikely.
 */
#include "search/bisect.h"

#include <math.h>
#include <sys/param.h>

#include "search/ancestry.h"

/* To measure how often a flaky bug shows. */
#define FLAKY_RUNS 30
/* Between a good and a bad one, after so many skips the rest of their kind are left untested. */
#define MOST_SKIPS 8
/* While all are bad, a good stretch is sought down to this fraction of the list. */
#define EXPLORED_PARTS 4

/* A stretch of untested candidates, with what is known on each side. */
struct gap {
	size_t first, len;
	const struct tally *left, *right; /* its neighbours; NULL at an end */
	enum standing before, after;	  /* of the nearest good or bad ones; else UNTESTED */
	size_t skips;			  /* between those */
};

static bool is_decided(const struct tally *tally)
{
	return tally->standing == GOOD || tally->standing == BAD;
}

/*
 * Going from `from` by `step`, the standing of the first good or bad candidate. Counts the skips.
 */
static enum standing nearest_decided(const struct bisection *search, size_t from, size_t step,
				     size_t *skips)
{
	for (size_t i = from; i < search->count; i += step) {
		if (is_decided(&search->tallies[i]))
			return search->tallies[i].standing;
		*skips += search->tallies[i].standing == SKIPPED;
	}
	return UNTESTED;
}

static struct gap gap_at(const struct bisection *search, size_t first)
{
	struct gap gap = { .first = first, .left = first ? &search->tallies[first - 1] : NULL };

	while (first + gap.len < search->count &&
	       search->tallies[first + gap.len].standing == UNTESTED)
		gap.len++;
	gap.right = first + gap.len < search->count ? &search->tallies[first + gap.len] : NULL;
	gap.before = nearest_decided(search, first - 1, (size_t)-1, &gap.skips);
	gap.after = nearest_decided(search, first + gap.len, 1, &gap.skips);
	return gap;
}

static bool is_amid_like_skips(const struct gap *gap)
{
	return gap->left && gap->right && gap->left->standing == SKIPPED &&
	       gap->right->standing == SKIPPED && gap->left->trouble == gap->right->trouble;
}

static size_t count_standing(const struct bisection *search, enum standing standing)
{
	size_t count = 0;

	for (size_t i = 0; i < search->count; i++)
		count += search->tallies[i].standing == standing;
	return count;
}

/* While hunting, the landmark nearest to the gap's middle; else NO_CANDIDATE. */
static size_t find_landmark(const struct bisection *search, const struct gap *gap)
{
	if (!search->landmarks || count_standing(search, BAD))
		return NO_CANDIDATE;
	for (size_t i = 0; i < gap->len; i++) {
		size_t middle = gap->first + gap->len / 2;
		/* Outwards from the middle, on each side in turn. */
		size_t candidate = i % 2 ? middle - (i + 1) / 2 : middle + i / 2;

		if (search->landmarks[candidate])
			return candidate;
	}
	return NO_CANDIDATE;
}

/* How much a gap is worth testing: the highest goes first, and 0 never. */
static size_t worth(const struct bisection *search, const struct gap *gap)
{
	bool at_edge = (gap->before == BAD) != (gap->after == BAD);
	bool closed = gap->before != UNTESTED && gap->after != UNTESTED;

	/*
	 * Away from the bug's edges, only a wide gap among bad candidates may hide a good stretch.
	 */
	if (count_standing(search, BAD) && !at_edge) {
		if (count_standing(search, GOOD) || gap->len <= search->count / EXPLORED_PARTS)
			return 0;
		return gap->len;
	}
	if (is_amid_like_skips(gap)) {
		if (at_edge && (!closed || gap->skips >= MOST_SKIPS))
			return 0;
		return gap->len;
	}
	/* An end of the list settles a whole side at once. */
	if (!gap->left || !gap->right)
		return gap->len + 3 * search->count;
	if (find_landmark(search, gap) != NO_CANDIDATE)
		return gap->len + 2 * search->count;
	return gap->len + search->count;
}

/* The candidate to test in a gap: an end of the list, a landmark, or the middle. */
static size_t choose_in_gap(const struct bisection *search, const struct gap *gap)
{
	size_t landmark = find_landmark(search, gap);

	if (!gap->right)
		return search->count - 1;
	if (!gap->left)
		return 0;
	if (landmark != NO_CANDIDATE)
		return landmark;
	return gap->first + gap->len / 2;
}

/* NO_CANDIDATE if no gap is worth testing. Of equal gaps, the last one wins. */
static size_t next_candidate(const struct bisection *search)
{
	size_t best = NO_CANDIDATE, most = 1;

	for (size_t i = 0; i < search->count; i++) {
		if (search->tallies[i].standing != UNTESTED)
			continue;

		struct gap gap = gap_at(search, i);
		size_t gap_worth = worth(search, &gap);

		if (gap_worth >= most) {
			most = gap_worth;
			best = choose_in_gap(search, &gap);
		}
		i += gap.len;
	}
	return best;
}

/* The runs of all the bad candidates together. Single runs all have the same seed, and so say
 * nothing about a rate. */
static struct tally pool_bad(const struct bisection *search)
{
	struct tally all = { 0 };

	for (const struct tally *tally = search->tallies; tally < search->tallies + search->count;
	     tally++) {
		if (tally->standing == BAD && tally->runs > 1) {
			all.runs += tally->runs;
			all.failures += tally->failures;
		}
	}
	return all;
}

/*
 * The chance that some bad candidate of a search passes that many runs. The bug's rate is
 * unknown, so this is averaged over it: from an even prior, given the runs so far.
 */
static double chance_of_luck(const struct bisection *search, int64_t runs)
{
	struct tally seen = pool_bad(search);
	double passes = (double)(seen.runs - seen.failures), all = (double)seen.runs;
	double candidates = MIN(2 * log2((double)search->count) + 2, (double)search->count);

	return candidates * exp(lgamma(passes + 1 + (double)runs) - lgamma(passes + 1) -
				lgamma(all + 2 + (double)runs) + lgamma(all + 2));
}

static int64_t runs_for_confidence(const struct bisection *search)
{
	int64_t runs = 1;

	while (runs < search->most_runs && chance_of_luck(search, runs) > 1 - search->confidence)
		runs++;
	return runs;
}

static void run(struct bisection *search, size_t candidate, int64_t runs, bool until_failure)
{
	struct tally *tally = &search->tallies[candidate];

	if (search->end == BISECT_DONE &&
	    !search->test(tally, search->context, candidate, MIN(runs, search->most_runs),
			  until_failure))
		search->end = BISECT_STOPPED;
	if (search->end == BISECT_DONE && candidate == search->good && tally->standing == BAD)
		search->end = BISECT_GOOD_IS_BAD;
}

/*
 * The first bad candidate, and the first that is bad only sometimes, are run on to learn the rate.
 */
static void test(struct bisection *search, size_t candidate, int64_t runs)
{
	const struct tally *tally = &search->tallies[candidate];
	struct tally known = pool_bad(search);

	run(search, candidate, runs, true);
	if (tally->standing == BAD && !known.runs)
		run(search, candidate, search->steady_runs, false);
	if (tally->standing == BAD && tally->failures < tally->runs && known.failures == known.runs)
		run(search, candidate, FLAKY_RUNS, false);
}

static int64_t runs_for_search(const struct bisection *search)
{
	struct tally seen = pool_bad(search);

	if (!count_standing(search, BAD))
		return search->hunting_runs;
	return seen.failures == seen.runs ? 1 : runs_for_confidence(search);
}

static void add_boundary(struct bisection *search, bool introduced, size_t before, size_t after)
{
	search->boundaries[search->boundary_count++] =
		(struct boundary){ .introduced = introduced, .before = before, .after = after };
}

static void find_boundaries(struct bisection *search)
{
	size_t last = NO_CANDIDATE; /* the latest good or bad one */
	bool was_bad = false;

	search->boundary_count = 0;
	if (search->parents) {
		search->boundaries[search->boundary_count++] = ancestry_boundary(search);
		return;
	}
	for (size_t i = 0; i < search->count; i++) {
		bool is_bad = search->tallies[i].standing == BAD;

		if (!is_decided(&search->tallies[i]))
			continue;
		/* A bug in the very first candidate has no boundary before it. */
		if (i > 0 && is_bad != was_bad)
			add_boundary(search, is_bad, last, i);
		last = i;
		was_bad = is_bad;
	}
	if (was_bad && last < search->count - 1)
		add_boundary(search, false, last, NO_CANDIDATE);
}

/* The good candidate at a boundary that has had the fewest runs. */
static size_t least_certain(const struct bisection *search)
{
	size_t found = NO_CANDIDATE;

	for (size_t i = 0; i < search->boundary_count; i++) {
		const struct boundary *boundary = &search->boundaries[i];
		size_t good = boundary->introduced ? boundary->before : boundary->after;

		if (good != NO_CANDIDATE &&
		    (found == NO_CANDIDATE ||
		     search->tallies[good].runs < search->tallies[found].runs))
			found = good;
	}
	return found;
}

/* Returns whether there was anything left to do. */
static bool step(struct bisection *search)
{
	size_t candidate = search->parents ? ancestry_next(search) : next_candidate(search);

	if (candidate != NO_CANDIDATE) {
		test(search, candidate, runs_for_search(search));
		return true;
	}
	find_boundaries(search);
	candidate = least_certain(search);
	if (candidate == NO_CANDIDATE ||
	    search->tallies[candidate].runs >= runs_for_confidence(search))
		return false;
	test(search, candidate, runs_for_confidence(search));
	return true;
}

void bisect(struct bisection *search)
{
	search->tallies = xcalloc(search->count, sizeof(*search->tallies));
	search->boundaries = xcalloc(search->count + 1, sizeof(*search->boundaries));
	search->reached = -1;
	if (search->bad != NO_CANDIDATE) {
		test(search, search->bad, MAX(search->hunting_runs, FLAKY_RUNS));
		if (search->end == BISECT_DONE && search->tallies[search->bad].standing != BAD)
			search->end = BISECT_BAD_IS_NOT;
	}
	if (search->good != NO_CANDIDATE)
		test(search, search->good, runs_for_search(search));
	while (search->end == BISECT_DONE && step(search))
		;
	if (search->end != BISECT_DONE)
		search->boundary_count = 0;
	if (least_certain(search) != NO_CANDIDATE && search->most_runs > 1)
		search->reached = MAX(
			1 - chance_of_luck(search, search->tallies[least_certain(search)].runs), 0);
}

void bisection_clear(struct bisection *bisection)
{
	free(bisection->tallies);
	free(bisection->boundaries);
}
