/* repro run: does it reproduce here? */
#include "cli.h"
#include "console.h"
#include "record/old.h"
#include "trial/save.h"

static int run_once(const struct setup *setup, const struct options *options, struct error *err)
{
	const struct trial_plan *plan = &setup->plan;
	CLEANUP(trial_clear) struct trial trial = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_json json_t *record = old_record_new("run", plan->bug);

	console_begin_output(options->json);
	trial_run(&trial, plan);
	console_end_output();
	judge(&judgement, &trial.seen, &plan->bug->expect);
	old_record_add_cell(record, old_record_cell(plan, &trial, &judgement));

	int status = conclude(record, &setup->catalog, options, err);
	if (status >= 0 && trial.unsaved.cause == CAUSE_SAVE)
		return error_move(err, &trial.unsaved);
	return status;
}

/* A matrix of one cell. */
static int run_seeds(const struct options *options, struct error *err)
{
	CLEANUP(survey_clear) struct survey survey = { 0 };

	return survey_load(&survey, options, err) < 0 ? -1
						      : matrix_answer(&survey, options, "run", err);
}

static int run(struct options *options, struct error *err)
{
	const char *script = options->operands.len ? options->operands.items[0] : NULL;
	CLEANUP(setup_clear) struct setup setup = { 0 };
	struct bug_case *bug = &setup.bug;

	if (options_take_one_script(options, err) < 0 || options_check(options, err) < 0 ||
	    (options->settings.save && save_check_folder(options->settings.save, err) < 0) ||
	    setup_choose_image(&setup, options, err) < 0)
		return -1;
	if (options->seeds.count)
		return run_seeds(options, err);
	if (case_load(bug, script, options->dir, &options->after_dashes, err) < 0 ||
	    (case_runs_python(bug) &&
	     recipe_add_script_header(&options->recipe, str_text(&bug->text), err) < 0) ||
	    setup_finish(&setup, options, err) < 0)
		return -1;
	bug->expect = options->expect;
	setup.plan.on_output = options->quiet ? NULL : console_show_output;
	return run_once(&setup, options, err);
}

const struct cli_command run_command = {
	.id = FOR_RUN,
	.name = "run",
	.summary = "Run a script in a clean image, and say whether the bug reproduces.",
	.usage = "SCRIPT --image NAME [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --with REQUIREMENT [OPTIONS] [-- ARGUMENTS]\n"
		 "--image NAME [OPTIONS] -- COMMAND [ARGUMENTS]",
	.epilogue = "Exit status: 0 not-reproduced, 1 reproduced, 2 bad command line,\n"
		    "125 different-failure, inconclusive or any other trouble.",
	.run = run,
};
