#include "bundle/check.h"

#include "base/file.h"
#include "bundle/replay.h"
#include "policy/gpu.h"

void check_clear(struct check *check)
{
	error_clear(&check->why);
	*check = (struct check){ 0 };
}

static bool differ(const struct type *type, const void *one, const void *other)
{
	auto_json json_t *first = value_to_json(type, one), *second = value_to_json(type, other);

	return !json_equal(first, second);
}

/* A replay expects the failure's words. For a plain exit, those are the end of the output. */
static bool failure_differs(const struct cell *cell, const struct cell *public)
{
	if (!cell->failure)
		return false;
	if (!public->failure || !streq(cell->failure->summary, public->failure->summary))
		return true;
	return cell->failure->kind == FAILURE_EXIT &&
	       (differ(&bytes_type, &cell->output, &public->output) ||
		differ(&bytes_type, &cell->errors, &public->errors));
}

static void find_changed_variables(struct remarks *out, const struct cell *cell,
				   const struct cell *public)
{
	auto_strv struct strv withheld = { 0 };

	cell_list_withheld(&withheld, public);
	map_foreach(name, &public->env) {
		const char *value = map_get(&cell->env, name), *shown = map_get(&public->env, name);

		if (strv_has(&withheld, name))
			remarks_add(out, CHANGE_VALUE_WITHHELD, name);
		else if ((value || shown) && !streq(value, shown))
			remarks_add(out, CHANGE_VALUE_REWRITTEN, name);
	}
}

void check_find_changes(struct remarks *out, const struct record *record,
			const struct public_record *public)
{
	const struct cell *cell = record_shown_cell(record);
	const struct cell *public_cell = record_shown_cell(&public->record);
	const struct recorded_case *bug = record_case_of(record, cell);
	const struct recorded_case *public_bug = record_case_of(&public->record, public_cell);

	if (differ(&bytes_type, &bug->script, &public_bug->script) &&
	    !remarks_have(out, CHANGE_FILE_REWRITTEN, bug->path))
		remarks_add(out, CHANGE_FILE_REWRITTEN, bug->path);
	if (differ(&texts_type, &bug->command, &public_bug->command))
		remarks_add(out, CHANGE_ARGUMENTS, NULL);
	if (differ(&recorded_expectation_type, &bug->expect, &public_bug->expect))
		remarks_add(out, CHANGE_EXPECTATION, NULL);
	if (failure_differs(cell, public_cell))
		remarks_add(out, CHANGE_FAILURE, NULL);
	find_changed_variables(out, cell, public_cell);
}

void check_list_changes(struct strv *out, const struct record *record,
			const struct public_record *public)
{
	auto_remarks struct remarks changes = { 0 };

	check_find_changes(&changes, record, public);
	remarks_describe(out, &changes, messages_language());
}

static void default_to_recorded(int64_t *limit, int64_t recorded)
{
	if (!*limit && recorded > 0)
		*limit = recorded;
}

/*
 * The record is the operator's own, so its engine, limits and GPUs come back, which a bundle's
 * never do. The network and mounts are granted afresh. The replay takes the rest from the manifest.
 */
static int restore_sandbox(struct trial_settings *settings, const struct cell *cell,
			   bool gpus_given, struct error *err)
{
	const struct recorded_sandbox *sandbox = cell->sandbox;

	if (!settings->engine && *cell->environment.engine)
		settings->engine = cell->environment.engine;
	if (!sandbox)
		return 0;
	default_to_recorded(&settings->limits.timeout_ms, sandbox->timeout_ms);
	default_to_recorded(&settings->limits.memory, sandbox->memory);
	default_to_recorded(&settings->limits.processes, sandbox->processes);
	default_to_recorded(&settings->limits.open_files, sandbox->chosen_open_files);
	if (gpus_given || !cell_had_gpu(cell))
		return 0;
	return gpu_request_parse(&settings->gpus, sandbox->gpus, err);
}

/* The verdict alone would let a changed expectation match another failure. */
static bool ends_alike(const struct cell *cell, const struct cell *recorded)
{
	const struct recorded_failure *now = cell->failure, *then = recorded->failure;

	if (cell->verdict != recorded->verdict)
		return false;
	if (!now || !then)
		return !now && !then;
	return now->kind == then->kind && (now->type == then->type || streq(now->type, then->type));
}

static void judge_replay(struct check *out, const struct cell *cell, const struct cell *recorded)
{
	const char *line = cell_line(cell);

	check_clear(out);
	if (!cell->runs || cell_was_cut_short(cell)) {
		out->result = CHECK_IMPOSSIBLE;
		error_fill(&out->why, ERROR_OTHER, "%s", line);
	} else if (!ends_alike(cell, recorded)) {
		out->result = CHECK_DIFFERS;
		error_fill(&out->why, ERROR_OTHER, "%s%s%s", verdict_name(cell->verdict),
			   *line ? ": " : "", line);
	}
}

static void replay_once(struct check *out, struct runner *runner, const struct bundle *bundle,
			const struct replay_spec *spec, bool with_stand_ins)
{
	auto_manifest struct manifest *manifest = manifest_copy(bundle->manifest);
	auto_record struct record record = { 0 };
	struct bundle variant = *bundle;

	if (with_stand_ins)
		cell_add_stand_ins(&manifest->run);
	variant.manifest = manifest;
	replay_bundle(&record, runner, &variant, _("the check"), spec);
	judge_replay(out, record_main_cell(&record), &manifest->run);
	out->needs_stand_ins = with_stand_ins && out->result == CHECK_SAME;
}

static void replay_both_ways(struct check *out, const struct bundle *bundle,
			     const struct trial_settings *settings, const struct checker *checker)
{
	const struct trial_plan *plan = checker->plan;
	const struct runner_options options = { .command = "replay",
						.guest = plan->guest,
						.progress = plan->progress,
						.cancel = plan->cancel };
	/* The image is that of the operator's own run, so it needs no further consent. */
	const struct replay_spec spec = { .settings = settings,
					  .catalog = checker->catalog,
					  .recipe = checker->recipe,
					  .gpus_given = true,
					  .may_pull = true,
					  .progress = plan->progress,
					  .cancel = plan->cancel };
	auto_runner struct runner *runner = runner_open(&options);
	CLEANUP(check_clear) struct check unset = { 0 };
	auto_strv struct strv withheld = { 0 };

	/* Most scripts only need a withheld variable to be there. Some do better with none. */
	cell_list_withheld(&withheld, &bundle->manifest->run);
	replay_once(out, runner, bundle, &spec, withheld.len > 0);
	if (out->result != CHECK_DIFFERS || !withheld.len)
		return;
	replay_once(&unset, runner, bundle, &spec, false);
	if (unset.result == CHECK_SAME)
		check_clear(out);
}

static void check_with_settings(struct check *out, const struct bundle *bundle,
				const struct cell *cell, struct trial_settings settings,
				const struct checker *checker)
{
	check_clear(out);
	if (restore_sandbox(&settings, cell, checker->gpus_given, &out->why) < 0)
		out->result = CHECK_IMPOSSIBLE;
	else
		replay_both_ways(out, bundle, &settings, checker);
	if (!checker->gpus_given)
		strv_clear(&settings.gpus.devices);
}

void check_bundle(struct check *out, const struct bundle *bundle, const struct record *record,
		  const struct checker *checker)
{
	check_with_settings(out, bundle, record_shown_cell(record), *checker->plan->settings,
			    checker);
}

/* Another result says nothing about the script, if the check lacked what the run was granted. */
static void excuse_lacking_grants(struct check *check, const struct recorded_sandbox *sandbox,
				  const struct trial_settings *settings)
{
	bool lacks_network = sandbox->network && !settings->network;
	bool lacks_mounts = sandbox->workspace.mounts.len > settings->mounts.count;

	if (check->result != CHECK_DIFFERS ||
	    (!lacks_network && !lacks_mounts && !sandbox->workspace.downloads))
		return;
	check_clear(check);
	check->result = CHECK_IMPOSSIBLE;
	if (sandbox->workspace.downloads)
		error_fill(&check->why, ERROR_OTHER, "a bundle does not carry the run's downloads");
	else
		error_fill(&check->why, ERROR_OTHER, "give the run's %s again",
			   lacks_network ? "--network" : "--mount");
}

void check_shown_script(struct check *out, const struct record *record,
			const struct public_record *public, const struct checker *checker)
{
	const struct cell *cell = record_shown_cell(record);
	const struct recorded_case *shown =
		record_case_of(&public->record, record_shown_cell(&public->record));
	const char *folder = record_case_of(record, cell)->folder;
	struct trial_settings settings = *checker->plan->settings;
	auto_bundle struct bundle bundle = { 0 };
	auto_strv struct strv allowed_files = { 0 };

	bundle.manifest = manifest_of_record(public, &cell->environment);
	if (folder)
		bundle.bug.folder = realpath(folder, NULL);
	if (shown->script.data) {
		bundle.bug.script = xstrdup(shown->path ? shown->path : "");
		str_add(&bundle.bug.text, shown->script.data, shown->script.len);
	}
	strv_add_all(&bundle.bug.command, &shown->command);
	if (bundle_restore_expectation(&bundle, &out->why) < 0) {
		out->result = CHECK_IMPOSSIBLE;
		return;
	}
	/* The script is the operator's own, so it gets the credential files that the run had. */
	if (bundle.bug.folder && cell->sandbox)
		strv_foreach(relative, &cell->sandbox->workspace.allowed_files)
			strv_add_owned(&allowed_files, path_join(bundle.bug.folder, *relative));
	settings.allowed_files = allowed_files;
	check_with_settings(out, &bundle, cell, settings, checker);
	if (cell->sandbox)
		excuse_lacking_grants(out, cell->sandbox, &settings);
}
