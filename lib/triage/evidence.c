/* What one cell says of the reported bug. */
#include "base/pattern.h"
#include "triage/internal.h"

void make_inconclusive(json_t *cell, enum cause cause, const char *why, const char *next)
{
	json_t *outcome;
	size_t i;

	json_object_set_new(cell, "verdict", json_string("inconclusive"));
	json_object_set_new(cell, "cause",
			    json_pack("{ss ss}", "id", cause_name(cause), "text", why));
	json_object_set_new(cell, "next", json_string(next));
	json_object_set_new(cell, "reproduced", json_integer(0));
	json_array_clear(json_object_get(cell, "failing_seeds"));
	json_array_foreach(json_object_get(cell, "outcomes"), i, outcome)
		if (old_record_verdict(outcome) != VERDICT_DIFFERENT_FAILURE)
			json_object_set_new(outcome, "verdict", json_string("inconclusive"));
}

static bool prints(const json_t *cell, const char *expression)
{
	CLEANUP(pattern_clear) struct pattern pattern = { 0 };
	auto_error struct error ignored = { 0 };

	return expression && pattern_compile(&pattern, expression, &ignored) == 0 &&
	       pattern_matches(&pattern, json_get_text(cell, "stdout"));
}

void doubt_cell(const struct triage *t, json_t *cell)
{
	const struct claim *claim = &t->claim;
	const char *ask = "ask for a script that fails when the result is wrong";
	const struct stage *bad = stage_with_bug(t);
	static struct pattern catches = {
		.source = "(?m)^\\s*except\\b(?! (?:Import|ModuleNotFound)Error)"
	};

	/* A bare number that is printed beside the right one may be an input. */
	if (old_record_verdict(cell) == VERDICT_REPRODUCED && claim->wrong_output &&
	    strlen(claim->wrong_output) < 6 && prints(cell, claim->right_output))
		make_inconclusive(cell, CAUSE_AMBIGUOUS,
				  "the script prints both the reported value and the right one",
				  ask);
	if (old_record_verdict(cell) != VERDICT_NOT_REPRODUCED)
		return;
	if (streq(t->script->flaw, "call"))
		make_inconclusive(cell, CAUSE_SKIPPED,
				  "the script only defines things, and calls none of them",
				  "ask for the call that fails");
	else if (claim->symptom == SYMPTOM_EXCEPTION &&
		 pattern_matches(&catches, str_text(&t->bug.text)))
		make_inconclusive(cell, CAUSE_AMBIGUOUS,
				  "the script catches exceptions, and may have caught this one",
				  "ask for a script that lets it through");
	/* Scripts often print the right value beside their own. */
	else if (claim->symptom == SYMPTOM_OUTPUT &&
		 (!prints(cell, claim->right_output) ||
		  (bad && prints(bad->cell, claim->right_output))))
		make_inconclusive(
			cell, CAUSE_AMBIGUOUS,
			"the output is not the reported one, and may be wrong in another way", ask);
	else if (claim->symptom == SYMPTOM_NAN && !prints(cell, "\\d"))
		make_inconclusive(cell, CAUSE_AMBIGUOUS,
				  "the script prints no number, so a NaN could not be seen", ask);
}

/* A library asserts things about its arguments too, but not in its helpers for tests. */
static bool is_own_assertion(const json_t *failure)
{
	static struct pattern of_the_machine = {
		.source =
			"(?i)cuda|gpu|device|version|exists|is_?(?:file|dir)|environ|argv|available|platform"
	};
	const json_t *frames = json_object_get(failure, "frames"),
		     *frame = json_array_get(frames, json_array_size(frames) - 1);
	const char *file = json_get_text(frame, "file");

	return streq(json_get_string(failure, "type"), "AssertionError") &&
	       (strstr(file, "/testing/") ||
		(starts_with(file, GUEST_WORKSPACE "/") &&
		 !pattern_matches(&of_the_machine, json_get_text(frame, "source"))));
}

/* With no symptom stated, only a crash or the script's own assertion can be nothing but the bug. */
bool shows_bug(const struct triage *t, const json_t *cell)
{
	const json_t *failure = json_object_get(cell, "failure");

	return old_record_verdict(cell) == VERDICT_REPRODUCED &&
	       (t->claim.symptom > SYMPTOM_SOME_ERROR || json_get_string(failure, "signal") ||
		is_own_assertion(failure));
}

int64_t runs_to_clear(const struct triage *t, const json_t *bad)
{
	int64_t shown = json_get_integer(bad, "reproduced"), runs = json_get_integer(bad, "runs");

	return shown >= runs && !t->claim.sometimes ? 1 : runs_to_rule_out(shown, runs);
}
