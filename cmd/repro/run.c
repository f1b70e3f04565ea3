/* repro run: does it reproduce here? */
#include "cli.h"
#include "console.h"
#include "record/record.h"
#include "report/terminal.h"
#include "trial/save.h"

static int check_usage(const struct options *options, struct error *err)
{
	if (!options->operands.len && !options->after_dashes.len)
		return error_usage(err, "a script is needed, or a command after --");
	if (options->operands.len > 1)
		return error_usage(
			err,
			"unexpected '%s': the script's arguments, or a whole command, go after --",
			options->operands.items[1]);
	if (options->settings.save && save_check_folder(options->settings.save, err) < 0)
		return -1;
	return expectation_check(&options->expect, err);
}

static int run_and_judge(json_t **record, const struct trial_plan *plan, bool as_json,
			 struct error *err)
{
	CLEANUP(trial_clear) struct trial trial = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };

	*record = record_new("run", plan->bug);
	console_begin_output(as_json);
	if (trial_run(&trial, plan, err) < 0)
		return -1;
	console_end_output();
	judge(&judgement, &trial.seen, &plan->bug->expect);
	record_add_trial(*record, plan, &trial, &judgement);
	return 0;
}

static int conclude(const json_t *record, bool as_json, struct error *err)
{
	auto_error struct error unsaved = { 0 };
	auto_str struct str text = { 0 };
	auto_free char *path = NULL;

	if (record_save(&path, record, &unsaved) < 0)
		console_warn("repro: the record was not saved: %s", unsaved.message);
	if (!as_json)
		terminal_render(&text, record, path, console_has_colour(STDOUT_FILENO));
	if ((as_json ? console_print_json(record, err) : console_print(text.data, err)) < 0)
		return -1;

	enum verdict verdict = record_verdict(record);
	return verdict == VERDICT_REPRODUCED	   ? EXIT_REPRODUCED
	       : verdict == VERDICT_NOT_REPRODUCED ? EXIT_FINE
						   : EXIT_NO_ANSWER;
}

static int run(struct options *options, struct error *err)
{
	const char *script = options->operands.len ? options->operands.items[0] : NULL;
	CLEANUP(setup_clear) struct setup setup = { 0 };
	auto_json json_t *record = NULL;
	struct bug_case *bug = &setup.bug;

	if (check_usage(options, err) < 0 || setup_choose_image(&setup, options, err) < 0 ||
	    case_load(bug, script, options->dir, &options->after_dashes, err) < 0 ||
	    (case_runs_python(bug) &&
	     recipe_add_script_header(&options->recipe, str_text(&bug->text), err) < 0) ||
	    setup_finish(&setup, options, err) < 0)
		return -1;
	bug->expect = options->expect;
	options->expect = (struct expectation){ 0 };
	setup.plan.on_output = options->quiet ? NULL : console_show_output;
	if (run_and_judge(&record, &setup.plan, options->json, err) < 0)
		return -1;
	return conclude(record, options->json, err);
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
