/* Which further releases a triage tries. */
#include "unit.h"

#include "triage/walk.h"

/* The walk from one site, over the releases 1.0.0, 1.0.1, 1.1.0 and so on up to 1.`last`.1. */
static char *walk_from(enum cell_role role, const char *version, int last)
{
	auto_releases struct releases releases = { 0 };
	auto_strv struct strv walk = { 0 };
	struct claim claim = { 0 };
	struct script script = { 0 };
	struct site site = { .target = { .role = role, .version = version } }, *first = &site;
	const struct sites sites = { .reported = { .claim = &claim, .script = &script },
				     .items = &first,
				     .count = 1,
				     .releases = &releases };

	for (int minor = 0; minor <= last; minor++)
		for (int patch = 0; patch <= 1; patch++)
			APPEND(releases.items, releases.count)->version =
				xformat("1.%d.%d", minor, patch);
	walk_list(&walk, &sites);
	return strv_join(&walk, " ");
}

TEST(a_walk_with_no_version_takes_growing_steps_only_if_there_are_too_many_series)
{
	assert_text(walk_from(CELL_ROLE_NEWEST, NULL, 3), "1.2.0 1.1.0 1.0.0 1.3.0");
	assert_text(walk_from(CELL_ROLE_NEWEST, NULL, 8),
		    "1.7.0 1.6.0 1.4.0 1.2.0 1.1.0 1.0.0 1.8.0");
	assert_text(walk_from(CELL_ROLE_NEWEST, NULL, 20),
		    "1.19.0 1.18.0 1.16.0 1.13.0 1.9.0 1.4.0 1.20.0");
}

TEST(a_walk_stays_near_a_day_or_a_series_and_is_empty_for_an_exact_version)
{
	assert_text(walk_from(CELL_ROLE_DATED, "1.5.1", 8), "1.6.0 1.4.0 1.5.0");
	assert_text(walk_from(CELL_ROLE_CLAIMED, "1.5", 8), "1.5.1");
	assert_text(walk_from(CELL_ROLE_CLAIMED, "1.5.0", 8), "");
}
