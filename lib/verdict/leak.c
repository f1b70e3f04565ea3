#include "verdict/leak.h"

#include <sys/param.h>

#include "base/units.h"
#include "verdict/growth.h"
#include "verdict/obstacle.h"

/* A script that loads its data and then fails has a rising curve too. */
static bool failed_otherwise(const struct expectation *want, const struct failure *failure)
{
	static struct pattern lack = {
		.source = "(?i)MemoryError|out of memory|allocate memory|bad_alloc"
	};
	struct expectation rest = *want;

	rest.leak = false;
	if (failure->kind == FAILURE_NONE || failure->kind == FAILURE_TIMEOUT ||
	    failure->kind == FAILURE_OOM || !expectation_is_empty(&rest))
		return false;
	return !pattern_matches(&lack, failure->summary);
}

static char *explain_doubt(struct growth growth, const struct observation *seen)
{
	const struct memory_curve *curve = &seen->timeline.memory;
	const struct short_text size = size_text(MAX(growth.bytes, 0));

	switch (growth.shape) {
	case GROWTH_TOO_SHORT:
		return xformat(
			_("the script worked for %s, without its imports, which is too short to tell a leak"),
			duration_text(curve->count ? curve->points[curve->count - 1].ms : 0).text);
	case GROWTH_SLIGHT:
		return xformat(
			_("memory grew by only %s in the second half of the run, which is too little to tell a leak"),
			size.text);
	case GROWTH_PREALLOCATED:
		return xformat(
			_("memory grew by %s within what was allocated earlier: it may be a buffer that fills, or a leak that is still small"),
			size.text);
	default:
		return xstrdup(_(
			"memory neither grew steadily nor stayed level: it may be a cache that is filling, or a leak"));
	}
}

static void add_evidence(struct match *match, struct growth growth)
{
	strv_add_format(&match->evidence, "%s keeps growing: by %s in the last %s",
			growth.shape == GROWTH_UNTOUCHED ? "allocated memory" : "memory",
			size_text(growth.bytes).text, duration_text(growth.ms).text);
}

bool match_leak(struct match *match, const struct expectation *want, const struct observation *seen,
		const struct failure *failure)
{
	const struct growth growth = growth_of(&seen->timeline.memory);

	if (failed_otherwise(want, failure))
		return false;
	if (growth.shape == GROWTH_STEADY || growth.shape == GROWTH_UNTOUCHED) {
		add_evidence(match, growth);
		return true;
	}
	if (growth.shape != GROWTH_LEVEL) {
		auto_free char *message = explain_doubt(growth, seen);

		obstruct(
			&match->doubt, CAUSE_AMBIGUOUS, message,
			_("repeat the work in a loop for ten seconds or more, and end the script with that loop"));
	} else if (seen->has_gpu) {
		obstruct(
			&match->doubt, CAUSE_AMBIGUOUS,
			_("the machine's memory stayed level, but a GPU's is not measured"),
			_("assert on the GPU's memory in the script, and leave --expect-leak out"));
	}
	return false;
}
