/*
 * One bad candidate is hunted for: at the ends, at landmarks, then widest gap first. Then each gap
 * that may hide an edge of the bug is halved. Only a clean run can be luck, and one that misled the
 * search ends up beside a boundary, so the good candidates there are run until luck is unlikely.
 */
#include "search/bisect.h"

#include <math.h>
#include <sys/param.h>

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

static enum standing look(const struct bisection *b, size_t from, size_t step, size_t *skips)
{
	for (size_t i = from; i < b->count; i += step) {
		if (is_decided(&b->tallies[i]))
			return b->tallies[i].standing;
		*skips += b->tallies[i].standing == SKIPPED;
	}
	return UNTESTED;
}

static struct gap gap_at(const struct bisection *b, size_t first)
{
	struct gap gap = { .first = first, .left = first ? &b->tallies[first - 1] : NULL };

	while (first + gap.len < b->count && b->tallies[first + gap.len].standing == UNTESTED)
		gap.len++;
	gap.right = first + gap.len < b->count ? &b->tallies[first + gap.len] : NULL;
	gap.before = look(b, first - 1, (size_t)-1, &gap.skips);
	gap.after = look(b, first + gap.len, 1, &gap.skips);
	return gap;
}

static bool is_amid_like_skips(const struct gap *gap)
{
	return gap->left && gap->right && gap->left->standing == SKIPPED &&
	       gap->right->standing == SKIPPED && gap->left->trouble == gap->right->trouble;
}

static size_t count_standing(const struct bisection *b, enum standing standing)
{
	size_t count = 0;

	for (size_t i = 0; i < b->count; i++)
		count += b->tallies[i].standing == standing;
	return count;
}

/* While hunting, the landmark nearest to the gap's middle; else NO_CANDIDATE. */
static size_t find_landmark(const struct bisection *b, const struct gap *gap)
{
	if (!b->landmarks || count_standing(b, BAD))
		return NO_CANDIDATE;
	for (size_t i = 0; i < gap->len; i++) {
		size_t middle = gap->first + gap->len / 2,
		       at = i % 2 ? middle - (i + 1) / 2 : middle + i / 2;

		if (b->landmarks[at])
			return at;
	}
	return NO_CANDIDATE;
}

/* 0 if it is not worth testing; the highest goes first. */
static size_t worth(const struct bisection *b, const struct gap *gap)
{
	bool at_edge = (gap->before == BAD) != (gap->after == BAD);
	bool closed = gap->before != UNTESTED && gap->after != UNTESTED;

	if (count_standing(b, BAD) && !at_edge)
		return !count_standing(b, GOOD) && gap->len > b->count / EXPLORED_PARTS ? gap->len
											: 0;
	if (is_amid_like_skips(gap))
		return !at_edge || (closed && gap->skips < MOST_SKIPS) ? gap->len : 0;
	/* An end of the list settles a whole side at once. */
	if (!gap->left || !gap->right)
		return gap->len + 3 * b->count;
	return gap->len + b->count * (find_landmark(b, gap) == NO_CANDIDATE ? 1 : 2);
}

static size_t next_candidate(const struct bisection *b)
{
	size_t best = NO_CANDIDATE, most = 1;

	for (size_t i = 0; i < b->count; i++) {
		if (b->tallies[i].standing != UNTESTED)
			continue;

		struct gap gap = gap_at(b, i);
		size_t landmark = find_landmark(b, &gap);

		if (worth(b, &gap) >= most) {
			most = worth(b, &gap);
			best = !gap.right		  ? b->count - 1
			       : !gap.left		  ? 0
			       : landmark != NO_CANDIDATE ? landmark
							  : i + gap.len / 2;
		}
		i += gap.len;
	}
	return best;
}

/* Single runs all have the same seed, and so say nothing about a rate. */
static struct tally pool_bad(const struct bisection *b)
{
	struct tally all = { 0 };

	for (const struct tally *tally = b->tallies; tally < b->tallies + b->count; tally++) {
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
static double chance_of_luck(const struct bisection *b, int64_t runs)
{
	struct tally seen = pool_bad(b);
	double passes = (double)(seen.runs - seen.failures), all = (double)seen.runs;
	double candidates = MIN(2 * log2((double)b->count) + 2, (double)b->count);

	return candidates * exp(lgamma(passes + 1 + (double)runs) - lgamma(passes + 1) -
				lgamma(all + 2 + (double)runs) + lgamma(all + 2));
}

static int64_t runs_for_confidence(const struct bisection *b)
{
	int64_t runs = 1;

	while (runs < b->most_runs && chance_of_luck(b, runs) > 1 - b->confidence)
		runs++;
	return runs;
}

static void run(struct bisection *b, size_t candidate, int64_t runs, bool until_failure)
{
	struct tally *tally = &b->tallies[candidate];

	if (b->end == BISECT_DONE &&
	    !b->test(tally, b->context, candidate, MIN(runs, b->most_runs), until_failure))
		b->end = BISECT_STOPPED;
	if (b->end == BISECT_DONE && candidate == b->good && tally->standing == BAD)
		b->end = BISECT_GOOD_IS_BAD;
}

/* The first bad candidate, and the first that is bad only sometimes, are run on to learn the rate.
 */
static void test(struct bisection *b, size_t candidate, int64_t runs)
{
	const struct tally *tally = &b->tallies[candidate];
	struct tally known = pool_bad(b);

	run(b, candidate, runs, true);
	if (tally->standing == BAD && !known.runs)
		run(b, candidate, b->steady_runs, false);
	if (tally->standing == BAD && tally->failures < tally->runs && known.failures == known.runs)
		run(b, candidate, FLAKY_RUNS, false);
}

static int64_t runs_for_search(const struct bisection *b)
{
	struct tally seen = pool_bad(b);

	if (!count_standing(b, BAD))
		return b->hunting_runs;
	return seen.failures == seen.runs ? 1 : runs_for_confidence(b);
}

static void find_boundaries(struct bisection *b)
{
	size_t last = NO_CANDIDATE;

	b->boundary_count = 0;
	for (size_t i = 0; i < b->count; i++) {
		bool is_bad = b->tallies[i].standing == BAD;

		if (!is_decided(&b->tallies[i]))
			continue;
		if (last == NO_CANDIDATE ? is_bad && i
					 : b->tallies[last].standing != b->tallies[i].standing)
			b->boundaries[b->boundary_count++] = (struct boundary){ is_bad, last, i };
		last = i;
	}
	if (last < b->count - 1 && b->tallies[last].standing == BAD)
		b->boundaries[b->boundary_count++] = (struct boundary){ false, last, NO_CANDIDATE };
}

/* The good candidate at a boundary that has had the fewest runs. */
static size_t least_certain(const struct bisection *b)
{
	size_t found = NO_CANDIDATE;

	for (const struct boundary *at = b->boundaries; at < b->boundaries + b->boundary_count;
	     at++) {
		size_t good = at->introduced ? at->before : at->after;

		if (good != NO_CANDIDATE &&
		    (found == NO_CANDIDATE || b->tallies[good].runs < b->tallies[found].runs))
			found = good;
	}
	return found;
}

/* Returns whether there was anything left to do. */
static bool step(struct bisection *b)
{
	size_t candidate = next_candidate(b);

	if (candidate != NO_CANDIDATE) {
		test(b, candidate, runs_for_search(b));
		return true;
	}
	find_boundaries(b);
	candidate = least_certain(b);
	if (candidate == NO_CANDIDATE || b->tallies[candidate].runs >= runs_for_confidence(b))
		return false;
	test(b, candidate, runs_for_confidence(b));
	return true;
}

void bisect(struct bisection *b)
{
	b->tallies = xcalloc(b->count, sizeof(*b->tallies));
	b->boundaries = xcalloc(b->count + 1, sizeof(*b->boundaries));
	b->reached = -1;
	if (b->bad != NO_CANDIDATE) {
		test(b, b->bad, MAX(b->hunting_runs, FLAKY_RUNS));
		if (b->end == BISECT_DONE && b->tallies[b->bad].standing != BAD)
			b->end = BISECT_BAD_IS_NOT;
	}
	if (b->good != NO_CANDIDATE)
		test(b, b->good, runs_for_search(b));
	while (b->end == BISECT_DONE && step(b))
		;
	if (b->end != BISECT_DONE)
		b->boundary_count = 0;
	if (least_certain(b) != NO_CANDIDATE && b->most_runs > 1)
		b->reached = MAX(1 - chance_of_luck(b, b->tallies[least_certain(b)].runs), 0);
}

void bisection_clear(struct bisection *bisection)
{
	free(bisection->tallies);
	free(bisection->boundaries);
}
