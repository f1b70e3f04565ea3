#include "verdict/match.h"

#include <signal.h>

#include "base/text.h"
#include "base/units.h"
#include "verdict/hang.h"
#include "verdict/leak.h"
#include "verdict/obstacle.h"
#include "verdict/raised.h"

void match_clear(struct match *match)
{
	strv_clear(&match->evidence);
	strv_clear(&match->notes);
	error_clear(&match->doubt);
}

static bool match_sighting(struct match *match, const struct sighting *sighting)
{
	if (sighting->line) {
		strv_add(&match->evidence, sighting->line);
	} else if (sighting->gave_up) {
		error_fill(&match->doubt, ERROR_OTHER,
			   "the regular expression backtracks too much on this output");
		error_add_advice(&match->doubt, "simplify it, or use --expect TEXT");
		error_blame(&match->doubt, CAUSE_AMBIGUOUS);
	} else if (sighting->in_deprecation) {
		strv_add_owned(
			&match->notes,
			xformat(_("a deprecation warning has the expected name, which does not count: %s"),
				sighting->in_deprecation));
	} else if (sighting->in_file_name) {
		strv_add_format(&match->notes,
				_("the expected text is only in a name, which does not count: %s"),
				sighting->in_file_name);
	}
	return sighting->line != NULL;
}

/* The output has the expected word, and no trial could find out why. */
static bool cannot_tell(struct match *match, const struct sighting *sighting)
{
	auto_free char *message = xformat(
		_("it is not known whether this is a result or only a label: %s"), sighting->line);

	obstruct(&match->doubt, CAUSE_AMBIGUOUS, message,
		 _("if printing it is the bug, expect the whole phrase with --expect"));
	return false;
}

static bool is_only_a_word(struct match *match, const struct sighting *sighting)
{
	strv_add_format(
		&match->notes,
		_("this does not count, as it was only printed, and neither raised nor computed: %s"),
		sighting->line);
	return false;
}

/* Until a traced trial says otherwise, a name in the output of the user's script counts. */
static bool match_exception(struct match *match, const char *name, const struct sighting *sighting,
			    const struct observation *seen, const struct failure *failure)
{
	const struct fact *shown = find_shown_exception(name, seen);

	if (!sighting->line && shown) {
		strv_add(&match->evidence, shown->subject);
		return true;
	}
	if (!sighting->line || failed_of_exception(name, sighting->line, seen, failure))
		return match_sighting(match, sighting);
	/* A failed assertion that names it says that it was missed, though another test raised it.
	 */
	if (failure->kind == FAILURE_EXCEPTION && strstr(failure->summary, name))
		return is_only_a_word(match, sighting);
	if (survived_exception(name, seen) ||
	    (seen->tracing == NOT_TRACED && !seen->runs_no_script))
		return match_sighting(match, sighting);
	if (facts_find(&seen->facts, FACT_LABEL) || failure->kind == FAILURE_EXCEPTION)
		return is_only_a_word(match, sighting);
	return cannot_tell(match, sighting);
}

static void add_nan_in_training(struct match *match, const struct fact *fact)
{
	const char *holder = streq(fact->subject, "gradient") ? "gradient" : "parameter";

	if (*fact->file)
		strv_add_format(&match->evidence, "NaN in a %s, at %s:%lld", holder, fact->file,
				(long long)fact->line);
	else
		strv_add_format(&match->evidence, "NaN in a %s", holder);
}

/* The same for NaN. A script that never spells the word is not traced. */
static bool match_printed_nan(struct match *match, const struct sighting *sighting,
			      const struct observation *seen)
{
	const struct fact *computed = facts_find(&seen->facts, FACT_COMPUTED_NAN);

	if (computed) {
		strv_add(&match->evidence, computed->subject);
		return true;
	}
	if (!sighting->line || seen->tracing == NOT_TRACED || seen->library_printed_nan)
		return match_sighting(match, sighting);
	if (seen->tracing != TRACED)
		return cannot_tell(match, sighting);
	/* If that trial printed no NaN at all, this one's came by chance, and so was computed. */
	return facts_find(&seen->facts, FACT_LABEL) ? is_only_a_word(match, sighting)
						    : match_sighting(match, sighting);
}

/* A NaN in a gradient or a parameter counts, whatever the output is. */
static bool match_nan(struct match *match, const struct sighting *sighting,
		      const struct observation *seen)
{
	const struct fact *in_training = facts_find(&seen->facts, FACT_NAN_IN_TRAINING);
	CLEANUP(match_clear) struct match printed = { 0 };

	if (!in_training)
		return match_printed_nan(match, sighting, seen);
	if (match_printed_nan(&printed, sighting, seen))
		strv_add_all(&match->evidence, &printed.evidence);
	add_nan_in_training(match, in_training);
	return true;
}

static bool died_of(const struct observation *seen, const struct failure *failure, int signal)
{
	if (seen->ending == ENDED_BY_SIGNAL && seen->status == signal)
		return true;
	return failure->signal == signal ||
	       (signal == SIGKILL && failure->kind == FAILURE_OOM && !seen->is_python);
}

static bool match_signal(struct match *match, const struct observation *seen,
			 const struct failure *failure, int signal)
{
	if (died_of(seen, failure, signal))
		strv_add(&match->evidence, failure->summary);
	else if (find_crash(&seen->dumps, signal))
		strv_add_owned(&match->evidence,
			       xformat("%s in a child process", signal_text(signal).text));
	else
		return false;
	return true;
}

static bool match_hang(struct match *match, const struct observation *seen,
		       const struct failure *failure)
{
	if (seen->ending != ENDED_BY_DEADLINE || may_not_have_hung(&match->doubt, seen, failure))
		return false;
	strv_add(&match->evidence, failure->summary);
	return true;
}

/* Whether an error that was printed is one that the run, or a part of it, failed of. */
static bool was_fatal(const struct signature *error, const struct failure *failure)
{
	if (error->role == ROLE_CHAINED || error->role == ROLE_IGNORED)
		return false;
	return (error->role == ROLE_TASK && !error->maybe_caught) || error == failure->signature ||
	       (error->kind == SIGNATURE_COMPILER && failure->kind != FAILURE_NONE);
}

struct nearest {
	enum likeness likeness;
	const struct signature *wanted;
	bool survived; /* the same error was printed, and not fatal */
};

static void consider(struct nearest *nearest, const struct signature *wanted,
		     const struct signature *seen, bool fatal)
{
	enum likeness likeness = signature_compare(wanted, seen);

	if (!fatal) {
		nearest->survived |= likeness == SAME;
	} else if (likeness > nearest->likeness) {
		nearest->likeness = likeness;
		nearest->wanted = wanted;
	}
}

static void look_for_error(struct nearest *nearest, const struct signature *wanted,
			   const struct observation *seen, const struct failure *failure)
{
	for (size_t i = 0; failure->kind != FAILURE_NONE && i < seen->uncaught.count; i++)
		consider(nearest, wanted, &seen->uncaught.items[i],
			 seen->uncaught.items[i].role != ROLE_CHAINED ||
				 &seen->uncaught.items[i] == failure->signature);
	for (size_t i = 0; i < seen->printed.count; i++)
		consider(nearest, wanted, &seen->printed.items[i],
			 was_fatal(&seen->printed.items[i], failure));
}

static void look_for_crash(struct nearest *nearest, const struct signature *wanted,
			   const struct observation *seen, const struct failure *failure)
{
	const struct signature *dumped = find_crash(&seen->dumps, wanted->signal);
	const struct signature *printed = find_crash(&seen->printed, wanted->signal);
	/* Native frames are printed, and Python's are dumped: compare the two together. */
	struct signature crash = { .kind = SIGNATURE_SIGNAL,
				   .signal = wanted->signal,
				   .message = "" };

	if (!died_of(seen, failure, wanted->signal) && !dumped &&
	    (!printed || printed->role != ROLE_TASK))
		return;
	if (printed)
		crash = *printed;
	crash.recorded = native_crash(&seen->native, wanted->signal);
	if (dumped && dumped->frame_count) {
		crash.frames = dumped->frames;
		crash.frame_count = dumped->frame_count;
	}
	consider(nearest, wanted, &crash, true);
}

static void explain_other_place(struct match *match, const struct signature *wanted)
{
	const struct frame *frame = signature_innermost(wanted);

	if (!frame || wanted->native.len)
		strv_add(&match->notes,
			 _("the signal is the same, but the log has it in other code"));
	else if (frame->source)
		strv_add_format(&match->notes,
				_("the error is the same, but the log has it at %s:%ld in %s: %s"),
				frame->file, frame->line, frame->function, frame->source);
	else
		strv_add_format(&match->notes,
				_("the error is the same, but the log has it at %s:%ld in %s"),
				frame->file, frame->line, frame->function);
}

static void explain_near_miss(struct match *match, const struct nearest *nearest,
			      const struct signatures *log, const struct failure *failure)
{
	const struct frame *logged = signature_innermost(signatures_final(log));

	if (logged && strstr(logged->file, ":\\"))
		strv_add(
			&match->notes,
			_("the log is from Windows and the sandbox is Linux: a bug of Windows alone cannot show here"));
	if (nearest->likeness == ALIKE_BUT_NUMBERS) {
		strv_add(&match->notes, _("the messages differ only in their numbers"));
	} else if (nearest->likeness == ALIKE_BUT_PLACE) {
		explain_other_place(match, nearest->wanted);
	} else if (nearest->survived && failure->kind != FAILURE_NONE) {
		strv_add(&match->notes,
			 _("the log's error was printed too, but the script did not end of it"));
	} else if (nearest->survived) {
		const struct signature *final = signatures_final(log);
		auto_free char *text =
			text_shell_word(*final->message ? final->message : final->type);

		error_fill(&match->doubt, ERROR_OTHER,
			   "the script printed the log's error, yet carried on to a clean end");
		error_add_advice(&match->doubt, "if printing it is the bug, use --expect %s", text);
		error_blame(&match->doubt, CAUSE_AMBIGUOUS);
	}
}

static bool match_log(struct match *match, const struct signatures *log,
		      const struct observation *seen, const struct failure *failure)
{
	struct nearest nearest = { 0 };

	for (size_t i = 0; i < log->count; i++) {
		if (log->items[i].kind == SIGNATURE_SIGNAL)
			look_for_crash(&nearest, &log->items[i], seen, failure);
		else
			look_for_error(&nearest, &log->items[i], seen, failure);
	}
	if (nearest.likeness != SAME) {
		nearest.survived &= !seen->quotes_traceback;
		explain_near_miss(match, &nearest, log, failure);
		return false;
	}

	bool is_the_failure =
		failure->signature && signature_compare(nearest.wanted, failure->signature) == SAME;
	strv_add_owned(&match->evidence, is_the_failure && failure->kind != FAILURE_EXIT
						 ? xstrdup(failure->summary)
						 : signature_summary(nearest.wanted));
	return true;
}

/* Whether the script's own line named something that is not there, as a typo does. */
static bool may_be_typo(const struct failure *failure)
{
	const struct signature *error = failure->signature;

	if (failure->kind != FAILURE_EXCEPTION || !error->frame_count)
		return false;

	const struct frame *frame = signature_innermost(error);

	if (frame != error->frames && streq(frame->function, "__getattr__"))
		frame--;
	return !in_library(frame) &&
	       (streq(error->type, "AttributeError") || streq(error->type, "ImportError") ||
		(streq(error->type, "TypeError") && strstr(error->message, " argument")));
}

static bool match_exit(struct match *match, const struct expectation *want,
		       const struct observation *seen, const struct failure *failure)
{
	if (seen->ending != ENDED_BY_EXIT || seen->status != want->exit ||
	    (want->exit_is_plain && failure->kind != FAILURE_EXIT))
		return false;
	if (expectation_names_no_error(want) && may_be_typo(failure)) {
		auto_free char *message =
			xformat(_("the status came from what may be a typo: %s"), failure->summary);

		obstruct(&match->doubt, CAUSE_AMBIGUOUS, message,
			 _("if that error is the bug, name it with --expect"));
		return false;
	}
	strv_add_owned(&match->evidence, xformat("exit status %d", want->exit));
	return true;
}

static void doubt_caught_error(struct match *match, const struct fact *caught)
{
	auto_free char *message = xformat(
		_("the script caught the expected error, and carried on to a clean end: %s"),
		caught->subject);

	obstruct(&match->doubt, CAUSE_AMBIGUOUS, message,
		 _("if that error is the bug, let it through, or print it"));
}

void match_expectation(struct match *out, const struct expectation *want,
		       const struct observation *seen, const struct failure *failure)
{
	const struct fact *caught = find_caught_error(want, seen);
	bool all = !expectation_is_empty(want);

	for (size_t i = 0; i < seen->sightings.count; i++) {
		const struct sighting *sighting = &seen->sightings.items[i];

		if (i < want->texts.len && is_exception_name(want->texts.items[i]))
			all &= match_exception(out, want->texts.items[i], sighting, seen, failure);
		else if (i < want->texts.len + want->regexes.len)
			all &= match_sighting(out, sighting);
		else
			all &= match_nan(out, sighting, seen);
	}
	for (size_t i = 0; i < want->log_count; i++)
		all &= match_log(out, &want->logs[i], seen, failure);
	if (want->signal)
		all &= match_signal(out, seen, failure, want->signal);
	if (want->has_exit)
		all &= match_exit(out, want, seen, failure);
	if (want->hang)
		all &= match_hang(out, seen, failure);
	if (want->leak)
		all &= match_leak(out, want, seen, failure);
	/* One run never shows a slowdown or a divergence. */
	all &= !(want->slower > 0) && !want->different;
	if (!all && caught && !out->doubt.message)
		doubt_caught_error(out, caught);
	out->all = all;
}
