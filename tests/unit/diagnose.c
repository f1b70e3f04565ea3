/* The search for culprits, against made-up hosts. No container is needed. */
#include "unit.h"

#include "diagnose/culprits.h"

#define MOST_DIFFERENCES 200
#define REPRODUCED_IF(condition) ((condition) ? VERDICT_REPRODUCED : VERDICT_NOT_REPRODUCED)

/* A host whose differences are packages, known by their numbers. */
struct world {
	/* What a run with those differences gives. */
	enum verdict (*run)(const bool *moved, enum test_purpose purpose);
	struct difference items[MOST_DIFFERENCES];
	size_t count;
	enum verdict clean;
	bool has_no_wheel[MOST_DIFFERENCES]; /* which a round finds out */

	bool in_round[MOST_DIFFERENCES];
	size_t tests, rounds;
	struct culprit_answer answer;
};

static void world_init(struct world *out, size_t count,
		       enum verdict (*run)(const bool *, enum test_purpose))
{
	*out = (struct world){ .run = run, .count = count, .clean = VERDICT_NOT_REPRODUCED };
	for (size_t i = 0; i < count; i++)
		out->items[i] = (struct difference){
			.kind = DIFFERENT_PACKAGE,
			.name = "package",
			.host = "1",
			.clean = "2",
			.rank = RANK_IMPORTED,
		};
}

static enum verdict test_world(void *context, const bool *moved, enum test_purpose purpose)
{
	struct world *world = context;
	bool really_moved[MOST_DIFFERENCES] = { 0 };

	world->tests++;
	world->rounds += purpose == TEST_ROUND;
	for (size_t i = 0; i < world->count; i++) {
		assert_false(moved[i] && world->items[i].hindrance);
		if (purpose == TEST_ROUND)
			world->in_round[i] = moved[i];
		assert_false(moved[i] && !world->in_round[i]);
		if (moved[i] && world->has_no_wheel[i])
			world->items[i].hindrance = HINDRANCE_NO_WHEEL;
		else
			really_moved[i] = moved[i];
	}
	return world->run(really_moved, purpose);
}

/* Search, and give the culprits as in "3+7 or 9", or else the outcome. */
static char *search(struct world *world)
{
	static const char *const outcomes[] = {
		[CULPRITS_FOUND] = "",
		[CULPRITS_NONE] = "none",
		[CULPRITS_UNTESTABLE] = "untestable",
		[CULPRITS_UNCONFIRMED] = "unconfirmed",
		[CULPRITS_REFUTED] = "refuted",
	};
	const struct differences differences = { world->items, world->count };
	const struct culprit_question question = {
		.differences = &differences,
		.clean = world->clean,
		.test = test_world,
		.context = world,
	};
	struct str text = { 0 };

	world->answer = culprits_find(&question);
	str_add_text(&text, outcomes[world->answer.outcome]);
	for (int cause = 1; cause <= MOST_CAUSES; cause++) {
		const char *link = text.len ? " or " : "";

		for (size_t i = 0; i < world->count; i++) {
			if (world->answer.cause_of[i] == cause) {
				str_add_format(&text, "%s%zu", link, i);
				link = "+";
			}
		}
	}
	free(TAKE(world->answer.cause_of));
	return str_take(&text);
}

static enum verdict fails_with_17(const bool *moved, enum test_purpose purpose)
{
	(void)purpose;
	return REPRODUCED_IF(moved[17]);
}

TEST(one_culprit_among_a_hundred_takes_few_tests)
{
	struct world world;

	world_init(&world, 100, fails_with_17);
	assert_text(search(&world), "17");
	assert_true(world.answer.is_cured);
	assert_in_range(world.tests, 3, 14);
}

static enum verdict fails_with_3_and_17(const bool *moved, enum test_purpose purpose)
{
	(void)purpose;
	return REPRODUCED_IF(moved[3] && moved[17]);
}

TEST(two_differences_that_are_needed_together_are_one_cause)
{
	struct world world;

	world_init(&world, 30, fails_with_3_and_17);
	assert_text(search(&world), "3+17");
	assert_true(world.answer.is_cured);
}

static enum verdict fails_with_3_or_a_pair(const bool *moved, enum test_purpose purpose)
{
	(void)purpose;
	return REPRODUCED_IF(moved[3] || (moved[9] && moved[17]));
}

static enum verdict fails_with_any_of_four(const bool *moved, enum test_purpose purpose)
{
	(void)purpose;
	return REPRODUCED_IF(moved[2] || moved[4] || moved[6] || moved[8]);
}

TEST(independent_causes_are_named_apart_up_to_three)
{
	struct world world;

	world_init(&world, 30, fails_with_3_or_a_pair);
	assert_text(search(&world), "3 or 9+17");
	assert_true(world.answer.is_cured);
	world_init(&world, 30, fails_with_any_of_four);
	assert_text(search(&world), "2 or 4 or 6");
	assert_false(world.answer.is_cured);
}

static enum verdict fails_with_3_and_by_chance_with_9(const bool *moved, enum test_purpose purpose)
{
	return REPRODUCED_IF(moved[3] || (moved[9] && purpose != TEST_AGAIN));
}

TEST(a_later_cause_must_show_twice)
{
	struct world world;

	world_init(&world, 30, fails_with_3_and_by_chance_with_9);
	assert_text(search(&world), "3");
}

static enum verdict needs_3_to_load_17(const bool *moved, enum test_purpose purpose)
{
	(void)purpose;
	return moved[17] && !moved[3] ? VERDICT_DIFFERENT_FAILURE : REPRODUCED_IF(moved[17]);
}

TEST(what_a_culprit_only_needs_in_order_to_load_is_not_blamed)
{
	struct world world;

	world_init(&world, 30, needs_3_to_load_17);
	assert_text(search(&world), "17");
}

TEST(a_package_is_moved_with_what_it_needs_and_the_clean_environment_lacks)
{
	struct world world;

	/* The helper was never imported, so only being needed brings it into the first round. */
	world_init(&world, 18, fails_with_3_and_17);
	world.items[3].requirements = "other helper";
	world.items[17].name = "helper";
	world.items[17].clean = NULL;
	world.items[17].rank = RANK_UNUSED;
	assert_text(search(&world), "3");
	assert_int_equal(world.rounds, 1);
}

TEST(packages_that_were_never_imported_wait_for_a_second_round)
{
	struct world world;

	world_init(&world, 30, fails_with_17);
	for (size_t i = 20; i < 30; i++)
		world.items[i].rank = RANK_NOT_IMPORTED;
	assert_text(search(&world), "17");
	assert_int_equal(world.answer.tried, 20);

	world_init(&world, 30, fails_with_17);
	for (size_t i = 10; i < 30; i++)
		world.items[i].rank = RANK_NOT_IMPORTED;
	assert_text(search(&world), "17");
	assert_int_equal(world.rounds, 2);
}

TEST(an_immovable_difference_is_neither_tested_nor_blamed)
{
	struct world world;

	world_init(&world, 30, fails_with_17);
	world.items[17].hindrance = HINDRANCE_FROM_SOURCE;
	assert_text(search(&world), "none");
	assert_int_equal(world.answer.tried, 29);

	world_init(&world, 30, fails_with_3_or_a_pair);
	world.has_no_wheel[3] = true;
	assert_text(search(&world), "9+17");
	assert_int_equal(world.answer.tried, 29);
}

static enum verdict never_fails(const bool *moved, enum test_purpose purpose)
{
	(void)moved;
	(void)purpose;
	return VERDICT_NOT_REPRODUCED;
}

TEST(with_no_differences_or_too_many_the_search_says_what_it_tried)
{
	struct world world;

	world_init(&world, 0, never_fails);
	assert_text(search(&world), "none");
	assert_int_equal(world.tests, 0);

	world_init(&world, MOST_MOVED + 7, never_fails);
	for (size_t i = 5; i < world.count; i++)
		world.items[i].rank = RANK_UNUSED;
	assert_text(search(&world), "none");
	assert_int_equal(world.answer.tried, MOST_MOVED);
	assert_int_equal(world.answer.skipped, 7);
}

static enum verdict says_nothing(const bool *moved, enum test_purpose purpose)
{
	(void)moved;
	(void)purpose;
	return VERDICT_INCONCLUSIVE;
}

static enum verdict says_nothing_with_3_unless_17(const bool *moved, enum test_purpose purpose)
{
	(void)purpose;
	return moved[3] && !moved[17] ? VERDICT_INCONCLUSIVE : REPRODUCED_IF(moved[17]);
}

static enum verdict cannot_be_installed(const bool *moved, enum test_purpose purpose)
{
	return purpose == TEST_CONFIRM ? VERDICT_INCONCLUSIVE : REPRODUCED_IF(moved[17]);
}

TEST(an_inconclusive_run_neither_blames_nor_clears)
{
	struct world world;

	world_init(&world, 30, says_nothing);
	assert_text(search(&world), "untestable");

	world_init(&world, 30, says_nothing_with_3_unless_17);
	assert_text(search(&world), "17");
	assert_false(world.answer.is_cured);

	world_init(&world, 30, cannot_be_installed);
	assert_text(search(&world), "unconfirmed");
}

static enum verdict passes_when_installed(const bool *moved, enum test_purpose purpose)
{
	return REPRODUCED_IF(moved[17] && purpose != TEST_CONFIRM);
}

TEST(a_suspect_that_a_real_install_does_not_bear_out_is_no_culprit)
{
	struct world world;

	world_init(&world, 30, passes_when_installed);
	assert_text(search(&world), "refuted");
}

/* Add NAME=VALUE for each such word, or NAME with no value. */
static void fill(struct map *out, const char *words)
{
	auto_strv struct strv pairs = { 0 };

	strv_add_split(&pairs, words, " ");
	strv_foreach(pair, &pairs) {
		auto_free char *name = xstrndup(*pair, strcspn(*pair, "="));

		map_set(out, name, after_prefix(*pair + strlen(name), "="));
	}
}

TEST(differences_are_ranked_by_how_likely_they_are_to_matter)
{
	CLEANUP(host_clear) struct host host = { 0 };
	auto_map struct map clean_packages = { 0 };
	auto_strv struct strv hidden = { 0 }, names = { 0 };
	auto_differences struct differences differences = { 0 };

	fill(&host.recorded.packages,
	     "absent=1 idle=1 extra=1 built=2 used=1 written=1 same=2+cpu nvidia-cublas=1 pip=1");
	fill(&clean_packages, "idle=2 built=2 used=2 written=2 same=2 pip=2");
	fill(&host.imported, "extra built used written same");
	fill(&host.from_source, "built");
	fill(&host.recorded.variables, "OMP_NUM_THREADS=1 LD_PRELOAD=/a.so NCCL_TOKEN");
	str_add_text(&host.recorded.errors, "ImportError: Written is too old");
	strv_add(&hidden, "random.py");

	differences_list(&differences, &host,
			 &(struct recorded_environment){ .packages = clean_packages }, &hidden);
	for (size_t i = 0; i < differences.count; i++)
		strv_add_format(&names, "%s%s", differences.items[i].name,
				differences.items[i].hindrance ? "(immovable)" : "");
	assert_text(
		strv_join(&names, " "),
		"random.py written built(immovable) used LD_PRELOAD(immovable) NCCL_TOKEN(immovable) "
		"OMP_NUM_THREADS extra idle nvidia-cublas absent");
}
