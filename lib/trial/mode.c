#include "trial/mode.h"

#include "framework/framework.h"

#define VARIABLE "REPRO_MODE="

void settings_set_mode(struct trial_settings *settings, const char *mode)
{
	strv_add_format(&settings->env, VARIABLE "%s", mode);
}

void settings_copy_in_mode(struct trial_settings *out, const struct trial_settings *settings,
			   const char *mode)
{
	*out = *settings;
	out->env = (struct strv){ 0 };
	strv_add_all(&out->env, &settings->env);
	if (mode)
		settings_set_mode(out, mode);
}

void settings_copy_clear(struct trial_settings *copy)
{
	strv_clear(&copy->env);
}

const char *settings_mode(const struct trial_settings *settings)
{
	const char *mode = NULL;

	strv_foreach(variable, &settings->env)
		if (starts_with(*variable, VARIABLE))
			mode = after_prefix(*variable, VARIABLE);
	return mode;
}

static bool failed_to_switch(const struct strv *reported)
{
	strv_foreach(line, reported)
		if (starts_with(*line, "unswitched ") && ends_with(*line, "'s mode"))
			return true;
	return false;
}

static char *explain_unused(const char *mode, const struct strv *reported)
{
	auto_strv struct strv owners = { 0 };

	if (failed_to_switch(reported))
		return xstrdup(_("the mode changed nothing, as this release lacks its switch"));
	if (strv_has(reported, "mode ready"))
		return xstrdup(_("the mode changed nothing, as the script compiled nothing"));
	project_foreach(project)
		if (project_has_mode(project, mode))
			strv_add(&owners, project->title);

	auto_free char *titles = strv_join(&owners, _(" or "));

	return xformat(_("the mode changed nothing, as %s was not imported"), titles);
}

void mode_check_use(struct trial *trial, const struct trial_settings *settings,
		    const struct strv *reported)
{
	const char *mode = settings_mode(settings);
	const struct project *owner = mode ? project_with_mode(mode) : NULL;

	if (!owner || strv_has(reported, "mode used"))
		return;
	set_owned(&trial->unused_mode, explain_unused(mode, reported));
	strv_add(&trial->notes, trial->unused_mode);
	trial->seen.never_compiled = strv_has(&owner->compiler_modes, mode);
}
