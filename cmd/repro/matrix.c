/* repro matrix: where does it reproduce? */
#include "matrix.h"

#include "survey/matrix.h"

int answer_with_matrix(enum record_command command, const struct options *options,
		       struct error *err)
{
	auto_survey_setup struct survey_setup survey = { 0 };
	CLEANUP(matrix_clear) struct matrix matrix = { 0 };
	auto_record struct record record = { 0 };

	if (survey_setup_load(&survey, command, options, err) < 0)
		return -1;

	const struct seeds one_seed = { .first = options->settings.seed, .count = 1 };
	const struct matrix_spec spec = {
		.environments = &survey.environments,
		.cases = survey.cases,
		.case_count = survey.case_count,
		.scripts = &options->operands,
		.axes = &options->axes,
		.settings = &options->settings,
		.gpus_given = options->gpus_given,
		.seeds = options->seeds.count ? options->seeds : one_seed,
	};

	if (matrix_plan(&matrix, &spec, err) < 0)
		return -1;
	survey_setup_announce(&survey, options);
	matrix_run(&record, command, &matrix, survey.runner);
	return survey_setup_conclude(&survey, &record, options, err);
}

static int run_matrix(struct options *options, struct error *err)
{
	return answer_with_matrix(RECORD_MATRIX, options, err);
}

const struct cli_command matrix_command = {
	.id = FOR_MATRIX,
	.name = "matrix",
	.summary = "Run scripts in many environments, and show where the bug reproduces.",
	.usage = "SCRIPT... --image NAME... [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT... --across REQUIREMENT [OPTIONS] [-- ARGUMENTS]",
	.epilogue = "Exit status: 1 if any cell is reproduced, 0 if all are not-reproduced,\n"
		    "2 for a bad command line, and otherwise 125.",
	.run = run_matrix,
};
