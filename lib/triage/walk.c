#include "triage/walk.h"

#include <sys/param.h>

#include "env/version.h"

/* How many minor releases to try, with nothing to go by and with a day or a nightly. */
#define LONGEST_WALK 6
#define LONGEST_WALK_NEARBY 1

static bool is_of_one_series(const char *version, const char *other)
{
	auto_free char *minor = version_minor(version), *other_minor = version_minor(other);

	return streq(minor, other_minor);
}

/* Most bugs come in with the first release of a series. */
static bool starts_series(const struct releases *releases, size_t index)
{
	return !index || !is_of_one_series(releases->items[index].version,
					   releases->items[index - 1].version);
}

static void offer(struct strv *out, const struct sites *sites, const char *version)
{
	if (!sites_have_release(sites, version) && !strv_has(out, version))
		strv_add(out, version);
}

/* "2.6" may be any of its patch releases. */
static bool is_only_a_series(const char *version)
{
	auto_free char *minor = version_minor(version);

	return streq(minor, version);
}

/*
 * Offer the first releases of `most` series before that of `from`, and then of its own. Most bugs
 * last for several series, so where there are more than that, the steps grow.
 */
static void walk_back(struct strv *out, const struct sites *sites, const char *from, size_t most)
{
	const struct releases *releases = sites->releases;
	auto_strv struct strv earlier = { 0 }; /* newest first */
	const char *own = NULL;
	size_t next = 0;

	for (size_t i = releases->count; i--;) {
		const char *version = releases->items[i].version;

		if (!starts_series(releases, i) || version_compare(version, from) > 0)
			continue;
		if (is_of_one_series(version, from))
			own = version;
		else
			strv_add(&earlier, version);
	}
	for (size_t step = 1; step <= most && next < earlier.len; step++) {
		size_t spare = earlier.len - MIN(earlier.len, next + 1 + most - step);

		offer(out, sites, earlier.items[next]);
		next += 1 + MIN(step - 1, spare);
	}
	if (own)
		offer(out, sites, own);
}

/* A reporter who gives no version may have had a build from source. */
static void offer_next_series(struct strv *out, const struct sites *sites, const char *from)
{
	const struct releases *releases = sites->releases;

	for (size_t i = 0; i < releases->count; i++) {
		if (starts_series(releases, i) &&
		    version_compare(releases->items[i].version, from) > 0) {
			offer(out, sites, releases->items[i].version);
			return;
		}
	}
}

void walk_list(struct strv *out, const struct sites *sites)
{
	const struct releases *releases = sites->releases;

	/* A toolkit's bug is there whichever release of the framework is under it. */
	if (!releases || !sites->count || script_toolkit(sites->reported.script))
		return;

	const struct target *first = &sites->items[0]->target;
	const char *newest = releases_newest(releases);

	if (!first->version || sites->reported.claim->has_rival_version) {
		walk_back(out, sites, newest, LONGEST_WALK);
	} else if (first->role != CELL_ROLE_CLAIMED) {
		if (first->role == CELL_ROLE_DATED)
			offer_next_series(out, sites, first->version);
		walk_back(out, sites, first->version, LONGEST_WALK_NEARBY);
	} else if (is_only_a_series(first->version)) {
		for (size_t i = releases->count; i--;)
			if (is_of_one_series(releases->items[i].version, first->version))
				offer(out, sites, releases->items[i].version);
	}
}
