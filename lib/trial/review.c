#include "trial/review.h"

#include "base/text.h"
#include "trial/printed.h"
#include "verdict/questions.h"
#include "verdict/verdict.h"

#define QUESTIONS_FILE GUEST_RUNTIME "/questions"
/* A tracer slows a tight loop of the user's own by about ten times. */
#define TRACED_PATIENCE(first_ms) ((first_ms)*20 + 30 * SECONDS)
#define NOTICEABLE_MS (3 * SECONDS)
#define REVIEW_TIMEOUT_MS (60 * SECONDS)
/* It is a package, and starts isolated from the script's folder and the image's settings. */
#define START_REVIEW "import sys; sys.path.append('" GUEST_RUNTIME "'); import review.__main__"

/*
 * Whether a script runs straight through and asks for nothing, so that the review would find
 * nothing. This only saves time. The words are those of review/lacks.py and review/unstarted.py.
 */
static bool is_plain(const struct trial *trial, const struct bug_case *bug)
{
	static struct pattern turns = {
		.source =
			"(?i)\\b(?:if|for|while|try|with|def|class|assert)\\b|[^\\x01-\\x7f]|"
			"glob|dir\\(|walk|read|load|capture|env|arg|stdin|fire|pool|which|find_spec|"
			"system|popen|subprocess|cuda|[gnxt]pu|skip|usage|module|install"
	};
	static struct pattern code = {
		.source = "(?m)^(?:pass|[\\w.]+ ?[(=,]|import |from |raise )"
	};
	const char *text = str_text(&bug->text);
	auto_strv struct strv beside = { 0 };

	if (!trial->seen.is_python || !bug->script || pattern_matches(&turns, text) ||
	    !pattern_matches(&code, text))
		return false;
	files_named_by(&beside, bug->folder, bug->script, text, &bug->command);
	return !beside.len;
}

static int send_review(struct link *link, const struct guest_kit *guest, const char *questions,
		       struct error *err)
{
	if (guest_files_send(guest->review, link, err) < 0)
		return -1;
	return link_send_file(link, QUESTIONS_FILE, 0600,
			      (struct blob){ questions, strlen(questions) }, err);
}

static int ask_review(struct facts *out, struct session *session, const struct guest_kit *guest,
		      const char *questions, struct error *err)
{
	auto_strv struct strv args = { 0 };
	auto_str struct str report = { 0 };
	auto_printed struct printed printed = { 0 };
	const struct command command = { .args = &args,
					 .env = &session->env,
					 .dir = GUEST_WORKSPACE,
					 .timeout_ms = REVIEW_TIMEOUT_MS,
					 .input = QUESTIONS_FILE,
					 .on_output = printed_collect,
					 .context = &printed };

	strv_add_each(&args, session->inventory.interpreter, "-I", "-S", "-B", "-c", START_REVIEW,
		      NULL);
	if (send_review(&session->link, guest, questions, err) < 0 ||
	    link_run(&report, &session->link, &command, err) < 0)
		return -1;

	auto_free char *last_words = text_one_line(str_text(&printed.errors), KIB);

	if (wire_get_number(&report, "exit", -1) != 0)
		return error_set(err, "%s", last_words);
	facts_read(out, str_text(&printed.output));
	return 0;
}

void review_run(struct trial *trial, const struct trial_plan *plan)
{
	auto_error struct error err = { 0 };

	if (plan->traced_for)
		trial->questions = xformat("%straced\t\t\t0\n", plan->traced_for);
	else
		trial->questions = questions_about(&trial->seen, &plan->bug->expect);
	if (!trial->questions || !trial->session.inventory.interpreter ||
	    (!questions_doubt_a_word(trial->questions) && is_plain(trial, plan->bug)))
		return;
	if (ask_review(&trial->answers, &trial->session, plan->guest, trial->questions, &err) < 0) {
		trial->seen.tracing = UNREVIEWED;
		strv_add_format(&trial->notes, _("the script's source could not be reviewed: %s"),
				err.message);
	}
}

bool review_needs_trace(const struct trial *trial)
{
	return facts_find(&trial->answers, FACT_NEEDS_TRACE);
}

static char *describe_end(const struct observation *seen)
{
	auto_free char *summary = failure_of(seen).summary;

	return failure_family(summary ? summary : "");
}

static bool ended_alike(const struct observation *first, const struct observation *second)
{
	auto_free char *one = describe_end(first), *other = describe_end(second);

	return !second->broken.message && first->status == second->status && streq(one, other);
}

void review_trace(struct trial *first, const struct trial_plan *plan)
{
	const struct expectation *want = &plan->bug->expect;
	struct trial_settings settings = *plan->settings;
	struct trial_plan traced = *plan;
	CLEANUP(trial_clear) struct trial second = { 0 };

	settings.save = NULL;
	if (first->seen.ending != ENDED_BY_DEADLINE)
		settings.limits.timeout_ms = TRACED_PATIENCE(first->seen.duration_ms);
	traced.settings = &settings;
	traced.on_output = NULL;
	traced.traced_for = first->questions;
	if (first->seen.duration_ms > NOTICEABLE_MS)
		plan->progress->notice(
			plan->progress,
			_("running the script again, to see which of its lines run"));
	trial_run(&second, &traced);
	first->was_repeated = second.ran;
	if (second.seen.broken.code == ERROR_CANCELLED)
		error_copy(&first->seen.broken, &second.seen.broken);
	if (second.seen.tracing == UNREVIEWED || !ended_alike(&first->seen, &second.seen)) {
		first->seen.tracing = TRACED_IN_VAIN;
		strv_add_all(&first->notes, &second.notes);
		return;
	}
	first->seen.tracing = TRACED;
	first->seen.library_printed_nan =
		want->nan && second.seen.sightings.items[second.seen.sightings.count - 1].line;
	facts_move(&first->seen.facts, &second.answers);
}
