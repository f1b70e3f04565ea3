/* OLD: survey.h. */
#include "cli.h"
#include "console.h"

static int old_load_cases(struct survey *survey, const struct options *options, struct error *err)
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

int survey_load(struct survey *survey, const struct options *options, struct error *err)
{
	if (options_check(options, err) < 0 || conclusion_check(options, err) < 0 ||
	    options_load_catalog(&survey->catalog, options, err) < 0 ||
	    old_load_cases(survey, options, err) < 0)
		return -1;
	survey->guest = embedded_guest();
	survey->plan = (struct trial_plan){ .bug = survey->cases,
					    .settings = &options->settings,
					    .guest = &survey->guest,
					    .progress = console_progress(),
					    .cancel = interrupts_fd() };
	return sites_choose(&survey->sites, &options->where, &survey->catalog, &options->recipe,
			    &survey->plan, err);
}

void survey_clear(struct survey *survey)
{
	for (size_t i = 0; i < survey->case_count; i++)
		case_clear(&survey->cases[i]);
	free(survey->cases);
	sites_clear(&survey->sites);
	catalog_clear(&survey->catalog);
}
