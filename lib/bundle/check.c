/* Taking something out of a case may change its bug. Only a run can tell. */
#include "base/file.h"
#include "bundle/packing.h"
#include "policy/gpu.h"
#include "record/restore.h"

void check_clear(struct check *check)
{
	error_clear(&check->why);
	*check = (struct check){ 0 };
}

static bool member_differs(const json_t *one, const json_t *other, const char *key)
{
	const json_t *member = json_object_get(one, key);

	return member && !json_equal(member, json_object_get(other, key));
}

/* A replay expects the failure's words. For a plain exit, those are the end of the output. */
static bool failure_differs(const json_t *cell, const json_t *public_cell)
{
	const json_t *failure = json_object_get(cell, "failure");

	if (member_differs(failure, json_object_get(public_cell, "failure"), "summary"))
		return true;
	return streq(json_get_string(failure, "kind"), "exit") &&
	       (member_differs(cell, public_cell, "stdout") ||
		member_differs(cell, public_cell, "stderr"));
}

void list_case_changes(struct strv *out, const json_t *record,
		       const struct old_public_record *public)
{
	const json_t *cell = old_record_shown_cell(record), *bug = old_record_case_of(record, cell);
	const json_t *public_cell = old_record_shown_cell(public->json),
		     *public_bug = old_record_case_of(public->json, public_cell);
	auto_free char *of_script = xformat("%s was changed", json_get_text(bug, "path"));
	auto_strv struct strv withheld = { 0 };
	const char *name;
	json_t *value;

	if (member_differs(bug, public_bug, "script") && !strv_has(out, of_script))
		strv_add(out, of_script);
	if (member_differs(bug, public_bug, "command"))
		strv_add(out, "the arguments were changed");
	if (member_differs(bug, public_bug, "expect"))
		strv_add(out, "the expectation was changed");
	if (failure_differs(cell, public_cell))
		strv_add(out, "the failure's words were changed");
	old_record_cell_list_withheld(&withheld, public_cell);
	json_object_foreach(json_object_get(public_cell, "env"), name, value) {
		if (strv_has(&withheld, name))
			strv_add_owned(out, xformat("the value of %s was withheld", name));
		else if (!json_equal(value, json_object_get(json_object_get(cell, "env"), name)))
			strv_add_owned(out, xformat("the value of %s was changed", name));
	}
}

static void default_to_recorded(int64_t *limit, const json_t *sandbox, const char *key)
{
	if (!*limit)
		*limit = json_get_integer(sandbox, key);
}

/* The engine, limits and GPUs of the run come back. The network and mounts are granted afresh. */
static int restore_circumstances(struct trial_settings *settings, const json_t *cell,
				 bool gpus_given, struct error *err)
{
	const json_t *sandbox = json_object_get(cell, "sandbox");

	if (!settings->engine)
		settings->engine = json_get_string(json_object_get(cell, "environment"), "engine");
	default_to_recorded(&settings->limits.timeout_ms, sandbox, "timeout_ms");
	default_to_recorded(&settings->limits.memory, sandbox, "memory");
	default_to_recorded(&settings->limits.processes, sandbox, "processes");
	default_to_recorded(&settings->limits.open_files, sandbox, "chosen_open_files");
	if (gpus_given || !old_record_cell_had_gpu(cell))
		return 0;
	return gpu_request_parse(&settings->gpus, json_get_text(sandbox, "gpus"), err);
}

/* The verdict alone would let a changed expectation match another failure. */
static bool ends_alike(const json_t *cell, const json_t *manifest)
{
	const json_t *now = json_object_get(cell, "failure"),
		     *then = json_object_get(manifest, "failure");

	return old_record_verdict(cell) == old_record_verdict(manifest) &&
	       streq(json_get_text(now, "kind"), json_get_text(then, "kind")) &&
	       streq(json_get_text(now, "type"), json_get_text(then, "type"));
}

static void judge_replay(struct check *out, const json_t *cell, const json_t *manifest)
{
	const char *line = old_record_cell_line(cell);

	check_clear(out);
	if (!json_get_integer(cell, "runs") || old_record_cell_was_cut_short(cell)) {
		out->result = CHECK_IMPOSSIBLE;
		error_fill(&out->why, ERROR_OTHER, "%s", line);
	} else if (!ends_alike(cell, manifest)) {
		out->result = CHECK_DIFFERS;
		error_fill(&out->why, ERROR_OTHER, "%s%s%s", verdict_name(old_record_verdict(cell)),
			   *line ? ": " : "", line);
	}
}

static void run_once(struct check *out, const struct bundle *bundle, const struct replay_spec *spec,
		     bool with_stand_ins)
{
	auto_json json_t *manifest = must(json_deep_copy(bundle->manifest));
	struct bundle variant = *bundle;

	if (with_stand_ins)
		old_record_cell_add_stand_ins(manifest);
	variant.manifest = manifest;

	auto_json json_t *record = replay(&variant, "the check", spec);

	judge_replay(out, old_record_main_cell(record), manifest);
	out->needs_stand_ins = with_stand_ins && out->result == CHECK_SAME;
}

void check_bundle(struct check *out, const struct bundle *bundle, const json_t *record,
		  const struct checker *checker)
{
	CLEANUP(check_clear) struct check unset = { 0 };
	struct trial_settings settings = *checker->plan->settings;
	struct trial_plan plan = *checker->plan;
	auto_strv struct strv withheld = { 0 };
	const struct expectation its_own = { 0 };
	/* The image is that of the operator's own run, so it needs no further consent. */
	const struct replay_spec spec = { .plan = &plan,
					  .catalog = checker->catalog,
					  .recipe = checker->recipe,
					  .expect = &its_own,
					  .gpus_given = true,
					  .may_pull = true };

	plan.settings = &settings;
	check_clear(out);
	if (restore_circumstances(&settings, old_record_shown_cell(record), checker->gpus_given,
				  &out->why) < 0) {
		out->result = CHECK_IMPOSSIBLE;
		return;
	}
	/* Most scripts only need such a variable to be there. Some do better with none. */
	old_record_cell_list_withheld(&withheld, bundle->manifest);
	run_once(out, bundle, &spec, withheld.len > 0);
	if (out->result == CHECK_DIFFERS && withheld.len) {
		run_once(&unset, bundle, &spec, false);
		if (unset.result == CHECK_SAME)
			check_clear(out);
	}
	if (!checker->gpus_given)
		strv_clear(&settings.gpus.devices);
}

/* Another result says nothing about the script, if the check lacked what the run was granted. */
static void excuse_lacking_grants(struct check *check, const json_t *sandbox,
				  const struct trial_settings *settings)
{
	const json_t *mounts = json_object_get(json_object_get(sandbox, "workspace"), "mounts");
	bool lacks_network =
		json_is_true(json_object_get(sandbox, "network")) && !settings->network;

	if (check->result != CHECK_DIFFERS ||
	    (!lacks_network && json_array_size(mounts) <= settings->mounts.count))
		return;
	check_clear(check);
	check->result = CHECK_IMPOSSIBLE;
	error_fill(&check->why, ERROR_OTHER, "give the run's %s again",
		   lacks_network ? "--network" : "--mount");
}

/* The script is the operator's own, so it gets the credential files that they let it have. */
static void check_in_folder(struct check *out, const struct bundle *bundle, const json_t *record,
			    const struct checker *like)
{
	const json_t *sandbox = json_object_get(old_record_shown_cell(record), "sandbox");
	struct trial_settings settings = *like->plan->settings;
	struct trial_plan plan = *like->plan;
	struct checker checker = *like;
	auto_strv struct strv let_in = { 0 }, paths = { 0 };

	if (bundle->bug.folder)
		json_get_texts(&let_in, json_object_get(sandbox, "workspace"), "allowed_files");
	strv_foreach(relative, &let_in)
		strv_add_owned(&paths, path_join(bundle->bug.folder, *relative));
	settings.allowed_files = paths;
	plan.settings = &settings;
	checker.plan = &plan;
	check_bundle(out, bundle, record, &checker);
	excuse_lacking_grants(out, sandbox, &settings);
}

void check_public_script(struct check *out, const json_t *record,
			 const struct old_public_record *public, const struct checker *checker)
{
	const json_t *cell = old_record_shown_cell(record);
	const json_t *shown = old_record_case_of(public->json, old_record_shown_cell(public->json));
	const json_t *text = json_object_get(shown, "script");
	const char *folder = json_get_string(old_record_case_of(record, cell), "folder");
	CLEANUP(bundle_clear) struct bundle bundle = { 0 };

	bundle.manifest = manifest_describe(public, json_object_get(cell, "environment"));
	if (folder)
		bundle.bug.folder = realpath(folder, NULL);
	if (json_is_string(text)) {
		bundle.bug.script = xstrdup(json_get_text(shown, "path"));
		str_add(&bundle.bug.text, json_string_value(text), json_string_length(text));
	}
	json_get_texts(&bundle.bug.command, shown, "command");
	if (bundle_restore_expectation(&bundle, &out->why) < 0)
		out->result = CHECK_IMPOSSIBLE;
	else
		check_in_folder(out, &bundle, record, checker);
}
