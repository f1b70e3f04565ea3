#include "bundle/bundle.h"

#include <sys/param.h>

#include "record/restore.h"

#define MOST_OWN_SEEDS 200
#define LONGEST_OWN_TIMEOUT_MS (600 * SECONDS)

/* The seed, the variables and a shorter time are the bundle's to set. Nothing else is. */
static void restore_settings(struct trial_settings *settings, const json_t *manifest,
			     const struct replay_spec *spec, bool hangs)
{
	const json_t *seed = json_object_get(manifest, "seed");
	const json_t *sandbox = json_object_get(manifest, "sandbox");
	int64_t timeout = json_get_integer(sandbox, "timeout_ms"),
		open_files = json_get_integer(sandbox, "chosen_open_files");

	if (!spec->seed_given)
		settings->seed =
			json_is_integer(seed) ? json_integer_value(seed) & UINT32_MAX : NO_SEED;
	if (!settings->limits.timeout_ms && hangs && timeout >= 100)
		settings->limits.timeout_ms = MIN(timeout, LONGEST_OWN_TIMEOUT_MS);
	/* A bundle may lower this limit, and not raise it. */
	if (!settings->limits.open_files && open_files >= FEWEST_OPEN_FILES)
		settings->limits.open_files = MIN(open_files, USUAL_OPEN_FILES);
	settings->deterministic |= json_is_true(
		json_object_get(json_object_get(manifest, "seeding"), "deterministic"));
	old_restore_variables(&settings->env, manifest);
}

static int check_gpu(const struct bundle *bundle, const struct replay_spec *spec, struct error *err)
{
	if (!old_record_cell_had_gpu(bundle->manifest) || spec->gpus_given ||
	    (spec->entry && spec->entry->gpu))
		return 0;
	error_fill(err, ERROR_OTHER,
		   "the bundle was recorded on a GPU, and cannot grant itself one");
	error_add_advice(err, "add --gpus all; or --gpus none, which says nothing about a GPU bug");
	return error_blame(err, CAUSE_GPU);
}

/* A bug that showed under some seeds is not fixed because one seed passes. */
static int64_t seeds_to_rule_out(const json_t *manifest)
{
	int64_t runs = json_get_integer(manifest, "runs"),
		shown = json_get_integer(manifest, "reproduced");

	return shown > 0 && runs > shown ? runs_to_rule_out(shown, runs) : 1;
}

static json_t *run(struct strv *notes, const struct bundle *bundle, const struct trial_plan *like,
		   const struct replay_spec *spec)
{
	const struct seeds seed = { like->settings->seed,
				    spec->seed_given || like->bug->expect.hang
					    ? 1
					    : MIN(seeds_to_rule_out(bundle->manifest),
						  MOST_OWN_SEEDS) };
	auto_error struct error refusal = { 0 };
	auto_env_spec struct env_spec venue = { 0 };
	struct trial_plan plan = *like;

	if (check_gpu(bundle, spec, &refusal) < 0 ||
	    replay_place(&venue, notes, bundle, spec, &refusal) < 0) {
		venue.label = xstrdup(
			json_get_text(json_object_get(bundle->manifest, "environment"), "name"));
		plan.unavailable = &refusal;
	}

	json_t *cell = venue_run(&venue, spec->catalog, &plan, seed, true);

	if (!plan.unavailable && replay_place_again(&venue, cell, bundle, spec)) {
		json_decref(cell);
		cell = venue_run(&venue, spec->catalog, &plan, seed, true);
	}
	return cell;
}

/* A variable counts only if the operator gave it, since the bundle may set a stand-in. */
static bool has_what_bundle_lacks(const json_t *cell, const json_t *manifest,
				  const struct strv *given_env)
{
	auto_json json_t *without_variables = must(json_copy((json_t *)cell));
	auto_strv struct strv lacking = { 0 }, given = { 0 };

	json_get_texts(&lacking, manifest, "lacks");
	json_object_del(without_variables, "env");
	old_record_cell_list_unrecorded(&given, without_variables);
	strv_foreach(setting, given_env) {
		auto_free char *name = xstrndup(*setting, strcspn(*setting, "="));

		strv_add_owned(&given, xformat(UNRECORDED_VARIABLE, name));
	}
	strv_foreach(lack, &lacking)
		if (!strv_has(&given, *lack))
			return false;
	return true;
}

/* Why a clean run does not show that the bug is gone; NULL if it does. */
static const char *doubt_fix(const json_t *cell, const json_t *manifest,
			     const struct trial_settings *given)
{
	if (json_is_true(json_object_get(manifest, "unchecked")))
		return "the bundle differs from the recorded run, and was never seen to have the bug";
	if (old_record_cell_had_gpu(manifest) && !old_record_cell_had_gpu(cell))
		return "the bug was recorded on a GPU, and a clean run on the CPU does not show that it is fixed";
	if (json_get_integer(cell, "runs") < seeds_to_rule_out(manifest))
		return "the bug showed only under some seeds, and too few were run to rule it out";
	if (json_get_integer(cell, "runs") == 1 &&
	    !json_equal(json_object_get(cell, "seed"), json_object_get(manifest, "seed")))
		return "the bug was recorded under another seed, and may need that one";
	if ((json_is_true(json_object_get(json_object_get(manifest, "sandbox"), "network")) &&
	     !given->network) ||
	    !has_what_bundle_lacks(cell, manifest, &given->env))
		return "the script may have passed only for want of what the recorded run had";
	return NULL;
}

static const char *state_of(const json_t *cell, const json_t *manifest,
			    const struct trial_settings *given, struct strv *notes)
{
	enum verdict now = old_record_verdict(cell), then = old_record_verdict(manifest);
	const json_t *here = json_object_get(cell, "environment"),
		     *there = json_object_get(manifest, "environment");

	if (!manifest || now == VERDICT_INCONCLUSIVE)
		return "unknown";
	if (then != VERDICT_REPRODUCED)
		return now == then ? "same" : "changed";
	if (now != VERDICT_NOT_REPRODUCED)
		return now == VERDICT_REPRODUCED ? "still-there" : "changed";
	if (doubt_fix(cell, manifest, given)) {
		strv_add(notes, doubt_fix(cell, manifest, given));
		return "unknown";
	}
	if (!json_equal(old_record_cell_packages(cell), old_record_cell_packages(manifest)) ||
	    !streq(json_get_text(here, "python"), json_get_text(there, "python")) ||
	    !streq(json_get_text(here, "image_id"), json_get_text(there, "image_id")))
		return "fixed";
	strv_add(
		notes,
		"the environment is the bundle's own, so nothing was fixed: the bug depends on the machine, the files or chance");
	return "changed";
}

static void note_what_differs(struct strv *notes, const json_t *cell, const json_t *manifest)
{
	auto_strv struct strv lacking = { 0 }, packed = { 0 };

	json_get_texts(&lacking, manifest, "lacks");
	if (json_is_true(json_object_get(json_object_get(manifest, "sandbox"), "network")) &&
	    json_is_false(json_object_get(json_object_get(cell, "sandbox"), "network")))
		strv_add(&lacking, "--network");
	auto_free char *list = strv_join(&lacking, ", ");

	if (lacking.len)
		strv_add_owned(
			notes,
			xformat("the recorded run also had what a bundle cannot grant: %.300s",
				list));
	json_get_texts(&packed, manifest, "notes");
	for (size_t i = 0;
	     i < packed.len && i < 10 && old_record_verdict(cell) != old_record_verdict(manifest);
	     i++)
		strv_add_owned(notes, xformat("the bundle says: %.200s", packed.items[i]));
}

static json_t *compare(const json_t *cell, const struct bundle *bundle, const char *name,
		       const struct replay_spec *spec, struct strv *notes)
{
	const json_t *then = bundle->manifest;
	const char *state = state_of(cell, then, spec->plan->settings, notes);
	bool ran = json_get_integer(cell, "runs") > 0;

	/* The other engine differs too, and is no fix. */
	if (streq(state, "fixed") && !spec->entry && !spec->recipe->requirements.len)
		state = "changed";
	note_what_differs(notes, cell, then);
	return must(json_pack(
		"{so ss so so so so}", "bundle", json_text(name), "state", state, "recorded",
		json_text(json_get_string(then, "verdict")), "recorded_failure",
		json_text(json_get_string(json_object_get(then, "failure"), "summary")), "matches",
		then && ran ? json_boolean(old_record_verdict(cell) == old_record_verdict(then))
			    : json_null(),
		"same_output",
		then && ran ? json_boolean(json_equal(json_object_get(cell, "stdout"),
						      json_object_get(then, "stdout")) &&
					   json_equal(json_object_get(cell, "stderr"),
						      json_object_get(then, "stderr")))
			    : json_null()));
}

json_t *replay(const struct bundle *bundle, const char *name, const struct replay_spec *spec)
{
	struct trial_settings settings = *spec->plan->settings;
	struct trial_plan plan = *spec->plan;
	struct bug_case bug = bundle->bug;
	auto_strv struct strv notes = { 0 };

	bug.expect = expectation_is_empty(spec->expect) ? bundle->expect : *spec->expect;
	settings.env = (struct strv){ 0 };
	strv_add_all(&settings.env, &spec->plan->settings->env);
	if (bundle->manifest)
		restore_settings(&settings, bundle->manifest, spec, bug.expect.hang);
	settings_suit_image(&settings, spec->gpus_given, spec->entry);
	plan.bug = &bug;
	plan.settings = &settings;

	json_t *record = old_record_new("replay", &bug), *cell = run(&notes, bundle, &plan, spec);
	json_t *comparison = compare(cell, bundle, name, spec, &notes);
	auto_json json_t *more = json_texts(&notes);

	json_array_extend(json_object_get(cell, "notes"), more);
	json_object_set_new(json_object_get(record, "case"), "folder", json_null());
	json_object_set_new(record, "replay", comparison);
	old_record_add_cell(record, cell);
	strv_clear(&settings.env);
	return record;
}

json_t *replay_refusal(const char *name, const struct error *why)
{
	json_t *record = old_record_new("replay", &(struct bug_case){ 0 });

	json_object_set_new(record, "verdict", json_string(verdict_name(VERDICT_INCONCLUSIVE)));
	json_object_set_new(record, "replay",
			    json_pack("{so ss so}", "bundle", json_text(name), "state", "refused",
				      "error", json_text(why->message)));
	json_object_set_new(record, "next", json_text(why->advice));
	return record;
}
