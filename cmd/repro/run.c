/* repro run: does it reproduce here? */
#include "run.h"

#include "board.h"
#include "console.h"
#include "matrix.h"
#include "project_setup.h"
#include "report/terminal.h"
#include "trial/save.h"

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "save", 0, "FOLDER", HEADING_OUTPUT, N_("save what the script wrote in /workspace to a new folder"),
	  TEXT(struct cell_options, trial.settings.save) },
	{ 0 },
};
/* clang-format on */

int run_once(const struct setup *setup, struct cell_options *options, struct error *err)
{
	auto_runner struct runner *runner = board_open_runner("run", &setup->guest, options);
	auto_error struct error unsaved = { 0 };
	auto_record struct record record = { 0 };
	struct cell cell = { 0 };
	const struct cell_request request = {
		.bug = &setup->bug,
		.environment = &setup->environment,
		.settings = &options->trial.settings,
		.traces_nan = true,
		.is_unannounced = true,
		.on_output = options->line.quiet ? NULL : console_show_output,
		.unsaved = &unsaved,
	};

	if (project_obtain_downloads(options, runner, &setup->bug, &setup->environment, err) < 0)
		return -1;
	record_init(&record, RECORD_RUN, &setup->bug);
	console_begin_output(options->line.json);
	runner_run(&cell, runner, &request, 1);
	console_end_output();
	record_add_cell(&record, &cell);

	int status = conclude(&record, run_render, &setup->catalog, options, err);

	/* The verdict stands, and has been shown, whether or not the files were saved. */
	if (status >= 0 && unsaved.message)
		return error_move(err, &unsaved);
	return status;
}

static int run(void *parsed, struct error *err)
{
	struct cell_options *options = parsed;
	const char *script = options->line.operands.len ? options->line.operands.items[0] : NULL;
	auto_setup struct setup setup = { 0 };
	auto_repository struct repository project = { 0 };
	struct bug_case *bug = &setup.bug;

	if (line_take_one_script(&options->line, err) < 0 ||
	    cell_options_finish(options, err) < 0 ||
	    (options->trial.settings.save &&
	     save_check_folder(options->trial.settings.save, err) < 0) ||
	    setup_choose_image(&setup, &options->trial, err) < 0)
		return -1;
	if (options->seeds.count)
		return answer_with_matrix(RECORD_RUN, options, &(struct axes){ 0 }, err);
	if (project_open(&project, &options->trial, false, err) < 0 ||
	    project_load_case(bug, script, &options->line.after_dashes, &options->trial, &project,
			      err) < 0 ||
	    project_add(&options->trial, &project, err) < 0 ||
	    (case_runs_python(bug) &&
	     recipe_add_script_header(&options->trial.recipe, str_text(&bug->text), err) < 0) ||
	    setup_finish(&setup, &options->trial, err) < 0)
		return -1;
	bug->expect = options->expect;
	if (env_value(STANDBY_VARIABLE) && script)
		return run_on_standby(&setup, options, err);
	return run_once(&setup, options, err);
}

const struct cli_command run_command = {
	.name = "run",
	.summary = N_("Run a script in a clean image, and say whether the bug reproduces."),
	.usage = "SCRIPT --image NAME [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --with REQUIREMENT [OPTIONS] [-- ARGUMENTS]\n"
		 "--project PATH|URL[@REF] [OPTIONS] -- COMMAND [ARGUMENTS]\n"
		 "--image NAME [OPTIONS] -- COMMAND [ARGUMENTS]",
	.epilogue = N_("Exit status: 0 not-reproduced, 1 reproduced, 2 bad command line,\n"
		       "125 different-failure, inconclusive or any other trouble."),
	.tables = TABLES({ own_options, 0 }, { seeds_option, 0 }, { fresh_option, 0 },
			 { hide_output_option, 0 }, SCRIPT_TABLES),
	.options_size = sizeof(struct cell_options),
	.init = cell_options_init,
	.clear = cell_options_clear,
	.run = run,
};
