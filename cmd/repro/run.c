/* repro run: does it reproduce here? */
#include "board.h"
#include "console.h"
#include "matrix.h"
#include "trial/save.h"

/* One cold run, with its output shown as it comes. */
static int run_once(const struct setup *setup, const struct options *options, struct error *err)
{
	auto_runner struct runner *runner = board_open_runner("run", &setup->guest, options);
	auto_error struct error unsaved = { 0 };
	auto_record struct record record = { 0 };
	struct cell cell = { 0 };
	const struct cell_request request = {
		.bug = &setup->bug,
		.environment = &setup->environment,
		.settings = &options->settings,
		.is_unannounced = true,
		.on_output = options->quiet ? NULL : console_show_output,
		.unsaved = &unsaved,
	};

	record_init(&record, RECORD_RUN, &setup->bug);
	console_begin_output(options->json);
	runner_run(&cell, runner, &request, 1);
	console_end_output();
	record_add_cell(&record, &cell);

	int status = conclude_record(&record, &setup->catalog, options, err);

	/* The verdict stands, and has been shown, whether or not the files were saved. */
	if (status >= 0 && unsaved.message)
		return error_move(err, &unsaved);
	return status;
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
		return answer_with_matrix(RECORD_RUN, options, err);
	if (case_load(bug, script, options->dir, &options->after_dashes, err) < 0 ||
	    (case_runs_python(bug) &&
	     recipe_add_script_header(&options->recipe, str_text(&bug->text), err) < 0) ||
	    setup_finish(&setup, options, err) < 0)
		return -1;
	bug->expect = options->expect;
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
