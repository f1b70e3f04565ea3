#include "triage/evidence.h"

#include "base/pattern.h"

/* A wrong output that is shorter than this may be an input that the script prints. */
#define SHORTEST_TELLING_OUTPUT 6
#define ASK_FOR_A_CHECK N_("ask for a script that fails when the result is wrong")

static const struct {
	enum cause cause;
	const char *why, *next;
} doubts[] = {
	[DOUBT_PRINTS_BOTH] = { CAUSE_AMBIGUOUS,
				N_("the script prints both the reported value and the right one"),
				ASK_FOR_A_CHECK },
	[DOUBT_OTHER_OUTPUT] = { CAUSE_AMBIGUOUS,
				 N_("the output is not the reported one, and may be wrong in another way"),
				 ASK_FOR_A_CHECK },
	[DOUBT_NO_NUMBER] = { CAUSE_AMBIGUOUS,
			      N_("the script prints no number, so a NaN could not be seen"),
			      ASK_FOR_A_CHECK },
	[DOUBT_NO_DEVICE] = { CAUSE_GPU,
			      N_("it ran cleanly on a CPU, which says nothing of the reporter's device"),
			      N_("run it on that device") },
};

void evidence_clear(struct evidence *evidence)
{
	free(evidence->items);
	*evidence = (struct evidence){ 0 };
}

const struct weighed_cell *evidence_of_bug(const struct evidence *evidence,
					   const struct claim *claim)
{
	for (size_t i = 0; i < evidence->count; i++) {
		const struct weighed_cell *weighed = &evidence->items[i];

		if (weighed->target.role != CELL_ROLE_NONE && shows_reported_bug(weighed, claim))
			return weighed;
	}
	return NULL;
}

const struct weighed_cell *evidence_nearest(const struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->count; i++)
		if (evidence->items[i].target.role != CELL_ROLE_WORKS)
			return &evidence->items[i];
	return NULL;
}

/* Whether the cell's standard output matches a regular expression, which may be NULL. */
static bool prints(const struct cell *cell, const char *expression)
{
	CLEANUP(pattern_clear) struct pattern pattern = { 0 };
	auto_error struct error ignored = { 0 };

	return expression && pattern_compile(&pattern, expression, &ignored) == 0 &&
	       pattern_matches(&pattern, str_text(&cell->output));
}

/* A clean run proves nothing if it could not have shown the bug. */
static enum doubt doubt_about_clean_run(const struct cell *cell, const struct triage_case *reported,
					const struct evidence *earlier)
{
	const struct claim *claim = reported->claim;
	const struct weighed_cell *bad = evidence_of_bug(earlier, claim);

	/* Scripts often print the right value beside their own, and then the bad run has it too. */
	if (claim->symptom == SYMPTOM_OUTPUT &&
	    (!prints(cell, claim->right_output) || (bad && prints(bad->cell, claim->right_output))))
		return DOUBT_OTHER_OUTPUT;
	if (claim->symptom == SYMPTOM_NAN && !prints(cell, "\\d"))
		return DOUBT_NO_NUMBER;
	return DOUBT_NONE;
}

enum doubt doubt_about(const struct cell *cell, const struct triage_case *reported,
		       const struct evidence *earlier)
{
	const struct claim *claim = reported->claim;

	if (cell->verdict == VERDICT_NOT_REPRODUCED)
		return doubt_about_clean_run(cell, reported, earlier);
	/* A bare number that is printed beside the right one may be an input. */
	if (cell->verdict == VERDICT_REPRODUCED && claim->wrong_output &&
	    strlen(claim->wrong_output) < SHORTEST_TELLING_OUTPUT &&
	    prints(cell, claim->right_output))
		return DOUBT_PRINTS_BOTH;
	return DOUBT_NONE;
}

enum verdict weighed_verdict(const struct weighed_cell *weighed)
{
	return weighed->doubt ? VERDICT_INCONCLUSIVE : weighed->cell->verdict;
}

enum cause weighed_cause(const struct weighed_cell *weighed)
{
	return weighed->doubt ? doubts[weighed->doubt].cause : cell_cause(weighed->cell);
}

const char *weighed_line(const struct weighed_cell *weighed)
{
	return weighed->doubt ? _(doubts[weighed->doubt].why) : cell_line(weighed->cell);
}

void weighed_as_recorded(struct cell *out, const struct weighed_cell *weighed)
{
	cell_copy(out, weighed->cell);
	out->role = weighed->target.role;
	if (!weighed->doubt)
		return;

	out->verdict = VERDICT_INCONCLUSIVE;
	if (!out->cause)
		out->cause = xcalloc(1, sizeof(*out->cause));
	out->cause->id = weighed_cause(weighed);
	set_owned(&out->cause->text, xstrdup(weighed_line(weighed)));
	set_owned(&out->next, xstrdup(_(doubts[weighed->doubt].next)));
	out->reproduced = 0;
	free(TAKE(out->failing_seeds));
	out->failing_seed_count = 0;
	for (size_t i = 0; out->outcomes && i < out->outcomes->count; i++)
		if (out->outcomes->items[i].verdict != VERDICT_DIFFERENT_FAILURE)
			out->outcomes->items[i].verdict = VERDICT_INCONCLUSIVE;
}

/* A library asserts things about its arguments too, but not in its helpers for tests. */
static bool is_own_assertion(const struct recorded_failure *failure)
{
	static struct pattern about_the_machine = {
		.source =
			"(?i)cuda|gpu|device|version|exists|is_?(?:file|dir)|environ|argv|available|platform"
	};

	if (!streq(failure->type, "AssertionError") || !failure->frame_count)
		return false;

	const struct frame *innermost = &failure->frames[failure->frame_count - 1];

	if (!innermost->file)
		return false;
	if (strstr(innermost->file, "/testing/"))
		return true;
	return starts_with(innermost->file, GUEST_WORKSPACE "/") &&
	       !(innermost->source && pattern_matches(&about_the_machine, innermost->source));
}

bool shows_reported_bug(const struct weighed_cell *weighed, const struct claim *claim)
{
	const struct recorded_failure *failure = weighed->cell->failure;

	if (weighed_verdict(weighed) != VERDICT_REPRODUCED)
		return false;
	if (claim->symptom > SYMPTOM_SOME_ERROR)
		return true;
	/* With no symptom stated, only a crash or the script's own assertion can be nothing but the
	 * bug. */
	return failure && (failure->signal || is_own_assertion(failure));
}

bool lacked_reported_device(const struct cell *cell, const struct claim *claim)
{
	if (claim->hardware == DEVICE_UNSTATED || claim->hardware == DEVICE_CPU)
		return false;
	return claim->hardware != DEVICE_GPU || !cell_had_gpu(cell);
}

int64_t runs_to_clear(const struct cell *bad, const struct claim *claim)
{
	if (bad->reproduced >= bad->runs && !claim->sometimes)
		return 1;
	return runs_to_rule_out(bad->reproduced, bad->runs);
}
