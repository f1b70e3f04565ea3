#include "survey.h"

#include "base/units.h"
#include "board.h"
#include "console.h"

static int load_cases(struct survey_setup *survey, const struct options *options, struct error *err)
{
	const struct strv *scripts = &options->operands;

	if (!scripts->len && !options->after_dashes.len)
		return error_usage(err, "a script is needed, or a command after --");
	do {
		const char *script = scripts->len ? scripts->items[survey->case_count] : NULL;
		struct bug_case *bug = APPEND(survey->cases, survey->case_count);

		if (case_load(bug, script, options->dir, &options->after_dashes, err) < 0)
			return -1;
		bug->expect = options->expect;
	} while (survey->case_count < scripts->len);
	return 0;
}

int survey_setup_load(struct survey_setup *survey, enum record_command command,
		      const struct options *options, struct error *err)
{
	if (options_check(options, err) < 0 || conclusion_check(options, err) < 0 ||
	    options_load_catalog(&survey->catalog, options, err) < 0 ||
	    load_cases(survey, options, err) < 0)
		return -1;
	survey->guest = embedded_guest();
	survey->runner = board_open_runner(record_command_name(command), &survey->guest, options);
	return env_list_choose(&survey->environments, &options->where, &survey->catalog,
			       &options->recipe, survey->runner, &options->settings, err);
}

/* Registries do not say an image's size before its pull starts, which then shows it. */
void survey_setup_announce(const struct survey_setup *survey, const struct options *options)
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
	if (!options->drop)
		console_warn("  what is fetched is kept; --drop removes each one after use");
}

int survey_setup_conclude(const struct survey_setup *survey, struct record *record,
			  const struct options *options, struct error *err)
{
	int status = conclude_record(record, &survey->catalog, options, err);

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
