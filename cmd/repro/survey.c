#include "survey.h"

#include "base/units.h"
#include "board.h"
#include "console.h"
#include "output.h"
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

		if (case_load(bug, script, options->trial.dir, &options->line.after_dashes, err) <
		    0)
			return -1;
		bug->expect = options->expect;
	} while (survey->case_count < scripts->len);
	return 0;
}

int survey_setup_load(struct survey_setup *survey, enum record_command command,
		      struct cell_options *options, struct error *err)
{
	if (cell_options_finish(options, err) < 0 || output_check_reports(options, err) < 0 ||
	    load_catalog(&survey->catalog, &options->trial.mirrors, err) < 0 ||
	    load_cases(survey, options, err) < 0)
		return -1;
	survey->guest = embedded_guest();
	survey->runner = board_open_runner(record_command_name(command), &survey->guest, options);
	return env_list_choose(&survey->environments, &options->trial.where, &survey->catalog,
			       &options->trial.recipe, survey->runner, &options->trial.settings,
			       err);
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
}
