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
	struct recognition recognition;
	struct env_spec environment;
	struct evidence evidence;
	struct triage_answer answer;
};

static void example_clear(struct example *example)
{
	for (size_t i = 0; i < example->cell_count; i++)
		cell_clear(&example->cells[i]);
	evidence_clear(&example->evidence);
	recognition_clear(&example->recognition);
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
	evidence->recognition = NULL;
	for (size_t i = example->cell_count; i-- && example->claim.symptom;) {
		if (example->cells[i].verdict == VERDICT_REPRODUCED) {
			evidence->recognition = &example->recognition;
			evidence->first_bad = &example->cells[i];
			evidence->subject = example->claim.subject;
		}
	}
	for (size_t i = 0; i < example->cell_count; i++) {
		const struct cell *cell = &example->cells[i];

		*APPEND(evidence->items, evidence->count) = (struct weighed_cell){
			.cell = cell,
			.ruling = evidence->recognition ? evidence_ruling(evidence, cell)
							: RULING_NONE,
			.target.role = example->roles[i],
			.environment = example->roles[i] ? &example->environment : NULL
		};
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

TEST(triage_dismisses_a_report_only_when_no_release_is_left_to_try)
{
	auto_example struct example example = { 0 };

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED);
	assert_text(outcome(&example), "not-reproduced");

	report(&example, "Odd", RAISES, SCRIPT);
	ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_NOT_REPRODUCED);
	versions_insert(&example.evidence.tried, "2.2.0");
	versions_insert(&example.evidence.tried, "1.26.0+cpu");
	assert_text(outcome(&example), "not-reproduced");
	assert_string_equal(example.answer.finding.text,
			    "does not reproduce in numpy 1.26.0, 2.2.0");
	example.evidence.has_untried = true;
	assert_text(outcome(&example), "needs-information version");

	/* The script may be for a release that is gone. */
	report(&example, "Odd", "numpy 1.25.9. " RAISES, SCRIPT);
	raised(ran(&example, CELL_ROLE_NEAREST, "1.26.0", VERDICT_DIFFERENT_FAILURE),
	       "AttributeError", "gone");
	assert_text(outcome(&example), "needs-information retest");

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
	obstructed(&example, CAUSE_MISSING_MODULE);
	assert_text(outcome(&example), "needs-gpu");

	report(&example, "Odd on the GPU", "numpy 1.26.0. " RAISES, SCRIPT);

	struct cell *cell = ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED);

	assert_text(outcome(&example), "needs-gpu");
	assert_int_equal(final_ruling(example.evidence.items, &example.claim, CONCLUSION_NEEDS_GPU),
			 RULING_NO_DEVICE);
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

TEST(triage_does_not_dismiss_an_error_that_a_compiler_only_logs)
{
	const char *script = "import torch\nprint(torch.compile(torch.sin)(torch.ones(3)))";
	const char *prose = "torch 2.6.0. " RAISES;
	auto_example struct example example = { 0 };

	report(&example, "Graph break in sin", prose, script);
	map_set(&ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED)
			 ->environment.packages,
		"torch", "2.6.0");
	assert_text(outcome(&example), "needs-information assertion");

	report(&example, "Error in sin", prose, script);
	map_set(&ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_NOT_REPRODUCED)
			 ->environment.packages,
		"torch", "2.6.0");
	assert_text(outcome(&example), "not-reproduced");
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

	report(&example, "Odd", "numpy 1.26.0. " RAISES, SCRIPT);

	struct cell *cell = obstructed(&example, CAUSE_MISSING_FILE);

	assert_text(outcome(&example), "needs-information data");
	cell->cause->id = CAUSE_MISSING_LIBRARY;
	assert_text(outcome(&example), "unknown");
}

TEST(triage_takes_a_clean_error_for_the_fix_of_a_crash_only_in_a_later_release)
{
	auto_example struct example example = { 0 };
	auto_cell struct cell recorded = { 0 };

	report(&example, "Segfault in ones", "numpy 1.26.0", SCRIPT);
	example.recognition.raising_cures = true;
	ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED);
	raised(ran(&example, CELL_ROLE_WORKS, "1.24.0", VERDICT_DIFFERENT_FAILURE), "TypeError",
	       "no");
	raised(ran(&example, CELL_ROLE_OTHER, "2.0.0", VERDICT_DIFFERENT_FAILURE), "AttributeError",
	       "gone");
	assert_text(outcome(&example), "confirmed");

	struct cell *raises = ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_DIFFERENT_FAILURE);

	raised(raises, "ValueError", "bad shape");
	assert_text(outcome(&example), "fixed");
	weighed_as_recorded(&recorded, &example.evidence.items[3]);
	assert_int_equal(recorded.verdict, VERDICT_NOT_REPRODUCED);
	assert_int_equal(recorded.role, CELL_ROLE_NEWEST);
	assert_int_equal(raises->verdict, VERDICT_DIFFERENT_FAILURE);
}

TEST(triage_takes_a_wrong_output_for_gone_only_if_the_right_one_is_printed)
{
	auto_example struct example example = { 0 };

	report(&example, "Wrong result", "numpy 1.26.0", SCRIPT);
	example.recognition.is_printed = true;
	values_read(&example.recognition.wrong, "7.5");
	values_read(&example.recognition.right, "9.25");

	struct cell *bad = ran(&example, CELL_ROLE_CLAIMED, "1.26.0", VERDICT_REPRODUCED);
	struct cell *newest = ran(&example, CELL_ROLE_NEWEST, "2.2.0", VERDICT_NOT_REPRODUCED);

	str_add_text(&bad->output, "7.5\n");
	str_add_text(&newest->output, "np.float64(7.50)\n");
	assert_text(outcome(&example), "confirmed");
	assert_string_equal(example.answer.finding.last, "2.2.0");
	str_truncate(&newest->output, 0);
	str_add_text(&newest->output, "8.5\n");
	assert_text(outcome(&example), "confirmed");
	assert_string_equal(example.answer.finding.last, "1.26.0");
	str_add_text(&newest->output, "9.25\n");
	assert_text(outcome(&example), "fixed");
	/* The script may print the right value beside its own. */
	str_add_text(&bad->output, "9.25\n");
	assert_text(outcome(&example), "confirmed");
}
