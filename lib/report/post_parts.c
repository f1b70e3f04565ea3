/* What goes under the headings of an issue form. */
#include "base/units.h"
#include "report/command_line.h"
#include "report/findings.h"
#include "report/native.h"
#include "report/pair_commands.h"
#include "report/post_code.h"
#include "report/post_commands.h"
#include "report/post_draft.h"

static enum failure_kind kind_of_failure(const struct described_run *run)
{
	return run->failure ? run->failure->kind : FAILURE_NONE;
}

static void add_summary(struct draft *draft)
{
	const struct diagnosis_part *diagnosis = draft->record->diagnosis;
	enum diagnosis_finding_id finding = diagnosis ? diagnosis->finding.id : DIAGNOSIS_NONE;
	const struct cell *cell = draft->cell;
	const char *name = cell->environment.name;
	bool is_as_good_as_run =
		draft->spec->shown == SHOWN_AS_RUN || draft->spec->shown == SHOWN_CHECKED;
	struct sheet *sheet = &draft->sheet;

	if (finding == DIAGNOSIS_PREREQUISITE)
		say(sheet,
		    "The script below lacks a file or a module, so this is **not yet a bug report**.");
	else if (cell->role == CELL_ROLE_CULPRIT || finding == DIAGNOSIS_PACKAGES)
		say(sheet,
		    "The script below fails with **particular packages or settings** of mine, which are named below.");
	else if (cell->verdict == VERDICT_REPRODUCED && !is_as_good_as_run)
		say(sheet,
		    "My script shows the bug in a clean environment ({1}). The copy below lacks private details, and is **not confirmed** to show it.",
		    name);
	else if (cell->verdict == VERDICT_REPRODUCED)
		say(sheet, "The script below shows the bug in a clean environment ({1}).", name);
	else if (cell->verdict == VERDICT_NOT_REPRODUCED)
		say(sheet,
		    "The script below **did not** show the bug in a clean environment ({1}).",
		    name);
	else
		say(sheet,
		    "The bug is **not confirmed**: a run in a clean environment ({1}) ended with {2}.",
		    name, findings_cell_line(sheet, cell));
	if (cell->runs > 1) {
		auto_free char *verdict = findings_verdict(sheet, cell);

		say(sheet, " Over several seeds: {m1}.", verdict);
	}
}

static void say_expected(struct sheet *sheet, const struct draft *draft)
{
	enum failure_kind kind = kind_of_failure(&draft->run);

	if (draft->bug->expect.leak)
		say(sheet, "The memory in use levels off.");
	else if (draft->bug->expect.slower > 0)
		say(sheet, "It is as fast as before.");
	else if (draft->bug->expect.different)
		say(sheet, "The values agree, but for rounding.");
	else if (kind == FAILURE_SIGNAL)
		say(sheet, "A result, or a Python exception that says what is wrong.");
	else if (kind == FAILURE_TIMEOUT)
		say(sheet, "The script ends.");
	else if (draft->run.failure || expects_any_failure(&draft->bug->expect))
		say(sheet, "The script runs to its end with no error.");
	else if (draft->bug->expect.nan)
		say(sheet, "No NaN in the result.");
	else
		say(sheet, "A correct result in place of this one.");
}

static void say_actual(struct sheet *sheet, const struct draft *draft)
{
	const struct described_run *run = &draft->run;

	if (run->is_on_host)
		say(sheet, "On my own machine. ");
	if (kind_of_failure(run) == FAILURE_SIGNAL)
		say(sheet, "The process crashes: {1}", run->failure->summary);
	else if (kind_of_failure(run) == FAILURE_TIMEOUT)
		say(sheet, "It is still running after {p1}.", duration_text(run->duration_ms).text);
	else if (run->failure)
		say(sheet, "It fails with {1}", run->failure->summary);
	else if (run->evidence)
		say(sheet, "It ends without an error, and shows {1}", run->evidence);
	else if (!run->is_on_host && draft->cell->runs)
		say(sheet, "It ends cleanly.");
	else
		say(sheet, "It could not be run.");
}

static void add_expected(struct draft *draft)
{
	say_expected(&draft->sheet, draft);
}

static void add_actual(struct draft *draft)
{
	say_actual(&draft->sheet, draft);
}

static void add_outcome(struct draft *draft)
{
	auto_sheet struct sheet expected = { .language = draft->sheet.language };
	auto_sheet struct sheet actual = { .language = draft->sheet.language };

	say_expected(&expected, draft);
	say_actual(&actual, draft);
	say(&draft->sheet, "**Expected:** {m1}\n\n**Actual:** {m2}", expected.text.data,
	    actual.text.data);
}

static void add_needed_files(struct draft *draft)
{
	const struct minimal_script *minimized = draft->record->minimized;
	const struct recorded_case *bug = draft->bug;
	auto_strv struct strv files = { 0 };

	if (minimized && minimized->files)
		strv_add_all(&files, minimized->files);
	else
		files_named_by(&files, draft->spec->folder, bug->path, str_text(&bug->script),
			       &bug->command);

	auto_free char *list = strv_join(&files, ", ");
	auto_free char *pack = xformat("repro pack %s -o bug.zip", draft->record->id);

	if (files.len)
		say(&draft->sheet,
		    "It also needs {1}. {2} makes an attachment that has everything.", list, pack);
}

static void add_check(struct sheet *sheet, enum shown_script shown)
{
	if (shown == SHOWN_CHECKED)
		say(sheet,
		    "Private details were taken out of the script or its command. A run without them gave the same result.");
	else if (shown == SHOWN_DIFFERS)
		say(sheet,
		    "Private details were taken out of the script or its command, and **without them it gives another result**.");
	else if (shown == SHOWN_UNCHECKED)
		say(sheet,
		    "Private details were taken out of the script or its command. It was **not run again** without them.");
}

static void add_script(struct draft *draft)
{
	const struct recorded_case *bug = draft->bug;
	bool is_python = bug->command.len && streq(bug->command.items[0], "python");
	/* A minimised script has been run plain, and sets a seed itself if it needs one. */
	bool needs_seeding = is_python && !draft->record->minimized;
	auto_free char *code = needs_seeding ? script_with_seeding(bug->script.data, draft->cell)
					     : xstrdup(bug->script.data);

	if (strlen(code) > draft->room) {
		say(&draft->sheet,
		    "{1} is too long for an issue. `repro minimize` cuts it down, and `repro pack -o bug.zip` makes an attachment.",
		    bug->path);
		return;
	}
	say(&draft->sheet, "Save as {1}:", bug->path);
	sheet_add_block(&draft->sheet, is_python ? "python" : "sh", code, SIZE_MAX);
}

static void add_code(struct draft *draft)
{
	if (draft->bug->script.data)
		add_script(draft);
	sheet_break(&draft->sheet);
	add_check(&draft->sheet, draft->spec->shown);
	sheet_break(&draft->sheet);
	add_needed_files(draft);
}

static void add_unless_blank(struct str *out, const char *lines)
{
	if (*skip_spaces(lines))
		str_add_format(out, "%s%s", lines, ends_with(lines, "\n") ? "" : "\n");
}

static void add_output(struct draft *draft)
{
	const struct described_run *run = &draft->run;
	const char *stacks = run->failure ? run->failure->stacks : NULL;
	auto_str struct str all = { 0 };

	add_unless_blank(&all, run->output);
	add_unless_blank(&all, run->errors);
	if (stacks && !strstr(run->errors, stacks))
		add_unless_blank(&all, stacks);
	if (all.len)
		sheet_add_block(&draft->sheet, "text", all.data, draft->room / 3);
	else
		say(&draft->sheet, "It prints nothing.");
	sheet_add_native(&draft->sheet, run->failure, draft->room / 6);
}

static void add_what_commands_lack(struct sheet *sheet, const struct cell *cell, const char *script)
{
	static struct pattern draws_entropy = {
		.source =
			"\\b(?:default_rng|RandomState|Random|SeedSequence|uuid4)\\(\\)|urandom|secrets\\."
	};
	auto_strv struct strv unrecorded = { 0 };

	cell_list_unrecorded(&unrecorded, cell);
	auto_free char *list = strv_join(&unrecorded, ", ");

	if (unrecorded.len)
		say(sheet, "My run also had these, which the commands cannot give: {1}. ", list);
	if (pattern_matches(&draws_entropy, script))
		say(sheet,
		    "The script has a generator that only `repro` can seed, so Docker alone may need several runs. ");
	if (map_get(&cell->env, "REPRO_MODE") || cell->seeding.deterministic)
		say(sheet,
		    "Docker alone does not set the framework's mode or its deterministic switches. ");
	if (cell->environment.local_only)
		say(sheet, "That image is in no registry; the versions below say what it has.");
}

/* The two cells of a record that show a divergence, if it has them; the reference is first. */
static bool find_pair(const struct cell *pair[2], const struct record *record)
{
	const struct cells *cells = &record->cells;

	if (record->minimized && record->first_case.expect.different && cells->count > 2) {
		pair[0] = &cells->items[2];
		pair[1] = &cells->items[1];
		return true;
	}
	for (size_t i = 0; record->comparison && cells->count == 2 && i < 2; i++)
		pair[i] = &cells->items[i];
	return pair[0] != NULL;
}

static void add_commands(struct draft *draft)
{
	const struct cell *pair[2] = { 0 };

	if (find_pair(pair, draft->record)) {
		auto_free char *command =
			command_to_compare(pair[0], pair[1], draft->bug->path, draft->bug);

		say(&draft->sheet, "Run it with `repro`:");
		sheet_add_block(&draft->sheet, "sh", command, draft->room / 2);
		return;
	}

	auto_free char *repro = command_with_repro(draft->cell, draft->bug, draft->spec->catalog);
	auto_free char *docker = command_with_docker(draft->cell, draft->bug);
	struct sheet *sheet = &draft->sheet;

	say(sheet, "Run it with `repro`:");
	sheet_add_block(sheet, "sh", repro, draft->room / 2);
	say(sheet, "Or with Docker alone:");
	sheet_add_block(sheet, "sh", docker, draft->room / 2);
	add_what_commands_lack(sheet, draft->cell, str_text(&draft->bug->script));
}

/* A command to a project's bot, which labels the issue. */
static void add_device(struct draft *draft)
{
	sheet_add(&draft->sheet, cell_had_gpu(draft->cell) ? "`/device gpu`" : "`/device cpu`");
}

/* What a cell's environment and a diagnosis's host have in common. Each text may be NULL. */
struct machine {
	const struct map *packages;
	const char *python, *cuda, *driver_cuda, *system, *image;
	const struct gpus *gpus;
};

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

/* These lines are not translated: they follow the frameworks' own tools, and triage reads them. */
static void describe_machine(struct str *out, const struct machine *machine, const char *script)
{
	auto_strv struct strv modules = { 0 };

	/* NumPy and protobuf break scripts that never import them. */
	python_imports(&modules, script);
	strv_add_each(&modules, "numpy", "google", NULL);
	project_foreach(project) {
		const char *name = project_installed_as(project, machine->packages);

		if (name &&
		    (project->kind <= PROJECT_TOOLKIT || strv_has(&modules, project->module)))
			str_add_format(out, "%s version: %s\n", name,
				       or_empty(map_get(machine->packages, name)));
	}
	str_add_format(out, "Python version: %s\n", or_empty(machine->python));
	if (machine->cuda)
		str_add_format(out, "CUDA version: %s\n", machine->cuda);
	for (size_t i = 0; i < machine->gpus->count; i++) {
		const struct gpu *gpu = &machine->gpus->items[i];

		str_add_format(out,
			       "GPU %zu: %s (Compute Capability: %s, Driver API Version: %s)\n", i,
			       or_empty(gpu->name), or_empty(gpu->capability),
			       or_empty(machine->driver_cuda));
	}
	if (machine->system)
		str_add_format(out, "OS: %s\n", machine->system);
	if (machine->image)
		str_add_format(out, "Image: %s\n", machine->image);
}

static void add_clean_machine(struct draft *draft)
{
	const struct recorded_environment *environment = &draft->cell->environment;
	const struct machine machine = {
		.packages = &environment->packages,
		.python = environment->python,
		.cuda = environment->cuda,
		.driver_cuda = environment->driver_cuda,
		.image = environment->image,
		.gpus = &environment->gpus,
	};
	auto_str struct str text = { 0 };

	describe_machine(&text, &machine, str_text(&draft->bug->script));
	str_add_format(&text, "Device: %s\n", cell_had_gpu(draft->cell) ? "GPU" : "CPU");
	sheet_add_block(&draft->sheet, "text", text.data, draft->room / 4);
}

static void add_own_machine(struct draft *draft, const struct recorded_host *host)
{
	const struct machine machine = {
		.packages = &host->packages,
		.python = host->python,
		.cuda = host->cuda,
		.driver_cuda = host->driver_cuda,
		.system = host->system,
		.gpus = &host->gpus,
	};
	auto_str struct str text = { 0 };

	describe_machine(&text, &machine, str_text(&draft->bug->script));
	say(&draft->sheet, "My own machine:");
	sheet_add_block(&draft->sheet, "text", text.data, draft->room / 4);
}

static void add_all_packages(struct draft *draft, const struct map *packages)
{
	auto_strv struct strv pins = { 0 };

	map_foreach(name, packages)
		strv_add_owned(&pins, xformat("%s==%s", name, or_empty(map_get(packages, name))));
	strv_sort(&pins, strcmp);
	auto_free char *list = strv_join(&pins, "\n");

	say(&draft->sheet, "<details><summary>All packages</summary>");
	sheet_add_block(&draft->sheet, "text", list, draft->room / 4);
	sheet_add(&draft->sheet, "</details>");
}

static void add_environment(struct draft *draft)
{
	const struct record *diagnosed = draft_record_of(draft, RECORD_DIAGNOSE);
	const struct map *packages = &draft->cell->environment.packages;

	add_clean_machine(draft);
	if (diagnosed)
		add_own_machine(draft, &diagnosed->diagnosis->host);
	if (map_size(packages))
		add_all_packages(draft, packages);
}

void draft_add_part(struct draft *draft, enum form_part part)
{
	static void (*const writers[FORM_PART_COUNT])(struct draft *) = {
		[FORM_SUMMARY] = add_summary,	[FORM_OUTCOME] = add_outcome,
		[FORM_EXPECTED] = add_expected, [FORM_ACTUAL] = add_actual,
		[FORM_CODE] = add_code,		[FORM_OUTPUT] = add_output,
		[FORM_COMMANDS] = add_commands, [FORM_ENVIRONMENT] = add_environment,
		[FORM_DEVICE] = add_device,	[FORM_TRIED] = draft_add_tried,
	};

	writers[part](draft);
}
