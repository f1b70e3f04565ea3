#include "search/ancestry.h"

#include <sys/param.h>

/* After so many commits that tell nothing, the rest are left untested. */
#define MOST_SKIPS 30

/* Since parents come first, this one has no bad ancestor. */
static size_t first_bad(const struct bisection *search)
{
	for (size_t i = 0; i < search->count; i++)
		if (search->tallies[i].standing == BAD)
			return i;
	return NO_CANDIDATE;
}

/* Mark the ancestors of every marked commit. */
static void mark_ancestors(bool *marks, const struct bisection *search)
{
	for (size_t i = search->count; i--;)
		for (size_t j = 0; marks[i] && j < search->parents[i].count; j++)
			marks[search->parents[i].items[j]] = true;
}

/*
 * For each commit, a good one that is it or descends from it; or NO_CANDIDATE. A good descendant of
 * the bad commit has passed by luck, or has a fix, and so clears nothing.
 */
static size_t *list_clearers(const struct bisection *search, size_t bad)
{
	auto_free bool *follows_bad = xcalloc(search->count, sizeof(bool));
	size_t *clearers = xcalloc(search->count, sizeof(size_t));

	for (size_t i = 0; i < search->count; i++) {
		follows_bad[i] = i == bad;
		for (size_t j = 0; j < search->parents[i].count; j++)
			follows_bad[i] |= follows_bad[search->parents[i].items[j]];

		bool is_good = search->tallies[i].standing == GOOD || i == search->good;

		clearers[i] = is_good && !follows_bad[i] ? i : NO_CANDIDATE;
	}
	for (size_t i = search->count; i--;) {
		for (size_t j = 0; j < search->parents[i].count; j++) {
			size_t parent = search->parents[i].items[j];

			clearers[parent] = MIN(clearers[parent], clearers[i]);
		}
	}
	return clearers;
}

bool *ancestry_suspects(const struct bisection *search)
{
	size_t bad = first_bad(search);
	auto_free size_t *clearers = list_clearers(search, bad);
	bool *suspects = xcalloc(search->count, sizeof(bool));

	suspects[bad] = true;
	mark_ancestors(suspects, search);
	for (size_t i = 0; i < search->count; i++)
		suspects[i] &= clearers[i] == NO_CANDIDATE;
	return suspects;
}

/* How many of the suspects would be cleared if that commit were good. */
static size_t count_cleared(const struct bisection *search, const bool *suspects, size_t commit)
{
	auto_free bool *marks = xcalloc(search->count, sizeof(bool));
	size_t count = 0;

	marks[commit] = true;
	mark_ancestors(marks, search);
	for (size_t i = 0; i <= commit; i++)
		count += marks[i] && suspects[i];
	return count;
}

/* Broken commits come in rows, so one near a skipped one is worth less. */
static size_t distance_from_skips(const struct bisection *search, size_t commit)
{
	for (size_t distance = 1; distance < search->count; distance++)
		if ((distance <= commit &&
		     search->tallies[commit - distance].standing == SKIPPED) ||
		    (commit + distance < search->count &&
		     search->tallies[commit + distance].standing == SKIPPED))
			return distance;
	return search->count;
}

size_t ancestry_next(const struct bisection *search)
{
	auto_free bool *suspects = ancestry_suspects(search);
	auto_free size_t *cleared = xcalloc(search->count, sizeof(size_t));
	size_t total = 0, skips = 0, best = NO_CANDIDATE, most = 0;

	for (size_t i = 0; i < search->count; i++) {
		total += suspects[i];
		skips += search->tallies[i].standing == SKIPPED;
	}
	for (size_t i = 0; i < search->count && skips < MOST_SKIPS; i++) {
		const struct parents *parents = &search->parents[i];

		if (!suspects[i])
			continue;
		cleared[i] = parents->count == 1 ? cleared[parents->items[0]] + 1
						 : count_cleared(search, suspects, i);

		size_t worth = MIN(cleared[i], total - cleared[i]);

		if (search->tallies[i].standing != UNTESTED || worth <= most)
			continue;
		worth = MIN(worth, 4 * distance_from_skips(search, i));
		if (worth > most) {
			most = worth;
			best = i;
		}
	}
	return best;
}

struct boundary ancestry_boundary(const struct bisection *search)
{
	struct boundary boundary = { .introduced = true,
				     .before = NO_CANDIDATE,
				     .after = first_bad(search) };
	auto_free size_t *clearers = list_clearers(search, boundary.after);
	auto_free bool *suspects = ancestry_suspects(search);

	for (size_t i = 0; i < search->count; i++) {
		for (size_t j = 0; suspects[i] && j < search->parents[i].count; j++) {
			size_t good = clearers[search->parents[i].items[j]];

			if (good != NO_CANDIDATE && search->tallies[good].standing == GOOD &&
			    (boundary.before == NO_CANDIDATE ||
			     search->tallies[good].runs < search->tallies[boundary.before].runs))
				boundary.before = good;
		}
	}
	return boundary;
}
