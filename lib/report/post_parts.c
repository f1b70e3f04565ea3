#include "base/file.h"
#include "base/pattern.h"
#include "base/units.h"
#include "env/project.h"
#include "record/old.h"
#include "report/formats.h"

#undef say
#define say(sheet, english, ...)                                   \
	sheet_say(sheet, translate_to((sheet)->language, english), \
		  (const char *[]){ NULL, __VA_ARGS__ })

#include "report/post.h"

static const json_t *companion(const struct post *post, const char *command)
{
	const json_t *record = post->record;

	return streq(json_get_string(record, "command"), command)
		       ? record
		       : json_object_get(post->spec->companions->json, command);
}

void post_summary(struct post *post)
{
	const char *name = json_get_text(json_object_get(post->cell, "environment"), "name");
	const char *finding = json_get_text(json_object_get(post->record, "finding"), "id");
	bool is_as_good_as_run =
		post->spec->shown == SHOWN_AS_RUN || post->spec->shown == SHOWN_CHECKED;
	struct sheet *sheet = &post->sheet;

	if (streq(finding, "prerequisite"))
		say(sheet,
		    "The script below lacks a file or a module, so this is **not yet a bug report**.");
	else if (streq(json_get_string(post->cell, "role"), "culprit") ||
		 streq(finding, "packages"))
		say(sheet,
		    "The script below fails with **particular packages or settings** of mine, which are named below.");
	else if (old_record_verdict(post->cell) == VERDICT_REPRODUCED && !is_as_good_as_run)
		say(sheet,
		    "My script shows the bug in a clean environment ({1}). The copy below lacks private details, and is **not confirmed** to show it.",
		    name);
	else if (old_record_verdict(post->cell) == VERDICT_REPRODUCED)
		say(sheet, "The script below shows the bug in a clean environment ({1}).", name);
	else if (old_record_verdict(post->cell) == VERDICT_NOT_REPRODUCED)
		say(sheet,
		    "The script below **did not** show the bug in a clean environment ({1}).",
		    name);
	else
		say(sheet,
		    "The bug is **not confirmed**: a run in a clean environment ({1}) ended with {2}.",
		    name, public_cell_line(post->cell));
	if (json_get_integer(post->cell, "runs") > 1) {
		say(sheet, " Over several seeds: ");
		sheet_add_verdict(sheet, post->cell);
		say(sheet, ".");
	}
}

void post_expected(struct post *post)
{
	const json_t *failure = json_object_get(post->run, "failure"),
		     *expect = json_object_get(post->bug, "expect");
	const char *kind = json_get_text(failure, "kind");
	struct sheet *sheet = &post->sheet;

	if (streq(kind, "signal"))
		say(sheet, "A result, or a Python exception that says what is wrong.");
	else if (streq(kind, "timeout"))
		say(sheet, "The script ends.");
	else if (*kind || !json_object_size(expect))
		say(sheet, "The script runs to its end with no error.");
	else if (json_object_get(expect, "nan"))
		say(sheet, "No NaN in the result.");
	else
		say(sheet, "A correct result in place of this one.");
}

void post_actual(struct post *post)
{
	const json_t *failure = json_object_get(post->run, "failure");
	const char *kind = json_get_text(failure, "kind"),
		   *summary = json_get_text(failure, "summary");
	const char *evidence =
		json_string_value(json_array_get(json_object_get(post->run, "evidence"), 0));
	struct sheet *sheet = &post->sheet;

	if (post->run != post->cell)
		say(sheet, "On my own machine. ");
	if (streq(kind, "signal"))
		say(sheet, "The process crashes: {1}", summary);
	else if (streq(kind, "timeout"))
		say(sheet, "It is still running after {p1}.",
		    duration_text(json_get_integer(post->run, "duration_ms")).text);
	else if (*kind)
		say(sheet, "It fails with {1}", summary);
	else if (evidence)
		say(sheet, "It ends without an error, and shows {1}", evidence);
	else if (json_get_integer(post->run, "runs"))
		say(sheet, "It ends cleanly.");
	else
		say(sheet, "It could not be run.");
}

static void list_needed_files(struct strv *out, const struct post *post)
{
	const json_t *minimized = json_object_get(post->record, "minimized");
	auto_strv struct strv command = { 0 };

	json_get_texts(out, minimized, "files");
	json_get_texts(&command, post->bug, "command");
	if (!json_is_array(json_object_get(minimized, "files")))
		files_named_by(out, post->spec->folder, json_get_string(post->bug, "path"),
			       json_get_text(post->bug, "script"), &command);
}

static void add_needed_files(struct post *post)
{
	auto_free char *pack =
		xformat("repro pack %s -o bug.zip", json_get_text(post->record, "id"));
	auto_strv struct strv files = { 0 };

	list_needed_files(&files, post);
	auto_free char *list = strv_join(&files, ", ");

	if (files.len)
		say(&post->sheet, "It also needs {1}. {2} makes an attachment that has everything.",
		    list, pack);
}

static void add_check(struct post *post)
{
	struct sheet *sheet = &post->sheet;

	if (post->spec->shown == SHOWN_CHECKED)
		say(sheet,
		    "Private details were taken out of the script or its command. A run without them gave the same result.");
	else if (post->spec->shown == SHOWN_DIFFERS)
		say(sheet,
		    "Private details were taken out of the script or its command, and **without them it gives another result**.");
	else if (post->spec->shown == SHOWN_UNCHECKED)
		say(sheet,
		    "Private details were taken out of the script or its command. It was **not run again** without them.");
}

void post_code(struct post *post)
{
	const char *script = json_get_string(post->bug, "script"),
		   *path = json_get_text(post->bug, "path");
	bool is_python =
		streq(json_string_value(json_array_get(json_object_get(post->bug, "command"), 0)),
		      "python");
	struct sheet *sheet = &post->sheet;

	/* A minimised script has been run plain, and sets a seed itself if it needs one. */
	auto_free char *code = script && is_python && !json_object_get(post->record, "minimized")
				       ? script_with_seeding(script, post->cell)
				       : xstrdup(script ? script : "");

	if (strlen(code) > post->room) {
		say(sheet,
		    "{1} is too long for an issue. `repro minimize` cuts it down, and `repro pack -o bug.zip` makes an attachment.",
		    path);
	} else if (script) {
		say(sheet, "Save as {1}:", path);
		sheet_add_block(sheet, is_python ? "python" : "sh", code, SIZE_MAX);
	}
	sheet_break(sheet);
	add_check(post);
	sheet_break(sheet);
	add_needed_files(post);
}

void post_output(struct post *post)
{
	const char *parts[] = { json_get_text(post->run, "stdout"),
				json_get_text(post->run, "stderr"),
				json_get_text(json_object_get(post->run, "failure"), "stacks") };
	auto_str struct str all = { 0 };

	for (size_t i = 0; i < COUNT(parts); i++)
		if (*skip_spaces(parts[i]) && (i < 2 || !strstr(parts[1], parts[i])))
			str_add_format(&all, "%s%s", parts[i],
				       ends_with(parts[i], "\n") ? "" : "\n");
	if (all.len)
		sheet_add_block(&post->sheet, "text", all.data, post->room / 3);
	else
		say(&post->sheet, "It prints nothing.");
}

static bool needs_our_switches(const json_t *cell)
{
	return json_get_string(json_object_get(cell, "env"), "REPRO_MODE") ||
	       json_is_true(json_object_get(json_object_get(cell, "seeding"), "deterministic"));
}

static void add_what_commands_lack(struct sheet *sheet, const json_t *cell)
{
	auto_strv struct strv lacking = { 0 };

	old_record_cell_list_unrecorded(&lacking, cell);
	auto_free char *list = strv_join(&lacking, ", ");

	if (lacking.len)
		say(sheet, "My run also had these, which the commands cannot give: {1}. ", list);
}

void post_commands(struct post *post)
{
	static struct pattern draws_entropy = {
		.source =
			"\\b(?:default_rng|RandomState|Random|SeedSequence|uuid4)\\(\\)|urandom|secrets\\."
	};
	auto_free char *repro = command_with_repro(post->cell, post->bug, post->spec->catalog);
	auto_free char *docker = command_with_docker(post->cell, post->bug);
	struct sheet *sheet = &post->sheet;

	say(sheet, "Run it with `repro`:");
	sheet_add_block(sheet, "sh", repro, post->room / 2);
	say(sheet, "Or with Docker alone:");
	sheet_add_block(sheet, "sh", docker, post->room / 2);
	add_what_commands_lack(sheet, post->cell);
	if (pattern_matches(&draws_entropy, json_get_text(post->bug, "script")))
		say(sheet,
		    "The script has a generator that only `repro` can seed, so Docker alone may need several runs. ");
	if (needs_our_switches(post->cell))
		say(sheet,
		    "Docker alone does not set the framework's mode or its deterministic switches. ");
	if (json_is_true(json_object_get(json_object_get(post->cell, "environment"), "local_only")))
		say(sheet, "That image is in no registry; the versions below say what it has.");
}

void post_device(struct post *post)
{
	sheet_add(&post->sheet,
		  old_record_cell_had_gpu(post->cell) ? "`/device gpu`" : "`/device cpu`");
}

static void describe_machine(struct str *out, const json_t *environment, const char *script)
{
	const json_t *packages = json_object_get(environment, "packages"), *gpu;
	auto_strv struct strv modules = { 0 };
	size_t i;

	python_imports(&modules, script);
	strv_add_each(&modules, "numpy", "google", NULL);
	for (const struct project *project = known_projects; project->package; project++) {
		const char *name = project_installed_as(project, packages);

		if (name &&
		    (project->kind <= PROJECT_TOOLKIT || strv_has(&modules, project->module)))
			str_add_format(out, "%s version: %s\n", name,
				       json_get_text(packages, name));
	}
	str_add_format(out, "Python version: %s\n", json_get_text(environment, "python"));
	if (json_get_string(environment, "cuda"))
		str_add_format(out, "CUDA version: %s\n", json_get_text(environment, "cuda"));
	json_array_foreach(json_object_get(environment, "gpus"), i, gpu)
		str_add_format(out,
			       "GPU %zu: %s (Compute Capability: %s, Driver API Version: %s)\n", i,
			       json_get_text(gpu, "name"), json_get_text(gpu, "capability"),
			       json_get_text(environment, "driver_cuda"));
	if (json_get_string(environment, "system"))
		str_add_format(out, "OS: %s\n", json_get_text(environment, "system"));
	if (json_get_string(environment, "image"))
		str_add_format(out, "Image: %s\n", json_get_text(environment, "image"));
}

static void add_all_packages(struct post *post, const json_t *packages)
{
	auto_strv struct strv pins = { 0 };
	const char *name;
	json_t *version;

	json_object_foreach((json_t *)packages, name, version)
		strv_add_owned(&pins, xformat("%s==%s", name, json_get_text(packages, name)));
	strv_sort(&pins, strcmp);
	auto_free char *list = strv_join(&pins, "\n");

	say(&post->sheet, "<details><summary>All packages</summary>");
	sheet_add_block(&post->sheet, "text", list, post->room / 4);
	sheet_add(&post->sheet, "</details>");
}

void post_environment(struct post *post)
{
	const json_t *host = json_object_get(companion(post, "diagnose"), "host");
	const char *script = json_get_text(post->bug, "script");
	auto_str struct str clean = { 0 }, own = { 0 };

	describe_machine(&clean, json_object_get(post->cell, "environment"), script);
	str_add_format(&clean, "Device: %s\n", old_record_cell_had_gpu(post->cell) ? "GPU" : "CPU");
	sheet_add_block(&post->sheet, "text", clean.data, post->room / 4);
	if (host) {
		describe_machine(&own, host, script);
		say(&post->sheet, "My own machine:");
		sheet_add_block(&post->sheet, "text", own.data, post->room / 4);
	}
	if (json_object_size(old_record_cell_packages(post->cell)))
		add_all_packages(post, old_record_cell_packages(post->cell));
}

static void add_diagnosis(struct sheet *sheet, const json_t *record)
{
	const json_t *culprit;
	size_t i;

	if (streq(json_get_string(json_object_get(record, "finding"), "id"), "cleared"))
		say(sheet,
		    "- It fails in the same way on my machine, so my installed packages are not the cause\n");
	json_array_foreach(json_object_get(record, "culprits"), i, culprit) {
		const char *package = json_get_string(culprit, "package"),
			   *variable = json_get_string(culprit, "variable");
		const char *host = json_get_string(culprit, "host"),
			   *clean = json_get_string(culprit, "clean");
		auto_free char *name = xformat("%s%s%s",
					       package	  ? package
					       : variable ? variable
							  : json_get_text(culprit, "file"),
					       !host	 ? ""
					       : package ? " "
							 : "=",
					       host ? host : "");

		if (package && !host)
			say(sheet, "- My machine lacks {1}\n", name);
		else if (clean)
			say(sheet, "- It comes with {1}, and not with {2}\n", name, clean);
		else
			say(sheet, "- It comes with {1}\n", name);
	}
	sheet_add_roles(sheet, record, json_get_string(record, "subject"));
}

static void add_reduction(struct sheet *sheet, const json_t *result)
{
	auto_free char *from =
		xformat("%lld", (long long)json_get_integer(result, "original_tokens"));
	auto_free char *to = xformat("%lld", (long long)json_get_integer(result, "tokens"));
	auto_strv struct strv cures = { 0 };

	say(sheet, "- The script was cut down from {p1} tokens to {p2}\n", from, to);
	json_get_texts(&cures, result, "cures");
	strv_foreach(name, &cures) {
		const struct phrase *cure = cure_called(*name);

		if (cure)
			say(sheet, "- It goes away {p1}\n",
			    sheet_pick(sheet, cure->english, cure->chinese));
		else
			say(sheet, "- It goes away on changing {1}\n", *name);
	}
}

void post_tried(struct post *post)
{
	const json_t *matrix = companion(post, "matrix"), *history = companion(post, "bisect"),
		     *record = post->record;
	struct sheet *sheet = &post->sheet;

	if (matrix || history) {
		say(sheet, "**Where it happens**\n\n");
		sheet_add_grid(sheet, matrix ? matrix : history, post->room / 600);
		sheet_add_boundaries(sheet, history);
		sheet_break(sheet);
	}
	size_t start = sheet->text.len;

	say(sheet, "**What was tried**\n\n");
	size_t first_item = sheet->text.len;

	add_diagnosis(sheet, companion(post, "diagnose"));
	if (json_object_get(record, "minimized"))
		add_reduction(sheet, json_object_get(record, "minimized"));
	sheet_add_hints(sheet, record);
	if (sheet->text.len == first_item)
		str_truncate(&sheet->text, start);
}
