#include "compare/modes.h"

#include "compare/conclude.h"
#include "framework/framework.h"
#include "trial/mode.h"

/* What becomes of the divergence in another mode. */
enum showing {
	SHOWS,
	IS_GONE,
	IS_UNCLEAR /* the run went wrong in some other way */
};

struct stage_search {
	struct comparison *out;
	struct passes *passes;
	const struct pass *recorded;
};

static const char *mode_of(const struct compare_spec *spec, enum side side)
{
	return settings_mode(spec->sides[side].settings);
}

void modes_doubt_agreement(struct comparison *out, const struct compare_spec *spec)
{
	if (out->found.finding.id != COMPARED_SAME && out->found.finding.id != COMPARED_ROUNDING)
		return;
	if (same_or_both_null(mode_of(spec, SIDE_REFERENCE), mode_of(spec, SIDE_OTHER)))
		return;
	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (out->cells[side].unused_mode)
			conclude_unknown(out, "%s", out->cells[side].unused_mode);
}

/* The framework that the script imported and whose compiler has stages; NULL if the mode is not
 * what the cells differ in. */
static const struct project *staged_framework(const struct comparison *out,
					      const struct compare_spec *spec)
{
	const char *reference = mode_of(spec, SIDE_REFERENCE), *other = mode_of(spec, SIDE_OTHER);

	if (!streq(reference, "eager") || !other || streq(other, "eager"))
		return NULL;
	project_foreach(project)
		if (project->stages.len && strv_has(&project->compiler_modes, other) &&
		    strv_has(&out->cells[SIDE_OTHER].seeded, project->seed_module))
			return project;
	return NULL;
}

static enum showing judge_pass(const struct pass *pass, const struct comparison *out)
{
	const struct divergence *wanted = out->found.divergence;
	const struct recorder_report *report = &pass->report;
	const struct cell *reference = &out->cells[SIDE_REFERENCE],
			  *other = &out->cells[SIDE_OTHER];

	if (pass->cell.verdict == VERDICT_INCONCLUSIVE || pass->cell.unused_mode)
		return IS_UNCLEAR;
	if (divergences_are_alike(wanted, report->divergence) ||
	    divergences_are_alike(wanted, report->difference))
		return SHOWS;
	/* A crash leaves no report. */
	if (wanted->kind == DIVERGENCE_EXCEPTION && !ended_alike(reference, other) &&
	    ended_alike(&pass->cell, other) && !report->divergence)
		return SHOWS;
	if (!pass->has_report || report->divergence || report->doubt ||
	    !ended_alike(&pass->cell, reference))
		return IS_UNCLEAR;
	return IS_GONE;
}

static enum showing run_in_mode(const struct stage_search *search, const char *mode)
{
	struct compare_spec spec = *search->passes->spec;
	struct trial_settings settings = *spec.sides[SIDE_OTHER].settings;
	struct passes passes = *search->passes;
	auto_pass struct pass pass = { 0 };
	auto_error struct error ignored = { 0 };

	settings.env = (struct strv){ 0 };
	strv_add_all(&settings.env, &spec.sides[SIDE_OTHER].settings->env);
	settings_set_mode(&settings, mode);
	spec.sides[SIDE_OTHER].settings = &settings;
	spec.reproduces = false;
	passes.spec = &spec;

	int result = pass_follow(&pass, &passes, SIDE_OTHER, search->recorded, NULL, &ignored);

	strv_clear(&settings.env);
	search->passes->trials = passes.trials;
	return result < 0 ? IS_UNCLEAR : judge_pass(&pass, search->out);
}

/* Try the mode of a line of "MODE NAME", and list it by the result. */
static enum showing try_line(const struct stage_search *search, const char *line)
{
	const struct compare_spec *spec = search->passes->spec;
	struct compiler_stage *stage = search->out->found.stage;
	auto_free char *mode = xstrndup(line, strcspn(line, " "));
	auto_free char *notice = xformat(_("seeking the stage, in mode %s"), mode);
	enum showing showing = SHOWS;

	if (spec->progress)
		spec->progress->notice(spec->progress, notice);
	if (!streq(mode, mode_of(spec, SIDE_OTHER)))
		showing = run_in_mode(search, mode);
	if (showing == IS_UNCLEAR)
		strv_add_format(&search->out->notes,
				_("in mode %s the run went wrong in another way"), mode);
	else
		strv_add(showing == SHOWS ? &stage->with : &stage->without, mode);
	return showing;
}

/* The line of the first stage that has the divergence, with none before it in doubt; or NULL. */
static const char *first_stage(const struct stage_search *search, const struct strv *stages)
{
	strv_foreach(line, stages) {
		enum showing showing = try_line(search, *line);

		if (showing != IS_GONE)
			return showing == SHOWS ? *line : NULL;
	}
	return NULL;
}

void modes_find_stage(struct comparison *out, struct passes *passes, const struct pass *recorded)
{
	const struct project *project = staged_framework(out, passes->spec);
	const struct stage_search search = { .out = out, .passes = passes, .recorded = recorded };

	if (!project || !out->found.divergence)
		return;
	out->found.stage = xcalloc(1, sizeof(*out->found.stage));

	const char *blamed = first_stage(&search, &project->stages);

	/* A cure changes the script's own way of compiling, so it says nothing of a forced stage.
	 */
	if (streq(mode_of(passes->spec, SIDE_OTHER), "compiled"))
		strv_foreach(line, &project->stage_cures)
			if (try_line(&search, *line) == IS_GONE)
				blamed = *line;
	if (blamed)
		out->found.stage->name = xstrdup(strchr(blamed, ' ') + 1);
}
