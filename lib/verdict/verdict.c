#include "verdict/verdict.h"

#include <signal.h>

#include "base/units.h"
#include "verdict/match.h"
#include "verdict/obstacle.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_NOT_REPRODUCED] = "not-reproduced",
		[VERDICT_REPRODUCED] = "reproduced",
		[VERDICT_DIFFERENT_FAILURE] = "different-failure",
		[VERDICT_INCONCLUSIVE] = "inconclusive",
	};

	return names[verdict];
}

void judgement_clear(struct judgement *judgement)
{
	free(judgement->failure.summary);
	error_clear(&judgement->obstacle);
	strv_clear(&judgement->evidence);
	strv_clear(&judgement->notes);
	free(judgement->next);
	*judgement = (struct judgement){ 0 };
}

static bool obstruct(struct error *why, const char *cause, const char *message, const char *advice)
{
	error_fill(why, ERROR_OTHER, "%s", message);
	if (advice)
		error_add_advice(why, "%s", advice);
	error_blame(why, cause);
	return true;
}

static bool ran_out_of_time(struct error *why, const struct observation *seen,
			    const struct expectation *want)
{
	if (seen->ending != ENDED_BY_DEADLINE || want->hang)
		return false;

	auto_free char *message = xformat("the script did not finish within %s",
					  duration_text(seen->limits.timeout_ms).text);
	return obstruct(why, "timeout", message,
			"raise --timeout; if the hang is the bug, add --expect-hang");
}

/* A thread, a worker or one program of a shell script that died while the whole went on. */
static const struct signature *find_casualty(const struct observation *seen)
{
	for (size_t i = seen->printed.count; i--;) {
		const struct signature *error = &seen->printed.items[i];

		if (error->role == ROLE_TASK || (error->role == ROLE_PRINTED && !seen->is_python))
			return error;
	}
	return find_crash(&seen->dumps, 0);
}

/* Whether a clean exit hides that part of the run never happened. */
static bool ended_cleanly_in_vain(struct judgement *out, const struct observation *seen)
{
	const struct signature *casualty = find_casualty(seen);

	if (!casualty)
		return false;
	if (error_lacks_prerequisite(&out->obstacle, seen, &seen->printed, casualty))
		return true;

	auto_free char *summary = signature_summary(casualty);
	auto_free char *message =
		xformat("the exit status was 0, but a part of the run failed: %s", summary);
	if (seen->is_python) {
		strv_add(&out->notes, message);
		return false;
	}
	return obstruct(
		&out->obstacle, "ambiguous", message,
		"start the shell script with 'set -e', or say what the bug looks like with --expect");
}

static bool find_obstacle(struct judgement *out, const struct observation *seen,
			  const struct expectation *want)
{
	struct error *why = &out->obstacle;

	if (hit_a_limit(why, seen) || ran_out_of_time(why, seen, want))
		return true;
	if (seen->gpu_doubt)
		return obstruct(
			why, "gpu", seen->gpu_doubt,
			"choose a GPU image whose CUDA this driver supports, or ask for the CPU with --gpus none");
	if (out->failure.kind == FAILURE_NONE)
		return ended_cleanly_in_vain(out, seen);
	return lacks_prerequisite(why, seen, &out->failure);
}

static bool log_ends_in_signal(const struct expectation *want, int except)
{
	for (size_t i = 0; i < want->log_count; i++) {
		const struct signature *crash = find_crash(&want->logs[i], 0);

		if (crash && crash->signal != except)
			return true;
	}
	return false;
}

/*
 * A limit can itself cause a hang, a crash or an exit status, and the sandbox must
 * not invent the bug. Only being killed for memory can be asked for outright.
 */
static bool limit_explains_match(const struct expectation *want, const struct observation *seen)
{
	auto_error struct error why = { 0 };
	int asked_for = seen->oom_kills ? SIGKILL : 0;

	return hit_a_limit(&why, seen) &&
	       (want->hang || want->has_exit || log_ends_in_signal(want, asked_for) ||
		(want->signal && want->signal != asked_for));
}

static enum verdict decide(struct judgement *out, const struct observation *seen,
			   const struct expectation *want, const struct match *match)
{
	const struct error *doubt = &match->doubt;
	bool obstructed = find_obstacle(out, seen, want);

	/* An expectation outranks an obstacle: a missing module can be the bug. */
	if (match->all && !limit_explains_match(want, seen)) {
		if (obstructed && !streq(out->obstacle.cause, "ambiguous"))
			strv_add_owned(&out->notes,
				       xformat("this counts because it was expected: %s",
					       out->obstacle.message));
		error_clear(&out->obstacle);
		return VERDICT_REPRODUCED;
	}
	if (obstructed || (doubt->message &&
			   obstruct(&out->obstacle, doubt->cause, doubt->message, doubt->advice)))
		return VERDICT_INCONCLUSIVE;
	if (out->failure.kind == FAILURE_NONE)
		return VERDICT_NOT_REPRODUCED;
	return expectation_is_empty(want) ? VERDICT_REPRODUCED : VERDICT_DIFFERENT_FAILURE;
}

static const char *next_step(const struct judgement *judgement, const struct expectation *want)
{
	bool guided = !expectation_is_empty(want);

	switch (judgement->verdict) {
	case VERDICT_REPRODUCED:
		return guided ? "run it in a newer image to see whether it is fixed, and attach the record to the report"
			      : "add --expect-log FILE to check that this is the reported failure";
	case VERDICT_NOT_REPRODUCED:
		return guided ? "compare the versions above with the reporter's; if it fails only sometimes, try another --seed"
			      : "if the bug is a wrong result, say what it looks like with --expect or --expect-nan";
	case VERDICT_DIFFERENT_FAILURE:
		return "this release may lack what the script uses, or reject it on purpose: try the reporter's version";
	default:
		return judgement->obstacle.advice ? judgement->obstacle.advice : "run again";
	}
}

void judge(struct judgement *out, const struct observation *seen, const struct expectation *want)
{
	CLEANUP(match_clear) struct match match = { 0 };
	const struct error *broken = &seen->broken;

	*out = (struct judgement){ .verdict = VERDICT_INCONCLUSIVE, .failure = failure_of(seen) };
	if (broken->message) {
		obstruct(&out->obstacle, broken->cause ? broken->cause : "engine", broken->message,
			 broken->advice);
	} else {
		match_expectation(&match, want, seen, &out->failure);
		out->verdict = decide(out, seen, want, &match);
		strv_add_all(&out->evidence, &match.evidence);
		strv_add_all(&out->notes, &match.notes);
	}
	out->next = xstrdup(next_step(out, want));
}
