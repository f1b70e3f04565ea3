#include "verdict/unfinished.h"

#include "verdict/obstacle.h"

/* When at most one test in so many is skipped, the suite is taken to have run. */
#define FEW_SKIPPED 5

/* $1 is the fact's subject. With no advice, that is a command which some package has. */
static const struct reason {
	enum cause cause;
	const char *meaning, *advice;
} reasons[FACT_KIND_COUNT] = {
	[FACT_NO_MODULE] = { CAUSE_MISSING_MODULE, N_("the image has no module '$1'"),
			     N_("add its package with --with; if its absence is the bug, add --expect 'No module named'") },
	[FACT_NO_FILE] = { CAUSE_MISSING_FILE, N_("the script did not find '$1'"),
			   N_("put it beside the script, or use --dir or --mount; if its absence is the bug, name it with --expect") },
	[FACT_NO_DATA] = { CAUSE_MISSING_FILE, N_("a file that the script needs is missing"),
			   N_("put it beside the script, or use --dir or --mount; if its absence is the bug, name it with --expect") },
	[FACT_NO_COMMAND] = { CAUSE_MISSING_COMMAND, N_("the image has no command '$1'"), NULL },
	[FACT_NO_ARGUMENT] = { CAUSE_MISSING_INPUT,
			       N_("the script's arguments are not what it needs"),
			       N_("give them after --") },
	[FACT_NO_VARIABLE] = { CAUSE_MISSING_INPUT, N_("the script needs the variable $1"),
			       N_("set it with -e NAME=VALUE, or start the script with its launcher") },
	[FACT_NO_GPU] = { CAUSE_GPU, N_("the script needs a GPU that it could not use"),
			  N_("run it in a GPU image with --gpus all, on a machine with an NVIDIA GPU") },
	[FACT_NO_SERVER] = { CAUSE_NETWORK, N_("the script needs a server that is not running"),
			     N_("start the server in a shell script, together with this one") },
	[FACT_BAD_SYNTAX] = { CAUSE_SCRIPT, N_("the script is not valid Python here: $1"),
			      N_("mend the script, or choose an image with the Python that it is written for") },
	[FACT_UNDEFINED_NAME] = { CAUSE_SCRIPT, N_("the script uses '$1', and never defines it"),
				  N_("add the import or the definition that is missing") },
	[FACT_NO_CODE] = { CAUSE_SKIPPED, N_("the script has no code"),
			   N_("check that this is the right file") },
	[FACT_ONLY_PRINTS] = { CAUSE_SKIPPED, N_("the script does nothing but print: $1"),
			       N_("check that this is the right file") },
	[FACT_NOT_CALLED] = { CAUSE_SKIPPED, N_("the script defines '$1', and never runs it"),
			      N_("add the call; run tests with: repro run --image NAME -- python -m pytest FILE") },
	[FACT_NOT_REACHED] = { CAUSE_SKIPPED,
			       N_("a condition kept the script from all of its work"),
			       N_("choose an image that meets the condition, or take it out") },
	[FACT_REPORTED_NOT_RUN] = { CAUSE_SKIPPED, N_("the line that fails in the log never ran"),
				    N_("check that the script and its arguments are the reporter's") },
	[FACT_SUSPECT_SKIP] = { CAUSE_SKIPPED, N_("a test was skipped: $1"),
				N_("give that test what it needs, or leave it out if it is not the one") },
	[FACT_CUT_SHORT] = { CAUSE_AMBIGUOUS,
			     N_("the script caught an error that ended its work: $1"),
			     N_("if that error is the bug, name it with --expect") },
};

/* Fill `why` with a message and the fact's place. */
static bool obstruct_at(struct error *why, const struct observation *seen, const struct fact *fact)
{
	const struct reason *reason = &reasons[fact->kind];
	auto_free char *message = fill_in(reason->meaning, fact->subject);
	auto_free char *advice = reason->advice ? xstrdup(translate(reason->advice))
						: system_advice(fact->subject, seen->system_source);

	if (*fact->file)
		set_owned(&message,
			  xformat("%s (%s:%lld)", message, fact->file, (long long)fact->line));
	return obstruct(why, reason->cause, message, advice);
}

bool stopped_short(struct error *why, const struct observation *seen)
{
	facts_foreach(fact, &seen->facts) {
		bool is_error = fact->kind == FACT_CUT_SHORT || fact->kind == FACT_SWALLOWED;

		/* Only a library's words say that it found no GPU, or no network. */
		if (is_error && words_name_an_obstacle(why, seen, fact->subject))
			return true;
		if (reasons[fact->kind].meaning)
			return obstruct_at(why, seen, fact);
	}
	return false;
}

bool skipped_tests(struct error *why, struct strv *notes, const struct observation *seen)
{
	static struct pattern device = { .source = "(?i)cuda|gpu" };
	const struct facts *facts = &seen->facts;
	const struct fact *first = facts_find(facts, FACT_TEST_SKIPPED);
	size_t ran = facts_count(facts, FACT_TEST_PASSED) + facts_count(facts, FACT_TEST_FAILED);
	size_t skipped = facts_count(facts, FACT_TEST_SKIPPED);

	if (!first)
		return !ran && facts_find(facts, FACT_TEST_RUNNER) &&
		       obstruct(why, CAUSE_SKIPPED, _("no test was found"),
				_("see why with the runner's -v"));

	auto_free char *message = fill_in(reasons[FACT_SUSPECT_SKIP].meaning, first->subject);

	facts_foreach(fact, facts)
		if (fact->kind == FACT_TEST_SKIPPED && pattern_matches(&device, fact->subject))
			return obstruct(why, ran ? CAUSE_GPU : CAUSE_SKIPPED, message,
					translate(reasons[FACT_NO_GPU].advice));
	/* In a script, the review then reads why each is skipped. */
	if (seen->runs_no_script ? skipped * FEW_SKIPPED > ran + skipped : skipped >= ran)
		return obstruct(why, CAUSE_SKIPPED, message,
				translate(reasons[FACT_SUSPECT_SKIP].advice));
	strv_add(notes, message);
	return false;
}

static bool passed_through_own_code(const struct signature *error)
{
	for (size_t i = 0; i < error->frame_count; i++)
		if (!in_library(&error->frames[i]))
			return true;
	return false;
}

/* A thread, a worker or one program of a shell script that died while the whole went on. */
static const struct signature *find_casualty(const struct observation *seen)
{
	const struct signature *crash = find_crash(&seen->dumps, 0);

	for (size_t i = seen->printed.count; !crash && i--;)
		if (seen->printed.items[i].role == ROLE_TASK)
			return &seen->printed.items[i];
	return crash;
}

bool lost_a_part(struct error *why, struct strv *notes, const struct observation *seen)
{
	const struct signature *casualty = find_casualty(seen);
	const struct fact *fact = facts_find(&seen->facts, FACT_TEST_FAILED);

	if (!fact)
		fact = facts_find(&seen->facts, FACT_DEAD_WORKER);
	if (!casualty && !fact)
		return false;

	auto_free char *summary = casualty ? signature_summary(casualty) : xstrdup(fact->subject);
	auto_free char *message =
		xformat(_("the exit status was 0, but a part of the run failed: %s"), summary);

	/* A library's own thread, such as one that reports statistics, is no part of the work. */
	if (!fact && seen->is_python && casualty->kind != SIGNATURE_SIGNAL &&
	    !passed_through_own_code(casualty)) {
		strv_add(notes, message);
		return false;
	}
	return obstruct(
		why, CAUSE_AMBIGUOUS, message,
		_("say what the bug looks like with --expect, or make the script fail when a part does"));
}
