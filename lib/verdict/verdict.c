#include "verdict/verdict.h"

#include <signal.h>

#include "base/units.h"
#include "verdict/failed_import.h"
#include "verdict/match.h"
#include "verdict/obstacle.h"
#include "verdict/throttle.h"
#include "verdict/unfinished.h"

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

enum verdict verdict_named(const char *name)
{
	enum verdict verdict = VERDICT_NOT_REPRODUCED;

	while (verdict != VERDICT_INCONCLUSIVE && !streq(name, verdict_name(verdict)))
		verdict++;
	return verdict;
}

enum verdict verdict_of_both(enum verdict one, enum verdict other)
{
	if (one == VERDICT_REPRODUCED || other == VERDICT_REPRODUCED)
		return VERDICT_REPRODUCED;
	if (one == VERDICT_DIFFERENT_FAILURE || other == VERDICT_DIFFERENT_FAILURE)
		return VERDICT_DIFFERENT_FAILURE;
	return one == other ? one : VERDICT_INCONCLUSIVE;
}

char *failure_family(const char *summary)
{
	static struct pattern varying = { .source = "-?\\b\\d[\\d.]*(?:e[-+]?\\d+)?" };
	auto_free char *normal = message_normalise(summary);

	return pattern_replace(&varying, normal, "N");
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

static bool ran_out_of_time(struct error *why, const struct observation *seen,
			    const struct expectation *want)
{
	if (seen->ending != ENDED_BY_DEADLINE || want->hang)
		return false;

	auto_free char *message = xformat(_("the script did not finish within %s"),
					  duration_text(seen->limits.timeout_ms).text);
	return obstruct(why, CAUSE_TIMEOUT, message,
			_("raise --timeout; if the hang is the bug, add --expect-hang"));
}

/* Whether a clean exit hides that part of the run never happened. */
static bool ended_cleanly_in_vain(struct judgement *out, const struct observation *seen,
				  const struct expectation *want)
{
	if (!seen->has_gpu && expects_error_of_gpu(want))
		return obstruct(
			&out->obstacle, CAUSE_GPU,
			_("the log's error is a GPU's, and the script had none"),
			_("run it in a GPU image with --gpus all, on a machine with an NVIDIA GPU"));
	if (seen->left_processes && !seen->is_python)
		return obstruct(
			&out->obstacle, CAUSE_AMBIGUOUS,
			_("the script ended while a program that it had started was still running"),
			_("end the shell script with 'wait', or stop that program in it"));
	if (seen->tracing == TRACED_IN_VAIN)
		return obstruct(
			&out->obstacle, CAUSE_AMBIGUOUS,
			_("the script may have passed its work by, and a trial that traced its lines ended in another way"),
			_("take out what lets it go on after an error or a lack, such as a try or an early exit"));
	if (seen->never_compiled)
		return obstruct(
			&out->obstacle, CAUSE_SKIPPED,
			_("the mode is for a script that compiles, and nothing was compiled under it"),
			_("have the script compile the function in question, or leave the mode out"));
	if (lost_a_part(&out->obstacle, &out->notes, seen))
		return true;
	return seen->launches_script && seen->runs_no_script &&
	       obstruct(&out->obstacle, CAUSE_SKIPPED,
			_("the shell script never started the Python file that it names"),
			_("put 'set -e' at its top, and let its errors be printed"));
}

/* A runner that finds no test exits with a status of its own. A failed test outranks skipped ones.
 */
static bool rests_on_tests(const struct failure *failure, const struct observation *seen)
{
	return (failure->kind == FAILURE_NONE || failure->kind == FAILURE_EXIT) &&
	       !facts_find(&seen->facts, FACT_TEST_FAILED);
}

static bool find_obstacle(struct judgement *out, const struct observation *seen,
			  const struct expectation *want)
{
	struct error *why = &out->obstacle;

	if (hit_a_limit(why, seen))
		return true;
	if (seen->doubt.message)
		return obstruct(why, seen->doubt.cause, seen->doubt.message, seen->doubt.advice);
	if (seen->runs_pip && seen->unreached_hosts.len && !seen->network)
		return obstruct(
			why, CAUSE_NETWORK,
			_("the script tried to install packages, and has no network"),
			_("name them with --with, and take the installing out of the script"));
	if (seen->unfit_python && out->failure.kind != FAILURE_NONE)
		return obstruct(why, CAUSE_MISSING_COMMAND, seen->unfit_python,
				_("choose another image, or leave --image out to have one chosen"));

	bool lacking = lacks_prerequisite(why, seen, &out->failure) || stopped_short(why, seen) ||
		       has_broken_import(why, seen);
	/* A script may swallow a refusal, and fail later for want of what it asked for. */
	bool may_be_refusal =
		lacking ? why->cause == CAUSE_NETWORK || why->cause == CAUSE_PERMISSION
			: out->failure.kind != FAILURE_NONE;

	return (may_be_refusal && was_refused(why, seen)) || lacking ||
	       ran_out_of_time(why, seen, want) ||
	       (rests_on_tests(&out->failure, seen) && skipped_tests(why, &out->notes, seen)) ||
	       (out->failure.kind == FAILURE_NONE && ended_cleanly_in_vain(out, seen, want));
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

static bool sounds_like_a_limit(const struct strv *evidence)
{
	static struct pattern words = {
		.source =
			"(?i)kill|abruptly|exited unexpectedly|new thread|temporarily|no space|shared memory|bus error"
	};

	strv_foreach(line, evidence)
		if (pattern_matches(&words, *line))
			return true;
	return false;
}

/*
 * The sandbox must not invent the bug. A limit can cause any hang, crash or status,
 * and its own errors count only if the operator set limits in order to see them.
 */
static bool limit_explains_match(const struct expectation *want, const struct observation *seen,
				 const struct match *match)
{
	auto_error struct error why = { 0 };

	if (!hit_a_limit(&why, seen))
		return false;

	int asked_for = why.cause == CAUSE_MEMORY ? SIGKILL : 0;

	if (want->hang || want->has_exit || log_ends_in_signal(want, asked_for))
		return true;
	if (want->signal)
		return want->signal != asked_for;
	return !seen->limits.chosen && sounds_like_a_limit(&match->evidence);
}

/* Whether the failure is for want of a credential file that the sandbox kept from the script. */
static bool lacked_credentials(struct judgement *out, const struct observation *seen)
{
	const struct failure *failure = &out->failure;

	if (failure->kind == FAILURE_NONE)
		return false;

	/* An exception says it all. After a plain exit, the reason is in what was said last. */
	const char *last_words = failure->kind == FAILURE_EXIT ? seen->last_words[1] : NULL;
	auto_free char *words = xformat("%s\n%s", failure->summary, last_words ? last_words : "");

	return failed_for_withheld_file(&out->obstacle, &seen->withheld, words);
}

static enum verdict decide(struct judgement *out, const struct observation *seen,
			   const struct expectation *want, const struct match *match)
{
	const struct error *doubt = &match->doubt;

	/* Even if that failure was expected, the sandbox invented it. */
	if (lacked_credentials(out, seen))
		return VERDICT_INCONCLUSIVE;

	bool obstructed = find_obstacle(out, seen, want) ||
			  wants_withheld_file(&out->obstacle, &seen->withheld);

	/* An expectation outranks an obstacle: a missing module can be the bug. */
	if (match->all && !seen->doubt_explains_failure &&
	    !limit_explains_match(want, seen, match) &&
	    (!lacks_kernels(seen, &out->failure) || expects_missing_kernels(want)) &&
	    !(obstructed && expectation_names_no_error(want))) {
		if (obstructed && out->obstacle.cause != CAUSE_AMBIGUOUS)
			strv_add_owned(&out->notes,
				       xformat(_("this counts because it was expected: %s"),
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
		if (guided)
			return _(
				"run it in a newer image to see whether it is fixed, and write the issue with 'repro report'");
		return _("add --expect-log FILE to check that this is the reported failure");
	case VERDICT_NOT_REPRODUCED:
		if (want->leak)
			return _(
				"compare the versions above with the reporter's; a slow leak needs a longer run");
		if (expects_too_many_files(want))
			return _(
				"give the reporter's limit on open files ('ulimit -n'), often --open-files 1024");
		if (guided)
			return _(
				"compare the versions above with the reporter's; if it fails only sometimes, try --seeds 0..99");
		return _(
			"if the bug is a wrong result, say what it looks like with --expect or --expect-nan");
	case VERDICT_DIFFERENT_FAILURE:
		return _(
			"try the reporter's versions; if this is the same bug in other words, match it with --expect TEXT");
	default:
		return judgement->obstacle.advice ? judgement->obstacle.advice : _("run again");
	}
}

void judge(struct judgement *out, const struct observation *seen, const struct expectation *want)
{
	CLEANUP(match_clear) struct match match = { 0 };
	auto_error struct error refusal = { 0 };
	const struct error *broken = &seen->broken;

	*out = (struct judgement){ .verdict = VERDICT_INCONCLUSIVE, .failure = failure_of(seen) };
	if (broken->message) {
		obstruct(&out->obstacle, broken->cause ? broken->cause : CAUSE_ENGINE,
			 broken->message, broken->advice);
	} else {
		match_expectation(&match, want, seen, &out->failure);
		out->verdict = decide(out, seen, want, &match);
		strv_add_all(&out->evidence, &match.evidence);
		strv_add_all(&out->notes, &match.notes);
		allow_for_cpu_limit(out, seen, want);
		if (out->verdict == VERDICT_NOT_REPRODUCED && was_refused(&refusal, seen))
			strv_add(&out->notes, refusal.message);
	}
	out->next = xstrdup(next_step(out, want));
}
