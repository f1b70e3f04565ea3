/* repro compare: where do the values of two cells first part? */
#include "compare/compare.h"

#include "base/file.h"
#include "console.h"
#include "divergence.h"
#include "output.h"
#include "report/comparison.h"
#include "survey.h"
#include "survey/matrix.h"

struct compare_options {
	struct cell_options shared;
	struct axes axes;
	const char *output; /* may be NULL */
	int64_t trace_limit;
};

static void clear_options(void *options)
{
	cell_options_clear(options);
	axes_clear(&((struct compare_options *)options)->axes);
}

static int add_axis(void *axes, const char *value, struct error *err)
{
	return axes_add(axes, value, err);
}

static int set_trace_limit(void *bytes, const char *value, struct error *err)
{
	return read_size(bytes, value, 64 * KIB, 1024 * GIB, err);
}

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "vary", 0, "NAME=A,B", HEADING_MANY_TRIALS, N_("two values of a variable, of the device or of the mode"),
	  PLACE(add_axis, struct axes, struct compare_options, axes) },
	{ "trace-limit", 0, "SIZE", HEADING_LIMITS, N_("the most that a run may record (384M)"),
	  PLACE(set_trace_limit, int64_t, struct compare_options, trace_limit) },
	{ "output", 'o', "FILE", HEADING_OUTPUT, N_("write the divergence as a script of a few lines"),
	  TEXT(struct compare_options, output) },
	{ "quiet", 'q', NULL, HEADING_OUTPUT, N_("do not show progress"),
	  FLAG(struct compare_options, shared.line.quiet) },
	{ 0 },
};
/* clang-format on */

static int check_cells(const struct matrix *matrix, struct error *err)
{
	if (matrix->cell_count == SIDE_COUNT)
		return 0;
	error_fill(err, ERROR_USAGE, "a comparison takes two cells, not %zu", matrix->cell_count);
	return error_advise(
		err,
		"give --image twice, or --across twice, or --vary NAME=A,B; the first is the reference");
}

static int write_reproduction(struct reproduction *reproduction, const char *path,
			      struct error *err)
{
	const char *script = reproduction->script;

	if (file_write_output(path, script, strlen(script), 0666, err) < 0)
		return -1;
	reproduction->path = xstrdup(path);
	return 0;
}

static int compare_and_conclude(const struct compare_options *own, struct survey_setup *survey,
				const struct matrix *matrix, struct error *err)
{
	const struct compare_spec spec = {
		.sides = { matrix->requests[SIDE_REFERENCE], matrix->requests[SIDE_OTHER] },
		.trace_limit = own->trace_limit,
		.reproduces = own->output,
		.seeks_stage = true,
		.progress = own->shared.line.quiet ? NULL : console_progress(),
	};
	auto_comparison struct comparison comparison = { 0 };
	auto_record struct record record = { 0 };
	int written = 0;

	compare_cells(&comparison, survey->runner, &spec);
	if (own->output)
		divergence_narrow(&comparison, survey->runner, &spec, own->output);
	comparison_to_record(&record, &comparison, survey->cases);
	if (own->shared.line.operands.len)
		divergence_offer_commands(&record, own->shared.line.operands.items[0]);
	strv_add_all(&record.notes, &survey->environments.notes);
	if (own->output && record.comparison->reproduction)
		written = write_reproduction(record.comparison->reproduction, own->output, err);

	int status = survey_setup_conclude(survey, &record, comparison_render, &own->shared, err);

	return written < 0 ? -1 : status;
}

static int run_compare(void *parsed, struct error *err)
{
	struct compare_options *own = parsed;
	struct cell_options *options = &own->shared;
	auto_survey_setup struct survey_setup survey = { 0 };
	CLEANUP(matrix_clear) struct matrix matrix = { 0 };

	if (line_take_one_script(&options->line, err) < 0 ||
	    survey_setup_load(&survey, RECORD_COMPARE, options, err) < 0)
		return -1;
	if (own->output && output_check_script(own->output, options, survey.cases, err) < 0)
		return -1;

	const struct matrix_spec spec = {
		.environments = &survey.environments,
		.cases = survey.cases,
		.case_count = 1,
		.scripts = &options->line.operands,
		.axes = &own->axes,
		.settings = &options->trial.settings,
		.gpus_given = options->trial.gpus_given,
	};

	if (matrix_plan(&matrix, &spec, err) < 0 || check_cells(&matrix, err) < 0)
		return -1;
	return compare_and_conclude(own, &survey, &matrix, err);
}

const struct cli_command compare_command = {
	.name = "compare",
	.summary = N_("Find the first operation whose values differ between two cells."),
	.usage = "SCRIPT --image NAME --image NAME [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --across REQUIREMENT [OPTIONS] [-- ARGUMENTS]\n"
		 "SCRIPT --image NAME --vary NAME=A,B [OPTIONS] [-- ARGUMENTS]",
	.epilogue = N_("The first cell is the reference. Exit status: 0 for same and rounding,\n"
		       "1 for diverges, 2 for a bad command line, and otherwise 125."),
	.tables = TABLES({ own_options, 0 }, TRIAL_TABLE(release_options),
			 { report_file_options, 0 }, KEEP_TABLE, CELL_TABLES,
			 TRIAL_TABLE(keep_output_option), TRIAL_TABLE(folder_options),
			 TRIAL_TABLE(exact_package_options), PROJECT_TABLES),
	.options_size = sizeof(struct compare_options),
	.init = cell_options_init,
	.clear = clear_options,
	.run = run_compare,
};
