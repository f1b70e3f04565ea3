#include "verdict/questions.h"

#include "verdict/raised.h"
#include "verdict/verdict.h"
#include "wire/wire.h"

static void ask(struct str *out, const char *kind, const char *subject)
{
	fact_write(out, kind, subject, "", 0);
}

static void ask_about_words(struct str *out, const struct observation *seen,
			    const struct expectation *want, const struct failure *failure)
{
	const struct sighting *sightings = seen->sightings.items;

	for (size_t i = 0; i < want->texts.len; i++) {
		const char *name = want->texts.items[i];

		if (sightings[i].line && is_exception_name(name) &&
		    !failed_of_exception(name, sightings[i].line, seen, failure))
			ask(out, "name", name);
	}
	if (want->nan && sightings[seen->sightings.count - 1].line)
		ask(out, "nan", "");
}

static void ask_about_clean_end(struct str *out, const struct observation *seen,
				const struct expectation *want)
{
	const struct signature *logged = want->log_count ? signatures_final(want->logs) : NULL;
	const struct fact *skipped = facts_find(&seen->facts, FACT_TEST_SKIPPED);

	ask(out, "clean", "");
	if (facts_find(&seen->facts, FACT_TEST_RUNNER) ||
	    facts_find(&seen->facts, FACT_TEST_PASSED))
		ask(out, "tested", "");
	if (skipped)
		ask(out, "skipped", skipped->subject);
	for (size_t i = 0; logged && i < logged->frame_count; i++)
		if (logged->frames[i].source && !in_library(&logged->frames[i]))
			ask(out, "reported", logged->frames[i].source);
}

static void ask_about_failure(struct str *out, const struct failure *failure)
{
	const struct signature *error = failure->signature;

	ask(out, "failed", failure->summary);
	for (size_t i = 0; failure->kind == FAILURE_EXCEPTION && i < error->frame_count; i++) {
		const struct frame *frame = &error->frames[i];
		const char *file = after_prefix(frame->file, GUEST_WORKSPACE "/");

		if (!in_library(frame))
			fact_write(out, "frame", "", file ? file : frame->file, frame->line);
	}
}

char *questions_about(const struct observation *seen, const struct expectation *want)
{
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_str struct str questions = { 0 };

	judge(&judgement, seen, want);
	if (judgement.verdict == VERDICT_INCONCLUSIVE || seen->runs_no_script)
		return NULL;

	enum failure_kind ending = judgement.failure.kind;

	ask_about_words(&questions, seen, want, &judgement.failure);
	/* An error that was expected is the bug, whatever led to it. */
	if (judgement.verdict != VERDICT_REPRODUCED || expectation_names_no_error(want) ||
	    questions.len) {
		if (ending == FAILURE_NONE)
			ask_about_clean_end(&questions, seen, want);
		else if (ending == FAILURE_EXCEPTION || ending == FAILURE_EXIT)
			ask_about_failure(&questions, &judgement.failure);
	}
	if (!questions.len)
		return NULL;
	strv_foreach(text, &want->texts)
		ask(&questions, "expected", *text);
	if (!expectation_is_empty(want))
		ask(&questions, "guided", "");
	facts_foreach(fact, &seen->facts)
		if (fact->kind == FACT_SCRIPT)
			fact_write(&questions, "script", "", fact->file, 0);
	return str_take(&questions);
}

bool questions_doubt_a_word(const char *questions)
{
	static struct pattern word = { .source = "(?m)^(?:name|nan)\\t" };

	return pattern_matches(&word, questions);
}
