#include "survey.h"

#include "base/units.h"
#include "board.h"
#include "console.h"
#include "output.h"
#include "project_setup.h"
#include "setup.h"

static int load_cases(struct survey_setup *survey, const struct cell_options *options,
		      struct error *err)
{
	const struct strv *scripts = &options->line.operands;

	if (!scripts->len && !options->line.after_dashes.len)
		return error_usage(err, "a script is needed, or a command after --");
	do {
		const char *script = scripts->len ? scripts->items[survey->case_count] : NULL;
		struct bug_case *bug = APPEND(survey->cases, survey->case_count);

		if (project_load_case(bug, script, &options->line.after_dashes, &options->trial,
				      &survey->project, err) < 0)
			return -1;
		bug->expect = options->expect;
	} while (survey->case_count < scripts->len);
	return 0;
}

/* The last environment is taken to download all that the others need. */
static int obtain_downloads(struct survey_setup *survey, struct cell_options *options,
			    struct error *err)
{
	const struct env_list *all = &survey->environments;
	auto_env_spec struct env_spec environment = { 0 };

	if (!options->wants_downloads || survey->varies_commits)
		return 0;
	if (survey->case_count > 1)
		return error_usage(err, "--downloads is for one script");
	if (env_spec_for_case(&environment, &all->items[all->count - 1], survey->cases, err) < 0)
		return -1;
	return project_obtain_downloads(options, survey->runner, survey->cases, &environment, err);
}

int survey_setup_load(struct survey_setup *survey, enum record_command command,
		      struct cell_options *options, struct error *err)
{
	if (cell_options_finish(options, err) < 0 || output_check_reports(options, err) < 0 ||
	    load_catalog(&survey->catalog, &options->trial.mirrors, err) < 0 ||
	    project_open(&survey->project, &options->trial, survey->varies_commits, err) < 0 ||
	    load_cases(survey, options, err) < 0 ||
	    (!survey->varies_commits && project_add(&options->trial, &survey->project, err) < 0))
		return -1;
	survey->guest = embedded_guest();
	survey->runner = board_open_runner(record_command_name(command), &survey->guest, options);
	if (env_list_choose(&survey->environments, &options->trial.where, &survey->catalog,
			    &options->trial.recipe, survey->runner, &options->trial.settings,
			    err) < 0)
		return -1;
	return obtain_downloads(survey, options, err);
}

/* Registries do not say an image's size before its pull starts, which then shows it. */
void survey_setup_announce(const struct survey_setup *survey, const struct cell_options *options)
{
	const struct env_list *environments = &survey->environments;

	if (environments->count < 2)
		return;
	if (environments->download)
		console_warn("%zu environments; their wheels are %s in all, without dependencies",
			     environments->count, size_text(environments->download).text);
	else
		console_warn("%zu environments; the size of each is shown as it is fetched",
			     environments->count);
	if (!options->runner.drop)
		console_warn("  what is fetched is kept; --drop removes each one after use");
}

int survey_setup_conclude(const struct survey_setup *survey, struct record *record,
			  record_renderer *render, const struct cell_options *options,
			  struct error *err)
{
	int status = conclude(record, render, &survey->catalog, options, err);

	if (status >= 0)
		runner_finish(survey->runner);
	return status;
}

void survey_setup_clear(struct survey_setup *survey)
{
	runner_close(&survey->runner);
	for (size_t i = 0; i < survey->case_count; i++)
		case_clear(&survey->cases[i]);
	free(survey->cases);
	env_list_clear(&survey->environments);
	catalog_clear(&survey->catalog);
	repository_clear(&survey->project);
}
