#include "verdict/throttle.h"

#include <signal.h>

#include "base/units.h"
#include "verdict/obstacle.h"

/* Machines differ in speed by more than a tenth anyway. */
static bool was_slowed(const struct observation *seen)
{
	return seen->cpu_limited_ms > 0 && seen->cpu_limited_ms >= seen->duration_ms / 10;
}

static bool mentions_timeout(const char *text)
{
	/* Not the name of an argument, as in "unexpected keyword argument 'timeout'". */
	static struct pattern words = {
		.source =
			"(?i)time[d_ -]*out(?!['=_])|deadline|took too long|too slow|\\bqueue\\.Empty\\b"
	};

	return text && pattern_matches(&words, text);
}

/* Whether a clock of the script's own ran out: an alarm, timeout(1), or a wait in a library. */
static bool script_gave_up(const struct judgement *judgement, const struct observation *seen)
{
	const struct failure *failure = &judgement->failure;

	strv_foreach(line, &judgement->evidence)
		if (mentions_timeout(*line))
			return true;
	return failure->signal == SIGALRM || mentions_timeout(failure->summary) ||
	       (seen->ending == ENDED_BY_EXIT && seen->status == 124);
}

/* Whether the verdict might have been another, had the script only been quicker. */
static bool rests_on_time(const struct judgement *judgement, const struct observation *seen,
			  const struct expectation *want)
{
	if (judgement->verdict == VERDICT_INCONCLUSIVE)
		return false;
	if (seen->ending == ENDED_BY_DEADLINE)
		return want->hang;
	return script_gave_up(judgement, seen);
}

void allow_for_cpu_limit(struct judgement *judgement, const struct observation *seen,
			 const struct expectation *want)
{
	if (!was_slowed(seen))
		return;

	double cpus = (double)seen->cpu_limit / 1000;
	auto_free char *limited = xstrdup(duration_text(seen->cpu_limited_ms).text);
	auto_free char *whole = xstrdup(duration_text(seen->duration_ms).text);

	if (!rests_on_time(judgement, seen, want)) {
		strv_add_format(
			&judgement->notes,
			_("the script ran at its limit of %g CPU for %s of %s, which changes timing and races"),
			cpus, limited, whole);
		return;
	}

	auto_free char *message = xformat(
		_("the script ran at its limit of %g CPU for %s of %s, so it may only have been slow"),
		cpus, limited, whole);

	obstruct(&judgement->obstacle, CAUSE_LIMIT, message,
		 _("raise REPRO_KUBE_CPU, or use a namespace that demands no CPU limit"));
	judgement->verdict = VERDICT_INCONCLUSIVE;
}
