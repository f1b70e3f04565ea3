#include "report/terminal.h"

#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "framework/framework.h"
#include "report/measures.h"
#include "report/nan_origin.h"
#include "report/native.h"
#include "trial/trial.h"

#define LABEL_WIDTH 12
#define LONGEST_ROW 700
#define LONGEST_REQUIREMENTS 120
#define STACK_ROWS 5
#define OUTCOME_ROWS 8

void terminal_pad(struct str *out, const char *text, size_t width)
{
	str_add_text(out, text);
	for (size_t filled = text_width(text); filled < width; filled++)
		str_add_char(out, ' ');
}

void terminal_row(struct str *out, const char *label, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);

	auto_free char *safe = text_one_line(text, LONGEST_ROW);

	str_add_text(out, "  ");
	terminal_pad(out, label, LABEL_WIDTH);
	str_add_format(out, " %s\n", safe);
}

void terminal_list(struct str *out, const char *label, const struct strv *texts)
{
	for (size_t i = 0; i < texts->len; i++)
		terminal_row(out, i ? "" : label, "%s", texts->items[i]);
}

/* `style` is the escape sequence for the word, or NULL for none. */
static void add_headline(struct str *out, const char *style, const char *word, const char *text)
{
	auto_free char *safe = text_one_line(text, LONGEST_ROW);

	if (style)
		str_add_format(out, "%s%s" TERMINAL_PLAIN ": %s\n", style, word, safe);
	else
		str_add_format(out, "%s: %s\n", word, safe);
}

void terminal_headline(struct str *out, const char *word, const char *text, bool colour)
{
	add_headline(out, colour ? TERMINAL_BOLD : NULL, word, text);
}

const char *terminal_colour(enum verdict verdict)
{
	if (verdict == VERDICT_REPRODUCED)
		return "\033[1;31m"; /* red */
	if (verdict == VERDICT_NOT_REPRODUCED)
		return "\033[1;32m"; /* green */
	return "\033[1;33m";	     /* yellow */
}

void terminal_hint_rows(struct str *out, const struct record *record)
{
	for (size_t i = 0; i < record->hints.count; i++)
		terminal_row(out, _("hint"), "%s",
			     hint_words(&record->hints.items[i], messages_language()));
}

static const char *explain_verdict(enum verdict verdict, bool has_expectation)
{
	switch (verdict) {
	case VERDICT_REPRODUCED:
		return has_expectation ? _("the expected symptom was seen")
				       : _("the script failed");
	case VERDICT_NOT_REPRODUCED:
		return has_expectation ? _("the script ended cleanly, without the expected symptom")
				       : _("the script ended cleanly");
	case VERDICT_DIFFERENT_FAILURE:
		return _("the script failed, but not in the expected way");
	default:
		return _("this run says nothing about the bug");
	}
}

static void add_outcome(struct str *out, const char *label, const struct seed_outcome *outcome,
			long long runs)
{
	const char *verdict = verdict_word(outcome->verdict);
	long long count = outcome->count;
	auto_str struct str text = { 0 };

	if (outcome->seed == NO_SEED)
		str_add_format(&text, _("%lld of %lld %s"), count, runs, verdict);
	else
		str_add_format(&text, _("%lld of %lld %s, as with --seed %lld"), count, runs,
			       verdict, (long long)outcome->seed);
	if (outcome->summary)
		str_add_format(&text, ": %s", outcome->summary);
	terminal_row(out, label, "%s", text.data);
}

static void add_outcomes(struct str *out, const struct cell *cell)
{
	const struct seed_outcomes *outcomes = cell->outcomes;

	if (!outcomes)
		return;
	for (size_t i = 0; cell->runs > 1 && i < MIN(outcomes->count, OUTCOME_ROWS); i++) {
		/* An outcome with no run is why the seeds stopped, which the cause says. */
		if (outcomes->items[i].count)
			add_outcome(out, i ? "" : _("seeds"), &outcomes->items[i], cell->runs);
	}
	if (outcomes->count > OUTCOME_ROWS)
		terminal_row(out, "", _("%zu more outcomes are in the record"),
			     outcomes->count - OUTCOME_ROWS);
}

/* An exception's traceback has scrolled by already; a crash's or a hang's has not. */
static void add_stack(struct str *out, const struct recorded_failure *failure)
{
	size_t most = failure->kind == FAILURE_EXCEPTION ? 1 : STACK_ROWS;

	for (size_t i = 0; i < MIN(failure->frame_count, most); i++) {
		const struct frame *frame = &failure->frames[failure->frame_count - 1 - i];

		terminal_row(out, i ? "" : _("at"), _("%s:%ld in %s"), frame->file, frame->line,
			     frame->function);
	}
}

static void add_native_stack(struct str *out, const struct recorded_failure *failure)
{
	const char *label = native_is_of_child(failure) ? _("child crash") : _("native");
	auto_strv struct strv lines = { 0 };

	native_lines(&lines, failure, STACK_ROWS, false);
	terminal_list(out, label, &lines);
}

static void add_memory(struct str *out, const struct recorded_memory *memory)
{
	auto_free char *curve = memory_line(memory);
	auto_free char *keeper = memory->keeper ? keeper_line(memory->keeper) : NULL;

	terminal_row(out, _("memory"), "%s", curve);
	if (keeper)
		terminal_row(out, _("kept by"), "%s", keeper);
}

static void add_nan_origin(struct str *out, const struct nan_origin *origin)
{
	auto_strv struct strv lines = { 0 };

	nan_origin_lines(&lines, origin);
	terminal_list(out, _("NaN from"), &lines);
}

static void add_what_was_seen(struct str *out, const struct cell *cell, const struct strv *expected)
{
	const struct recorded_failure *failure = cell->failure;

	if (cell->cause)
		terminal_row(out, _("cause"), "%s", cell->cause->text);
	else if (!cell->reproduced)
		terminal_list(out, _("expected"), expected);
	terminal_list(out, cell->reproduced ? _("evidence") : _("partly seen"), &cell->evidence);
	if (cell->nan_origin)
		add_nan_origin(out, cell->nan_origin);
	if (cell->memory)
		add_memory(out, cell->memory);
	if (!failure)
		return;

	bool is_said_by_cause =
		cell->cause && (failure->kind == FAILURE_OOM || failure->kind == FAILURE_TIMEOUT);

	if (!is_said_by_cause && !strv_has(&cell->evidence, failure->summary))
		terminal_row(out, _("failure"), "%s", failure->summary);
	add_stack(out, failure);
	add_native_stack(out, failure);
}

/* "python-3.11 with numpy==2.0 on docker, sha256:81c7679a9748" */
static char *describe_environment(const struct recorded_environment *environment)
{
	const char *engine =
		streq(environment->engine_product, "Podman") ? "podman" : environment->engine;
	auto_free char *where =
		environment->remote ? xformat(_("remote %s"), engine) : xstrdup(engine);
	auto_free char *requirements = strv_join(&environment->pip.requirements, " ");
	auto_free char *added = text_one_line(requirements, LONGEST_REQUIREMENTS);
	struct str text = { 0 };

	if (*added)
		str_add_format(&text, _("%s with %s on %s"), environment->name, added, where);
	else
		str_add_format(&text, _("%s on %s"), environment->name, where);
	if (environment->digest && environment->pinned)
		str_add_format(&text, ", %.19s", environment->digest);
	else if (environment->digest)
		str_add_format(&text, _(", %.19s (not pinned)"), environment->digest);
	return str_take(&text);
}

static char *list_versions(const struct recorded_environment *environment)
{
	const struct map *packages = &environment->packages;
	auto_strv struct strv parts = { 0 };

	if (environment->python)
		strv_add_owned(&parts, xformat("Python %s", environment->python));
	map_foreach(name, packages) {
		const struct project *project = project_of_package(name);

		if (project && project->headline && map_get(packages, name))
			strv_add_owned(&parts, xformat("%s %s", name, map_get(packages, name)));
	}
	if (map_get(packages, "numpy"))
		strv_add_owned(&parts, xformat("numpy %s", map_get(packages, "numpy")));
	if (environment->cuda)
		strv_add_owned(&parts, xformat("CUDA %s", environment->cuda));
	return strv_join(&parts, ", ");
}

static char *name_devices(const struct cell *cell)
{
	const struct gpus *gpus = &cell->environment.gpus;

	if (gpus->count)
		return xformat("%zu x %s", gpus->count, gpus->items[0].name);
	return xstrdup(cell_had_gpu(cell) ? "GPU" : "CPU");
}

static void add_system_packages(struct str *out, const struct recorded_system *system)
{
	auto_strv struct strv parts = { 0 };

	strv_foreach(name, &system->chosen) {
		const char *version = map_get(&system->installed, *name);

		strv_add_owned(&parts, version ? xformat("%s %s", *name, version) : xstrdup(*name));
	}

	auto_free char *list = strv_join(&parts, ", "),
		       *shown = text_one_line(list, LONGEST_REQUIREMENTS);

	if (parts.len)
		terminal_row(out, "", _("system packages: %s"), shown);
}

static void add_environment(struct str *out, const struct cell *cell)
{
	const struct recorded_environment *environment = &cell->environment;
	auto_free char *description = describe_environment(environment);
	auto_free char *versions = list_versions(environment);

	terminal_row(out, _("environment"), "%s", description);
	if (environment->pip.exclude_newer)
		terminal_row(out, "", _("packages as of %s"), environment->pip.exclude_newer);
	if (*versions)
		terminal_row(out, "", "%s", versions);
	add_system_packages(out, &environment->system);
	if (environment->project)
		terminal_row(out, "",
			     environment->project->changed
				     ? _("%s at %.12s, with its uncommitted changes")
				     : _("%s at %.12s"),
			     environment->project->source, environment->project->commit);
	if (cell->sandbox && cell->sandbox->workspace.downloads)
		terminal_row(out, "", "%s", _("offline, with the files that it had downloaded"));
	if (!cell->runs)
		return;

	auto_free char *devices = name_devices(cell);

	if (cell->seed == NO_SEED)
		terminal_row(out, "", _("%s, no seed, %s"), devices,
			     duration_text(cell->duration_ms).text);
	else
		terminal_row(out, "", _("%s, seed %lld, %s"), devices, (long long)cell->seed,
			     duration_text(cell->duration_ms).text);
}

static void add_workspace(struct str *out, const struct recorded_workspace *workspace)
{
	const struct strv *read_only = &workspace->read_only;

	if (read_only->len > 1)
		terminal_row(out, _("read-only"), _("%s and %zu more, too large to copy"),
			     read_only->items[0], read_only->len - 1);
	else if (read_only->len)
		terminal_row(out, _("read-only"), _("%s, too large to copy"), read_only->items[0]);
	if (workspace->saved_to)
		terminal_row(out, _("saved"), _("%lld file(s) in %s"),
			     (long long)workspace->saved_files, workspace->saved_to);
}

void terminal_cell(struct str *out, const struct record *record, const struct cell *cell,
		   const char *saved_at, bool colour)
{
	const struct recorded_case *bug = record_case_of(record, cell);

	add_headline(out, colour ? terminal_colour(cell->verdict) : NULL,
		     verdict_word(cell->verdict),
		     explain_verdict(cell->verdict, bug->expected.len));
	add_outcomes(out, cell);
	add_what_was_seen(out, cell, &bug->expected);
	add_environment(out, cell);
	if (cell->sandbox)
		add_workspace(out, &cell->sandbox->workspace);
	terminal_list(out, _("repaired"), &bug->repairs);
	terminal_list(out, _("note"), &cell->notes);
	if (cell == record_main_cell(record))
		terminal_hint_rows(out, record);
	if (saved_at)
		terminal_row(out, _("record"), "%s", saved_at);
	if (cell->next)
		terminal_row(out, _("next"), "%s", cell->next);
}

void run_render(struct str *out, const struct record *record, const char *saved_at, bool colour)
{
	const struct cell *cell = record_main_cell(record);

	if (cell)
		terminal_cell(out, record, cell, saved_at, colour);
}
