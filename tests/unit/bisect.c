/* Seeded properties of the search, over made-up histories. */
#include "unit.h"

#include "runner/slots.h"
#include "search/bisect.h"

#define ROUNDS 2000
#define LONGEST 80

struct world {
	/* For each candidate: '.' is good, 'X' bad, and a letter is skipped for that reason. */
	char truth[LONGEST + 1];
	double rate; /* at which a bad one fails */
	unsigned short dice[3];
	size_t pulls;
};

static size_t roll(struct world *world, size_t sides)
{
	return (size_t)nrand48(world->dice) % sides;
}

static bool try_candidate(struct tally *tally, void *context, size_t i, int64_t runs,
			  bool until_failure)
{
	struct world *world = context;
	char truth = world->truth[i];

	world->pulls += !tally->runs;
	for (; tally->runs < runs && !(until_failure && tally->failures); tally->runs++)
		tally->failures += truth == 'X' && erand48(world->dice) < world->rate;
	tally->standing = truth >= 'a' ? SKIPPED : tally->failures ? BAD : GOOD;
	tally->trouble = (uint64_t)truth;
	return true;
}

static struct bisection search(struct world *world, size_t bad, size_t good)
{
	struct bisection b = { .count = strlen(world->truth),
			       .bad = bad,
			       .good = good,
			       .most_runs = 1000,
			       .hunting_runs = 5,
			       .steady_runs = 5,
			       .confidence = 0.95,
			       .test = try_candidate,
			       .context = world };

	bisect(&b);
	return b;
}

/* Bad from `*first` to `*last`, and good around. */
static struct world island(size_t *first, size_t *last, unsigned short round, double rate)
{
	struct world world = { .rate = rate, .dice = { 1, round, round } };
	size_t count = 2 + roll(&world, LONGEST - 1);

	*first = roll(&world, count);
	*last = *first + roll(&world, roll(&world, 3) ? count - *first : 1);
	memset(world.truth, '.', count);
	memset(world.truth + *first, 'X', *last - *first + 1);
	return world;
}

static bool is_exact(const struct bisection *b, size_t first, size_t last)
{
	const struct boundary *at = b->boundaries;

	return b->boundary_count == (size_t)(first > 0) + (last + 1 < b->count) &&
	       (!first || (at->introduced && at->before == first - 1 && at->after == first)) &&
	       (last + 1 == b->count ||
		(!at[first > 0].introduced && at[first > 0].before == last &&
		 at[first > 0].after == last + 1));
}

/* "<2,3 >4,-" is introduced between 2 and 3, and last seen in 4. */
static char *boundaries_of(const char *truth, size_t bad, size_t good)
{
	struct world world = { .rate = 1 };
	struct str text = { 0 };

	memcpy(world.truth, truth, strlen(truth) + 1);

	CLEANUP(bisection_clear) struct bisection b = search(&world, bad, good);
	for (const struct boundary *at = b.boundaries; at < b.boundaries + b.boundary_count; at++)
		str_add_format(&text, "%c%zd,%zd ", at->introduced ? '<' : '>', (ssize_t)at->before,
			       (ssize_t)at->after);
	str_add_format(&text, "end %d", b.end);
	return str_take(&text);
}

TEST(any_island_is_found_exactly_and_from_a_known_bad_one_with_few_pulls)
{
	size_t first, last;

	for (unsigned short round = 0; round < ROUNDS; round++) {
		struct world blind = island(&first, &last, round, 1), told = blind;
		CLEANUP(bisection_clear)
		struct bisection hunted = search(&blind, NO_CANDIDATE, NO_CANDIDATE);
		CLEANUP(bisection_clear)
		struct bisection started =
			search(&told, first + roll(&told, last - first + 1), NO_CANDIDATE);

		assert_true(is_exact(&hunted, first, last) && is_exact(&started, first, last));
		assert_in_range(told.pulls, 2,
				3 + 2 * 6); /* the three known, and two halvings of 40 */
	}
}

TEST(whatever_the_history_a_boundary_is_true_and_hides_nothing_that_was_tested)
{
	for (unsigned short round = 0; round < ROUNDS; round++) {
		struct world world = { .rate = 1, .dice = { 2, round, round } };
		size_t count = 2 + roll(&world, 40);

		for (size_t i = 0; i < count; i++)
			world.truth[i] = (char)(i && roll(&world, 3) ? world.truth[i - 1]
								     : "..XXab"[roll(&world, 6)]);

		CLEANUP(bisection_clear)
		struct bisection b = search(&world, NO_CANDIDATE, NO_CANDIDATE);
		bool seen = false;

		for (size_t i = 0; i < count; i++)
			seen |= b.tallies[i].standing == BAD;
		assert_int_equal(seen, strchr(world.truth, 'X') != NULL);
		for (const struct boundary *at = b.boundaries; at < b.boundaries + b.boundary_count;
		     at++) {
			size_t good = at->introduced ? at->before : at->after;

			assert_int_equal(world.truth[at->introduced ? at->after : at->before], 'X');
			assert_true(good == NO_CANDIDATE || world.truth[good] == '.');
			for (size_t i = at->before + 1; i < at->after && i < count; i++)
				assert_true(b.tallies[i].standing == SKIPPED ||
					    b.tallies[i].standing == UNTESTED);
		}
	}
}

TEST(a_few_skips_widen_a_range_no_more_than_they_must)
{
	size_t first, last;

	for (unsigned short round = 0; round < ROUNDS; round++) {
		struct world world = island(&first, &last, round, 1);

		for (int i = 0; i < 4; i++)
			world.truth[roll(&world, strlen(world.truth))] = 'a';

		CLEANUP(bisection_clear)
		struct bisection b = search(&world, NO_CANDIDATE, NO_CANDIDATE);
		for (const struct boundary *at = b.boundaries; at < b.boundaries + b.boundary_count;
		     at++)
			for (size_t i = at->before + 1;
			     at->before < at->after && at->after < b.count && i < at->after; i++)
				assert_int_equal(world.truth[i], 'a');
	}
}

TEST(a_flaky_bugs_boundaries_are_right_as_often_as_is_claimed)
{
	static const double rates[] = { 0.1, 0.25, 0.43, 0.7, 0.9 };
	size_t first, last;

	for (size_t i = 0; i < COUNT(rates); i++) {
		int found = 0, right = 0;

		for (unsigned short round = 0; round < ROUNDS; round++) {
			struct world world = island(&first, &last, round, rates[i]);
			CLEANUP(bisection_clear)
			struct bisection b = search(&world, first, NO_CANDIDATE);

			found += b.end == BISECT_DONE;
			right += b.end == BISECT_DONE && is_exact(&b, first, last);
			assert_true(!b.boundary_count || b.reached >= 0.95);
		}
		assert_in_range(found, ROUNDS * 9 / 10, ROUNDS);
		assert_in_range(right, found * 95 / 100, found);
	}
}

TEST(skips_at_the_ends_leave_a_range_open_and_wrong_claims_name_no_boundary)
{
	assert_text(boundaries_of("aXXbXXc", NO_CANDIDATE, NO_CANDIDATE), "<-1,1 >5,-1 end 0");
	assert_text(boundaries_of("aaaaaXX.", NO_CANDIDATE, NO_CANDIDATE), "<-1,5 >6,7 end 0");
	assert_text(boundaries_of("XXX....XXX", NO_CANDIDATE, NO_CANDIDATE), ">2,3 <6,7 end 0");
	assert_text(boundaries_of("XXXXXXX", 1, 0), "end 3");
	assert_text(boundaries_of("..XX", 1, NO_CANDIDATE), "end 2");
}

TEST(a_hunt_tries_the_landmarks_before_the_rest)
{
	struct world world = { "..............X.........................", .rate = 1 };
	const bool landmarks[40] = { [7] = true, [14] = true, [30] = true };
	CLEANUP(bisection_clear)
	struct bisection b = { .count = 40,
			       .bad = NO_CANDIDATE,
			       .good = NO_CANDIDATE,
			       .landmarks = landmarks,
			       .most_runs = 1,
			       .hunting_runs = 1,
			       .test = try_candidate,
			       .context = &world };

	bisect(&b);
	assert_true(is_exact(&b, 14, 14));
	assert_in_range(world.pulls, 5, 12);
}

TEST(jobs_fit_the_memory_and_share_out_the_gpus)
{
	const struct gpu_request none = { 0 }, all = { .count = -1 }, two = { .count = 2 };
	const struct limits usual = { 0 }, large = { .memory = 10 * GIB };
	auto_strv struct strv devices = { 0 };

	assert_int_equal(slots_count(0, 64, 12 * GIB, &usual, &none, 0).jobs, 3);
	assert_int_equal(slots_count(6, 2, 12 * GIB, &usual, &none, 0).jobs, 6);
	assert_int_equal(slots_count(6, 2, 24 * GIB, &large, &none, 0).jobs, 2);
	assert_int_equal(slots_count(6, 2, GIB, &large, &none, 0).jobs, 1);
	assert_int_equal(slots_count(6, 8, 64 * GIB, &usual, &all, 8).gpu_jobs, 1);

	struct slots slots = slots_count(6, 8, 64 * GIB, &usual, &two, 5);
	slots_devices(&devices, &slots, 1);
	assert_int_equal(slots.gpu_jobs, 2);
	assert_text(strv_join(&devices, ","), "2,3");
}
