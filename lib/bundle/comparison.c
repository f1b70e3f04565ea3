#include "bundle/comparison.h"

#include "base/text.h"
#include "runner/request.h"

#define MOST_NOTES_REPEATED 10

int64_t seeds_to_rule_out(const struct manifest *manifest)
{
	const struct cell *run = &manifest->run;

	/* A bug that showed under some seeds is not fixed because one seed passes. */
	if (run->reproduced > 0 && run->runs > run->reproduced)
		return runs_to_rule_out(run->reproduced, run->runs);
	return 1;
}

/* Whether the operator gave again each mount, wheel and variable that the bundle lacks. */
static bool has_what_bundle_lacks(const struct cell *cell, const struct manifest *manifest,
				  const struct strv *given_env)
{
	struct cell without_variables = *cell;
	auto_strv struct strv given = { 0 };

	/* A variable counts only if the operator gave it, since the bundle may set a stand-in. */
	without_variables.env = (struct map){ 0 };
	cell_list_unrecorded(&given, &without_variables);
	strv_foreach(variable, given_env) {
		auto_free char *name = xstrndup(*variable, strcspn(*variable, "="));

		strv_add_format(&given, UNRECORDED_VARIABLE, name);
	}
	strv_foreach(option, &manifest->lacks)
		if (!strv_has(&given, *option))
			return false;
	return true;
}

/* Why a clean run does not show that the bug is gone; NULL if it does. */
static const char *doubt_fix(const struct cell *cell, const struct manifest *manifest,
			     const struct trial_settings *given)
{
	const struct cell *recorded = &manifest->run;

	if (manifest->unchecked)
		return _(
			"the bundle differs from the recorded run, and was never seen to have the bug");
	if (cell_had_gpu(recorded) && !cell_had_gpu(cell))
		return _(
			"the bug was recorded on a GPU, and a clean run on the CPU does not show that it is fixed");
	if (cell->runs < seeds_to_rule_out(manifest))
		return _(
			"the bug showed only under some seeds, and too few were run to rule it out");
	if (cell->runs == 1 && cell->seed != recorded->seed)
		return _("the bug was recorded under another seed, and may need that one");
	if ((recorded->sandbox->network && !given->network) ||
	    !has_what_bundle_lacks(cell, manifest, &given->env))
		return _("the script may have passed only for want of what the recorded run had");
	return NULL;
}

static bool is_same_environment(const struct recorded_environment *one,
				const struct recorded_environment *other)
{
	return map_equals(&one->packages, &other->packages) &&
	       map_equals(&one->system.installed, &other->system.installed) &&
	       same_or_both_null(one->python, other->python) &&
	       same_or_both_null(one->image_id, other->image_id);
}

/* The state of a recorded bug that a clean run did not show. */
static enum replay_state state_of_clean_run(struct strv *notes, const struct cell *cell,
					    const struct manifest *manifest,
					    const struct replay_spec *spec)
{
	const char *doubt = doubt_fix(cell, manifest, spec->settings);

	if (doubt) {
		strv_add(notes, doubt);
		return REPLAY_UNKNOWN;
	}
	if (is_same_environment(&cell->environment, &manifest->run.environment)) {
		strv_add(
			notes,
			_("the environment is the bundle's own, so nothing was fixed: the bug depends on the machine, the files or chance"));
		return REPLAY_CHANGED;
	}
	/* Another engine makes the environment differ too, and that is no fix. */
	if (spec->entry || spec->recipe->requirements.len || spec->recipe->system.len)
		return REPLAY_FIXED;
	return REPLAY_CHANGED;
}

static enum replay_state state_of(struct strv *notes, const struct cell *cell,
				  const struct manifest *manifest, const struct replay_spec *spec)
{
	enum verdict now = cell->verdict, then = manifest->run.verdict;

	if (now == VERDICT_INCONCLUSIVE)
		return REPLAY_UNKNOWN;
	if (now == then)
		return now == VERDICT_REPRODUCED ? REPLAY_STILL_THERE : REPLAY_SAME;
	if (then == VERDICT_REPRODUCED && now == VERDICT_NOT_REPRODUCED)
		return state_of_clean_run(notes, cell, manifest, spec);
	return REPLAY_CHANGED;
}

static void note_what_differs(struct strv *notes, const struct cell *cell,
			      const struct manifest *manifest)
{
	auto_strv struct strv lacking = { 0 };

	strv_add_all(&lacking, &manifest->lacks);
	if (manifest->run.sandbox->network && cell->sandbox && !cell->sandbox->network)
		strv_add(&lacking, "--network");

	auto_free char *list = strv_join(&lacking, ", ");

	if (lacking.len)
		strv_add_format(notes,
				_("the recorded run also had what a bundle cannot grant: %.300s"),
				list);
	if (cell->verdict == manifest->run.verdict)
		return;
	for (size_t i = 0; i < manifest->notes.len && i < MOST_NOTES_REPEATED; i++)
		strv_add_format(notes, _("the bundle says: %.200s"), manifest->notes.items[i]);
}

/* A distribution keeps only the newest version of a package, so the recorded one is not asked for.
 */
static void note_system_versions(struct strv *notes, const struct map *now, const struct map *then)
{
	auto_strv struct strv changes = { 0 };

	map_foreach(name, now)
		if (map_get(then, name) && !streq(map_get(now, name), map_get(then, name)))
			strv_add_format(&changes, "%s %s -> %s", name, map_get(then, name),
					map_get(now, name));

	auto_free char *list = strv_join(&changes, ", "), *shown = text_one_line(list, 300);

	if (changes.len)
		strv_add_format(notes, _("system packages differ from the recorded run's: %s"),
				shown);
}

static bool has_same_bytes(const struct str *one, const struct str *other)
{
	return one->len == other->len && memcmp(str_text(one), str_text(other), one->len) == 0;
}

void replay_compare(struct replay_result *out, struct strv *notes, const struct cell *cell,
		    const struct manifest *manifest, const struct replay_spec *spec)
{
	out->state = REPLAY_UNKNOWN;
	if (!manifest)
		return;

	const struct cell *recorded = &manifest->run;

	out->state = state_of(notes, cell, manifest, spec);
	note_what_differs(notes, cell, manifest);
	note_system_versions(notes, &cell->environment.system.installed,
			     &recorded->environment.system.installed);
	out->recorded = xcalloc(1, sizeof(*out->recorded));
	*out->recorded = recorded->verdict;
	if (recorded->failure)
		out->recorded_failure = xstrdup(recorded->failure->summary);
	if (!cell->runs)
		return;

	bool has_same_output = has_same_bytes(&cell->output, &recorded->output) &&
			       has_same_bytes(&cell->errors, &recorded->errors);

	out->matches = cell->verdict == recorded->verdict ? MAYBE_YES : MAYBE_NO;
	out->same_output = has_same_output ? MAYBE_YES : MAYBE_NO;
}
