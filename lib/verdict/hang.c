#include "verdict/hang.h"

#include "base/units.h"
#include "verdict/obstacle.h"
#include "wire/wire.h"

/* Frameworks take seconds to import, and several times longer from a cold disk. */
#define IMPORTS_TAKE_MS (30 * SECONDS)

static bool is_importing(const struct signature *stack)
{
	for (size_t i = 0; stack && i < stack->frame_count; i++)
		if (starts_with(stack->frames[i].file, "<frozen importlib") &&
		    !starts_with(signature_innermost(stack)->file, GUEST_WORKSPACE "/"))
			return true;
	return false;
}

static bool made_progress(const struct observation *seen)
{
	return seen->ended_late || facts_find(&seen->facts, FACT_PROGRESS) ||
	       (seen->printed_late && !seen->output_repeats &&
		!facts_find(&seen->facts, FACT_HEARTBEAT));
}

bool may_not_have_hung(struct error *doubt, const struct observation *seen,
		       const struct failure *failure)
{
	if (seen->limits.timeout_ms < IMPORTS_TAKE_MS && is_importing(failure->signature)) {
		auto_free char *message = xformat(
			_("after %s the script was still importing, which can be slow without being a hang"),
			duration_text(seen->limits.timeout_ms).text);

		return obstruct(doubt, CAUSE_TIMEOUT, message, _("run again with --timeout 60"));
	}
	if (seen->silence_ms < seen->duration_ms / 2 && seen->held_ms > seen->duration_ms / 2)
		return obstruct(
			doubt, CAUSE_TIMEOUT,
			_("most of the time went into passing on the script's output, so it may not hang at all"),
			_("have it print less, or run again with --quiet"));
	if (seen->connection_refused || facts_find(&seen->facts, FACT_NO_PEER))
		return obstruct(
			doubt, CAUSE_NETWORK,
			_("the script was waiting for a server or a peer that is not running"),
			_("start the server in a shell script, together with this one"));
	if (made_progress(seen))
		return obstruct(doubt, CAUSE_TIMEOUT,
				_("the script was still making progress at the deadline"),
				_("raise --timeout, so that it can finish or get stuck"));
	return false;
}
