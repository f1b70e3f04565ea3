/* Triage's conclusions, from the text of an issue and cells that are made up here. */
#include "unit.h"

#include "triage/conclude.h"

#define RAISES "It raises `ValueError: the sum is odd`."
#define SCRIPT "import numpy\nprint(numpy.ones(3).sum())"
#define MOST_CELLS 4

/* An issue, the cells that were run for it, and what is concluded. */
struct example {
	struct trial_settings settings;
	struct selection images;
	struct recipe recipe;
	struct strv allowed;
	struct triage_spec spec;
	struct claim claim;
	struct triage_case reported;
	struct cell cells[MOST_CELLS];
	enum cell_role roles[MOST_CELLS];
	size_t cell_count;
	struct evidence evidence;
	struct triage_answer answer;
};

static void example_clear(struct example *example)
{
	for (size_t i = 0; i < example->cell_count; i++)
		cell_clear(&example->cells[i]);
	evidence_clear(&example->evidence);
	triage_answer_clear(&example->answer);
	claim_clear(&example->claim);
	*example = (struct example){ 0 };
}
#define auto_example CLEANUP(example_clear)

/* Start again with an issue. `script` may be NULL. */
static void report(struct example *example, const char *title, const char *prose,
		   const char *script)
{
	auto_issue struct issue issue = {
		.name = xstrdup("issue.md"),
		.title = xstrdup(title),
		.body = script ? xformat("```python\n%s\n```\n\n%s\n", script, prose)
			       : xstrdup(prose),
	};

	example_clear(example);
	claim_of_issue(&example->claim, &issue);
	example->spec = (struct triage_spec){ .settings = &example->settings,
					      .images = &example->images,
					      .recipe = &example->recipe,
					      .allowed = &example->allowed };
	example->reported =
		(struct triage_case){ .spec = &example->spec,
				      .claim = &example->claim,
				      .script = example->claim.script_count ? example->claim.scripts
									    : NULL };
}

/* Add a cell of one run with that version of NumPy. */
static struct cell *ran(struct example *example, enum cell_role role, const char *version,
			enum verdict verdict)
{
	struct cell *cell = &example->cells[example->cell_count];

	example->roles[example->cell_count++] = role;
	*cell = (struct cell){ .environment.name = xformat("numpy==%s", version),
			       .verdict = verdict,
			       .runs = 1,
			       .reproduced = verdict == VERDICT_REPRODUCED };
	map_set(&cell->environment.packages, "numpy", version);
	return cell;
}

static void raised(struct cell *cell, const char *type, const char *message)
{
	cell->failure = xcalloc(1, sizeof(*cell->failure));
	*cell->failure = (struct recorded_failure){ .kind = FAILURE_EXCEPTION,
						    .summary = xformat("%s: %s", type, message),
						    .type = xstrdup(type),
						    .message = xstrdup(message) };
}

/* Add the claimed release's cell, which that cause made inconclusive. */
static struct cell *obstructed(struct example *example, enum cause cause)
{
	struct cell *cell = ran(example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_INCONCLUSIVE);

	cell->cause = xcalloc(1, sizeof(*cell->cause));
	*cell->cause = (struct recorded_cause){ .id = cause, .text = xstrdup("some obstacle") };
	return cell;
}

/* Weigh the cells and conclude. Returns the conclusion's id, and the id of each missing thing. */
static char *outcome(struct example *example)
{
	struct evidence *evidence = &example->evidence;
	auto_strv struct strv ids = { 0 };

	triage_answer_clear(&example->answer);
	free(TAKE(evidence->items));
	evidence->count = 0;
	for (size_t i = 0; i < example->cell_count; i++) {
		const struct weighed_cell weighed = {
			.cell = &example->cells[i],
			.doubt = doubt_about(&example->cells[i], &example->reported, evidence),
			.target.role = example->roles[i]
		};

		*APPEND(evidence->items, evidence->count) = weighed;
	}
	triage_conclude(&example->answer, &example->reported, evidence);
	strv_add(&ids, conclusion_name(example->answer.finding.id));
	for (size_t i = 0; i < example->answer.missing.count; i++)
		strv_add(&ids, missing_name(example->answer.missing.items[i].id));
	return strv_join(&ids, " ");
}

TEST(triage_confirms_a_bug_that_no_release_is_clear_of)
{
	auto_example struct example example = { 0 };

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED);
	raised(ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_DIFFERENT_FAILURE), "TypeError",
	       "no");
	assert_text(outcome(&example), "confirmed");
	assert_string_equal(example.answer.finding.text, "confirmed in numpy 1.26.0");
}

TEST(triage_finds_a_fix_and_is_exact_only_after_a_bisection)
{
	auto_example struct example example = { 0 };
	struct boundary_neighbour skipped = { 0 };
	auto_free char *pin = xstrdup("numpy==2.0.0");
	struct recorded_boundary boundary = { .change = CHANGE_FIXED, .after = pin };

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED);
	ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_NOT_REPRODUCED);
	assert_text(outcome(&example), "fixed");
	assert_string_equal(example.answer.finding.text,
			    "confirmed in numpy 1.26.0, and fixed in 2.2.0 or earlier");

	ran(&example, CELL_ROLE_NONE, "1.26.4", VERDICT_REPRODUCED);
	ran(&example, CELL_ROLE_NONE, "2.0.0", VERDICT_NOT_REPRODUCED);
	example.evidence.boundaries = &boundary;
	example.evidence.boundary_count = 1;
	assert_text(outcome(&example), "fixed");
	assert_string_equal(example.answer.finding.text,
			    "confirmed in numpy 1.26.4, and fixed in 2.0.0");

	boundary.neighbour = &skipped;
	assert_text(outcome(&example), "fixed");
	assert_false(example.answer.finding.exact);
}

TEST(triage_finds_a_regression_but_not_from_the_release_that_the_reporter_blames)
{
	auto_example struct example example = { 0 };

	report(&example, "Odd", "numpy 1.26.0. It worked in 1.24.0. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED);
	ran(&example, CELL_ROLE_WORKS, "1.24.0", VERDICT_NOT_REPRODUCED);
	assert_text(outcome(&example), "regression");
	assert_string_equal(example.answer.finding.text,
			    "a regression between numpy 1.24.0 and 1.26.0");

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED);
	ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_REPRODUCED);
	assert_text(outcome(&example), "confirmed");
}

TEST(triage_calls_a_flaky_bug_fixed_only_after_enough_clean_runs)
{
	auto_example struct example example = { 0 };

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);

	struct cell *bad = ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED);
	struct cell *clean = ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_NOT_REPRODUCED);

	/* At a rate of 1 in 7, 20 clean runs are the fewest whose chance is under 5%. */
	bad->runs = 5;
	clean->runs = 19;
	assert_text(outcome(&example), "confirmed");
	clean->runs = 20;
	assert_text(outcome(&example), "fixed");
}

TEST(triage_dismisses_a_report_only_on_its_very_version)
{
	auto_example struct example example = { 0 };

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED);
	assert_text(outcome(&example), "not-reproduced");

	report(&example, "Odd", "numpy 1.25.9. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_NEAREST, "1.26.0", VERDICT_NOT_REPRODUCED);
	assert_text(outcome(&example), "needs-information retest");

	report(&example, "Odd", "numpy 1.26. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED);
	assert_text(outcome(&example), "needs-information version");

	report(&example, "Odd", "numpy 1.26.0. It sometimes fails. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED)->runs = 39;
	assert_text(outcome(&example), "needs-information smaller");
}

TEST(triage_tells_another_failure_from_a_broken_script)
{
	auto_example struct example example = { 0 };

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
	raised(ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_DIFFERENT_FAILURE), "TypeError",
	       "bad operand");
	assert_text(outcome(&example), "fails-differently");

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
	raised(obstructed(&example, CAUSE_SCRIPT), "NameError", "no x");
	assert_text(outcome(&example), "needs-information standalone");
}

TEST(triage_needs_the_reported_device_to_dismiss_a_report)
{
	auto_example struct example example = { 0 };

	report(&example, "Odd", RAISES, "import torch\ntorch.ones(1).cuda()");
	assert_text(outcome(&example), "needs-gpu version");

	report(&example, "Odd on the GPU", "numpy 1.26.0. " RAISES, SCRIPT);

	struct cell *cell = ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED);

	assert_text(outcome(&example), "needs-gpu");
	assert_int_equal(final_doubt(example.evidence.items, &example.claim, CONCLUSION_NEEDS_GPU),
			 DOUBT_NO_DEVICE);
	cell->sandbox = xcalloc(1, sizeof(*cell->sandbox));
	cell->sandbox->gpus = xstrdup("all");
	assert_text(outcome(&example), "not-reproduced");

	/* Nor does a clean run on a CPU show a fix. */
	report(&example, "Odd on the GPU", "numpy 1.26.0. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED);
	ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_NOT_REPRODUCED);
	assert_text(outcome(&example), "confirmed");
}

TEST(triage_asks_for_what_the_text_or_the_run_lacks)
{
	auto_example struct example example = { 0 };

	report(&example, "Odd", "numpy goes wrong. ![log](a.png)", NULL);
	assert_text(outcome(&example), "needs-information script text version");

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
	obstructed(&example, CAUSE_MISSING_FILE);
	assert_text(outcome(&example), "needs-information data");

	/* With no symptom stated, an exception may be anything. */
	report(&example, "Odd", "numpy 1.26.0. See above.", SCRIPT);
	raised(ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED), "TypeError",
	       "bad operand");
	assert_text(outcome(&example), "needs-information symptom");
}

TEST(triage_does_not_blame_the_reporter_for_our_own_trouble)
{
	static const enum cause ours[] = { CAUSE_ENGINE, CAUSE_PULL, CAUSE_INSTALL, CAUSE_SANDBOX,
					   CAUSE_MISSING_COMMAND };
	auto_example struct example example = { 0 };

	for (size_t i = 0; i < COUNT(ours); i++) {
		report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
		obstructed(&example, ours[i]);
		ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_NOT_REPRODUCED);
		assert_text(outcome(&example), "unknown");
	}

	report(&example, "Odd", "numpy 1.26.0. It worked in 1.24.0. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_WORKS, "1.24.0", VERDICT_NOT_REPRODUCED);
	assert_text(outcome(&example), "unknown");

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);

	struct cell *cell = obstructed(&example, CAUSE_MISSING_FILE);

	assert_text(outcome(&example), "needs-information data");
	cell->cause->id = CAUSE_MISSING_LIBRARY;
	assert_text(outcome(&example), "unknown");
}

TEST(triage_holds_a_doubt_beside_the_cell_and_records_it_in_a_copy)
{
	auto_example struct example example = { 0 };
	auto_cell struct cell recorded = { 0 };

	report(&example, "Wrong result", "numpy 1.26.0\nActual: 7\nExpected: 9", SCRIPT);

	const struct cell *cell =
		ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED);

	assert_text(outcome(&example), "needs-information assertion");
	weighed_as_recorded(&recorded, example.evidence.items);
	assert_int_equal(recorded.verdict, VERDICT_INCONCLUSIVE);
	assert_int_equal(cell_cause(&recorded), CAUSE_AMBIGUOUS);
	assert_int_equal(recorded.role, CELL_ROLE_CLAIMED);
	assert_int_equal(cell->verdict, VERDICT_NOT_REPRODUCED);
	assert_null(cell->cause);
}

TEST(triage_takes_a_wrong_output_for_gone_only_if_the_right_one_is_printed)
{
	auto_example struct example example = { 0 };

	report(&example, "Wrong result", "numpy 1.26.0\nActual: 7\nExpected: 9", SCRIPT);

	struct cell *bad = ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED);
	struct cell *newest = ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_NOT_REPRODUCED);

	str_add_text(&bad->output, "7\n");
	str_add_text(&newest->output, "8\n");
	assert_text(outcome(&example), "confirmed");
	str_add_text(&newest->output, "9\n");
	assert_text(outcome(&example), "fixed");
	/* The 7 may be an input that is printed beside the right result. */
	str_add_text(&bad->output, "9\n");
	assert_text(outcome(&example), "needs-information assertion");
}
