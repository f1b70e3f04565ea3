#include "search/culprit.h"

#include <sys/param.h>

#include "base/base.h"

/* Test the changes that were kept, together with the candidates among the first `prefix`. */
static bool test_prefix(const struct culprit_search *search, const bool *kept,
			const bool *candidates, size_t prefix)
{
	auto_free bool *made = xcalloc(search->count, sizeof(*made));

	for (size_t i = 0; i < search->count; i++)
		made[i] = kept[i] || (candidates[i] && i < prefix);
	return search->test(search->context, made);
}

/* The shortest prefix that shows the bug; that of `enough` does, and the empty one does not. */
static size_t shortest_prefix(const struct culprit_search *search, const bool *kept,
			      const bool *candidates, size_t enough)
{
	size_t too_few = 0;

	/* The likeliest are first, so look near the start before halving. */
	for (size_t step = 1; enough - too_few > 1; step *= 2) {
		step = MIN(step, (enough - too_few) / 2);

		size_t prefix = too_few + step;

		if (test_prefix(search, kept, candidates, prefix))
			enough = prefix;
		else
			too_few = prefix;
	}
	return enough;
}

void culprit_narrow(bool *made, const struct culprit_search *search)
{
	auto_free bool *kept = xcalloc(search->count + 1, sizeof(*kept));
	size_t found = 0;

	/* The last change of that prefix is needed; go on among those before it. */
	for (size_t enough = search->count; enough;) {
		enough = shortest_prefix(search, kept, made, enough) - 1;
		kept[enough] = true;
		found++;
		if (test_prefix(search, kept, made, 0))
			break;
	}
	memcpy(made, kept, search->count * sizeof(*made));
	/* A change may have been needed only beside one that has gone since. */
	for (size_t i = 0; found > 1 && i < search->count; i++) {
		if (!made[i])
			continue;
		made[i] = false;
		made[i] = !search->test(search->context, made);
		found -= !made[i];
	}
}
