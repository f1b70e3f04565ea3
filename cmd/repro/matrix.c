/* repro matrix: where does it reproduce? */
#include "matrix.h"

#include "report/table.h"
#include "report/terminal.h"
#include "survey/differences.h"

struct matrix_options {
	struct cell_options shared;
	struct axes axes;
};

static void clear_options(void *options)
{
	cell_options_clear(options);
	axes_clear(&((struct matrix_options *)options)->axes);
}

static int add_axis(void *axes, const char *value, struct error *err)
{
	return axes_add(axes, value, err);
}

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "vary", 0, "NAME=A,B", HEADING_MANY_TRIALS, N_("a variable's values, device=cpu,gpu or mode=eager,compiled"),
	  PLACE(add_axis, struct axes, struct matrix_options, axes) },
	{ 0 },
};
/* clang-format on */

int answer_with_matrix(enum record_command command, struct cell_options *options,
		       const struct axes *axes, struct error *err)
{
	auto_survey_setup struct survey_setup survey = { 0 };
	CLEANUP(matrix_clear) struct matrix matrix = { 0 };
	auto_record struct record record = { 0 };

	if (survey_setup_load(&survey, command, options, err) < 0)
		return -1;

	const struct seeds one_seed = { .first = options->trial.settings.seed, .count = 1 };
	const struct matrix_spec spec = {
		.environments = &survey.environments,
		.cases = survey.cases,
		.case_count = survey.case_count,
		.scripts = &options->line.operands,
		.axes = axes,
		.settings = &options->trial.settings,
		.gpus_given = options->trial.gpus_given,
		.seeds = options->seeds.count ? options->seeds : one_seed,
	};

	if (matrix_plan(&matrix, &spec, err) < 0)
		return -1;
	survey_setup_announce(&survey, options);
	matrix_run(&record, command, &matrix, survey.runner);
	/* Under --drop, running a cell again would fetch its environment again. */
	differences_find(&record, &matrix, survey.runner, !options->runner.drop);
	return survey_setup_conclude(
		&survey, &record, command == RECORD_RUN ? run_render : table_render, options, err);
}

static int run_matrix(void *parsed, struct error *err)
{
	struct matrix_options *own = parsed;

	return answer_with_matrix(RECORD_MATRIX, &own->shared, &own->axes, err);
}

const struct cli_command matrix_command = {
	.name = "matrix",
	.summary = N_("Run scripts in many environments, and show where the bug reproduces."),
	.usage = "SCRIPT... --image NAME... [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT... --across REQUIREMENT [OPTIONS] [-- ARGUMENTS]",
	.epilogue = N_("Exit status: 1 if any cell is reproduced, 0 if all are not-reproduced,\n"
		       "2 for a bad command line, and otherwise 125."),
	.tables = TABLES({ own_options, 0 }, SURVEY_TABLES),
	.options_size = sizeof(struct matrix_options),
	.init = cell_options_init,
	.clear = clear_options,
	.run = run_matrix,
};
