/* repro diagnose: is it the framework, or my machine? */
#include "diagnose/diagnose.h"

#include "base/file.h"
#include "board.h"
#include "conclude.h"
#include "console.h"
#include "diagnose/host.h"
#include "issue/notebook_script.h"
#include "report/diagnosis.h"
#include "setup.h"

struct diagnose_command_options {
	struct cell_options shared;
	const char *python; /* may be NULL */
};

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "python", 0, "PATH", HEADING_ENVIRONMENT, N_("your interpreter or virtual environment (the one on PATH)"),
	  TEXT(struct diagnose_command_options, python) },
	{ 0 },
};
/* clang-format on */

/* People run `python src/train.py` from the top of their project, and its paths count on that. */
static const char *working_folder(const struct cell_options *options, const char *script)
{
	auto_free char *here = realpath(".", NULL);

	if (options->trial.dir)
		return options->trial.dir;
	if (script && here && path_within(script, here) && !folder_is_too_broad(here))
		return ".";
	return NULL;
}

/* `script` is the operand as an absolute path; NULL if there is no such file. */
static int load_case(struct setup *setup, struct cell_options *options, const char *script,
		     struct error *err)
{
	if (line_take_one_script(&options->line, err) < 0 ||
	    cell_options_finish(options, err) < 0 ||
	    setup_choose_image(setup, &options->trial, err) < 0 ||
	    case_load_any(&setup->bug, options->line.operands.items[0],
			  working_folder(options, script), &options->line.after_dashes, err) < 0 ||
	    recipe_check(&options->trial.recipe, err) < 0)
		return -1;
	if (!case_runs_python(&setup->bug))
		return error_usage(err, "'%s' is not a Python script; 'repro run' takes others",
				   setup->bug.script);
	setup->bug.expect = options->expect;
	setup_plan(setup, &options->trial);
	return 0;
}

/* The host's Python needs a file, so `script` becomes that of the notebook's script. */
static int write_converted(char **script, char **folder, const struct bug_case *bug,
			   struct error *err)
{
	if (scratch_folder_make(folder, err) < 0)
		return -1;
	set_owned(script, path_join(*folder, path_name(bug->script)));
	return file_replace(*script, bug->text.data, bug->text.len, 0600, err);
}

static int run_on_host(struct host *out, const struct setup *setup,
		       const struct diagnose_command_options *own, const char *script,
		       struct error *err)
{
	const struct cell_options *options = &own->shared;
	const struct host_kit kit = embedded_host_kit();
	struct trial_plan plan = setup->plan;
	const struct host_spec spec = {
		.python = own->python, .script = script, .kit = &kit, .plan = &plan
	};

	plan.on_output = options->line.quiet ? NULL : console_show_output;
	console_begin_output(options->line.json);

	int result = host_examine(out, &spec, err);

	console_end_output();
	return result;
}

static int run_diagnose(void *parsed, struct error *err)
{
	struct diagnose_command_options *own = parsed;
	struct cell_options *options = &own->shared;
	auto_setup struct setup setup = { 0 };
	CLEANUP(host_clear) struct host host = { 0 };
	auto_record struct record record = { 0 };

	if (!options->line.operands.len)
		return error_usage(err, "a script is needed");

	auto_free char *script = realpath(options->line.operands.items[0], NULL);
	auto_scratch char *folder = NULL;

	if (load_case(&setup, options, script, err) < 0 ||
	    (path_is_notebook(script) && write_converted(&script, &folder, &setup.bug, err) < 0) ||
	    run_on_host(&host, &setup, own, script, err) < 0)
		return -1;

	auto_runner struct runner *runner =
		board_open_runner("diagnose", setup.plan.guest, options);
	const struct diagnose_options asked = {
		.runner = runner,
		.bug = &setup.bug,
		.settings = setup.plan.settings,
		.catalog = &setup.catalog,
		.image = setup.environment.entry,
		.recipe = &options->trial.recipe,
		.seeds = options->seeds,
		.gpus_given = options->trial.gpus_given,
	};

	diagnose(&record, &host, &asked);
	if (conclude(&record, diagnosis_render, &setup.catalog, options, err) < 0)
		return -1;
	runner_finish(runner);
	return diagnosis_finding_is_answer(record.diagnosis->finding.id) ? EXIT_FINE
									 : EXIT_NO_ANSWER;
}

const struct cli_command diagnose_command = {
	.name = "diagnose",
	.summary = N_("Find out whether the framework or your own environment is at fault."),
	.usage = "SCRIPT [--python PATH] [OPTIONS] [-- ARGUMENTS]",
	.epilogue = N_(
		"This first runs SCRIPT on this machine with no sandbox: use it only on your own.\n"
		"Exit status: 0 if it found an answer, 2 for a bad command line, and otherwise 125."),
	.tables = TABLES({ own_options, 0 }, { seeds_option, 0 }, { fresh_option, 0 },
			 { hide_output_option, 0 }, VERDICT_TABLES, TRIAL_TABLE(folder_options)),
	.options_size = sizeof(struct diagnose_command_options),
	.init = cell_options_init,
	.clear = cell_options_clear,
	.run = run_diagnose,
};
