#include "report/terminal.h"

#include "base/pattern.h"
#include "base/text.h"
#include "base/units.h"
#include "record/old.h"
#include "report/formats.h"

#define LABEL_WIDTH 12
#define LONGEST_ROW 700
#define STACK_ROWS 5
#define OUTCOME_ROWS 8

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

void terminal_pad(struct str *out, const char *text, size_t width)
{
	str_add_text(out, text);
	for (size_t filled = text_width(text); filled < width; filled++)
		str_add_char(out, ' ');
}

void terminal_list(struct str *out, const char *label, const struct strv *texts)
{
	for (size_t i = 0; i < texts->len; i++)
		terminal_row(out, i ? "" : label, "%s", texts->items[i]);
}

void terminal_headline(struct str *out, const char *word, const char *text, bool colour)
{
	auto_free char *safe = text_one_line(text, LONGEST_ROW);

	str_add_format(out, "%s%s%s: %s\n", colour ? "\033[1m" : "", word,
		       colour ? TERMINAL_PLAIN : "", safe);
}

const char *verdict_word(enum verdict verdict)
{
	static const char *const words[] = {
		[VERDICT_NOT_REPRODUCED] = N_("not-reproduced"),
		[VERDICT_REPRODUCED] = N_("reproduced"),
		[VERDICT_DIFFERENT_FAILURE] = N_("different-failure"),
		[VERDICT_INCONCLUSIVE] = N_("inconclusive"),
	};

	return translate(words[verdict]);
}

void terminal_rows(struct str *out, const char *label, const json_t *texts)
{
	const json_t *text;
	size_t i;

	json_array_foreach(texts, i, text)
		terminal_row(out, i ? "" : label, "%s",
			     json_is_string(text) ? json_string_value(text) : "");
}

void terminal_hints(struct str *out, const json_t *record)
{
	const json_t *hint;
	size_t i;

	json_array_foreach(json_object_get(record, "hints"), i, hint)
		terminal_row(out, "hint", "%s", json_get_text(hint, "text"));
}

const char *terminal_colour(enum verdict verdict)
{
	return verdict == VERDICT_REPRODUCED	   ? "\033[1;31m"
	       : verdict == VERDICT_NOT_REPRODUCED ? "\033[1;32m"
						   : "\033[1;33m";
}

static void add_headline(struct str *out, const json_t *cell, bool guided, bool colour)
{
	static const struct {
		const char *unguided, *guided;
	} headlines[] = {
		[VERDICT_REPRODUCED] = { "the script failed", "the expected symptom was seen" },
		[VERDICT_NOT_REPRODUCED] = { "the script ended cleanly",
					     "the script ended cleanly, without the expected symptom" },
		[VERDICT_DIFFERENT_FAILURE] = { "the script failed, but not in the expected way",
						NULL },
		[VERDICT_INCONCLUSIVE] = { "this run says nothing about the bug", NULL },
	};
	enum verdict verdict = old_record_verdict(cell);

	str_add_format(out, "%s%s%s: %s\n", colour ? terminal_colour(verdict) : "",
		       verdict_name(verdict), colour ? TERMINAL_PLAIN : "",
		       guided && headlines[verdict].guided ? headlines[verdict].guided
							   : headlines[verdict].unguided);
}

static void add_outcomes(struct str *out, const json_t *cell)
{
	long long runs = json_get_integer(cell, "runs");
	const json_t *outcomes = json_object_get(cell, "outcomes"), *outcome;
	size_t i;

	json_array_foreach(runs > 1 ? outcomes : NULL, i, outcome) {
		const char *summary = json_get_string(outcome, "summary");
		auto_free char *seed =
			json_is_integer(json_object_get(outcome, "seed"))
				? xformat(", as with --seed %lld",
					  (long long)json_get_integer(outcome, "seed"))
				: xstrdup("");

		/* An outcome with no run is why the seeds stopped, which the cause says. */
		if (i < OUTCOME_ROWS && json_get_integer(outcome, "count"))
			terminal_row(out, i ? "" : "seeds", "%lld of %lld %s%s%s%s",
				     (long long)json_get_integer(outcome, "count"), runs,
				     json_get_text(outcome, "verdict"), seed, summary ? ": " : "",
				     summary ? summary : "");
	}
	if (json_array_size(outcomes) > OUTCOME_ROWS)
		terminal_row(out, "", "%zu more outcomes are in the record",
			     json_array_size(outcomes) - OUTCOME_ROWS);
}

/* An exception's traceback has scrolled by already; a crash's or a hang's has not. */
static void add_stack(struct str *out, const json_t *failure)
{
	const json_t *frames = json_object_get(failure, "frames");
	size_t count = json_array_size(frames);
	size_t shown = streq(json_get_string(failure, "kind"), "exception") ? 1 : STACK_ROWS;

	for (size_t i = 0; i < count && i < shown; i++) {
		const json_t *frame = json_array_get(frames, count - 1 - i);

		terminal_row(out, i ? "" : "at", "%s:%lld in %s", json_get_text(frame, "file"),
			     (long long)json_get_integer(frame, "line"),
			     json_get_text(frame, "function"));
	}
}

static void add_findings(struct str *out, const json_t *cell, const json_t *expected)
{
	const json_t *failure = json_object_get(cell, "failure"),
		     *evidence = json_object_get(cell, "evidence");
	const char *cause = json_get_string(json_object_get(cell, "cause"), "text");
	const char *summary = json_get_string(failure, "summary"),
		   *kind = json_get_string(failure, "kind");
	bool said_by_cause = cause && (streq(kind, "oom") || streq(kind, "timeout"));

	if (cause)
		terminal_row(out, "cause", "%s", cause);
	else if (!json_get_integer(cell, "reproduced"))
		terminal_rows(out, "expected", expected);
	terminal_rows(out, json_get_integer(cell, "reproduced") ? "evidence" : "partly seen",
		      evidence);
	if (summary && !json_has_text(evidence, summary) && !said_by_cause)
		terminal_row(out, "failure", "%s", summary);
	add_stack(out, failure);
}

static char *list_versions(const json_t *environment)
{
	static struct pattern notable = {
		.source =
			"^(?:paddlepaddle|torch|mindspore|tensorflow)(?:-(?:gpu|cpu|ascend))?$|^(?:jax|gym|gymnasium)$"
	};
	json_t *packages = json_object_get(environment, "packages");
	auto_strv struct strv parts = { 0 };
	const char *name;
	json_t *version;

	if (json_get_string(environment, "python"))
		strv_add_owned(&parts, xformat("Python %s", json_get_text(environment, "python")));
	json_object_foreach(packages, name, version)
		if (pattern_matches(&notable, name))
			strv_add_owned(&parts,
				       xformat("%s %s", name, json_get_text(packages, name)));
	if (json_get_string(packages, "numpy"))
		strv_add_owned(&parts, xformat("numpy %s", json_get_text(packages, "numpy")));
	if (json_get_string(environment, "cuda"))
		strv_add_owned(&parts, xformat("CUDA %s", json_get_text(environment, "cuda")));
	return strv_join(&parts, ", ");
}

static char *name_devices(const json_t *cell)
{
	const json_t *gpus = json_object_get(json_object_get(cell, "environment"), "gpus");

	if (json_array_size(gpus))
		return xformat("%zu x %s", json_array_size(gpus),
			       json_get_text(json_array_get(gpus, 0), "name"));
	return xstrdup(streq(json_get_string(json_object_get(cell, "sandbox"), "gpus"), "none")
			       ? "CPU"
			       : "GPU");
}

static void add_environment(struct str *out, const json_t *cell)
{
	const json_t *environment = json_object_get(cell, "environment");
	const char *digest = json_get_string(environment, "digest");
	auto_free char *versions = list_versions(environment), *devices = name_devices(cell);

	bool is_podman = streq(json_get_string(environment, "engine_product"), "Podman");
	auto_strv struct strv added = { 0 };

	json_get_texts(&added, json_object_get(environment, "pip"), "requirements");

	auto_free char *list = strv_join(&added, " "), *with = text_one_line(list, 120);
	terminal_row(out, "environment", "%s%s%s on %s%s%s%.19s%s",
		     json_get_text(environment, "name"), *with ? " with " : "", with,
		     json_is_true(json_object_get(environment, "remote")) ? "remote " : "",
		     is_podman ? "podman" : json_get_text(environment, "engine"),
		     digest ? ", " : "", digest ? digest : "",
		     digest && !json_is_true(json_object_get(environment, "pinned"))
			     ? " (not pinned)"
			     : "");
	if (json_get_string(json_object_get(environment, "pip"), "exclude_newer"))
		terminal_row(out, "", "packages as of %s",
			     json_get_text(json_object_get(environment, "pip"), "exclude_newer"));
	if (*versions)
		terminal_row(out, "", "%s", versions);
	if (!json_get_integer(cell, "runs"))
		return;

	auto_free char *seed =
		json_is_integer(json_object_get(cell, "seed"))
			? xformat("seed %lld", (long long)json_get_integer(cell, "seed"))
			: xstrdup("no seed");
	terminal_row(out, "", "%s, %s, %s", devices, seed,
		     duration_text(json_get_integer(cell, "duration_ms")).text);
}

static void add_workspace(struct str *out, const json_t *workspace)
{
	const json_t *read_only = json_object_get(workspace, "read_only");
	const char *first = json_string_value(json_array_get(read_only, 0));

	if (json_array_size(read_only) > 1)
		terminal_row(out, "read-only", "%s and %zu more, too large to copy", first,
			     json_array_size(read_only) - 1);
	else if (first)
		terminal_row(out, "read-only", "%s, too large to copy", first);
	if (json_get_string(workspace, "saved_to"))
		terminal_row(out, "saved", "%lld file(s) in %s",
			     (long long)json_get_integer(workspace, "saved_files"),
			     json_get_text(workspace, "saved_to"));
}

void terminal_render_cell(struct str *out, const json_t *record, const json_t *cell,
			  const char *saved_at, bool colour)
{
	const json_t *bug = old_record_case_of(record, cell),
		     *expected = json_object_get(bug, "expected");

	add_headline(out, cell, json_array_size(expected), colour);
	add_outcomes(out, cell);
	add_findings(out, cell, expected);
	add_environment(out, cell);
	add_workspace(out, json_object_get(json_object_get(cell, "sandbox"), "workspace"));
	terminal_rows(out, "repaired", json_object_get(bug, "repairs"));
	terminal_rows(out, "note", json_object_get(cell, "notes"));
	if (cell == old_record_main_cell(record))
		terminal_hints(out, record);
	if (saved_at)
		terminal_row(out, "record", "%s", saved_at);
	terminal_row(out, "next", "%s", json_get_text(cell, "next"));
}

void run_render(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	terminal_render_cell(out, record, old_record_main_cell(record), saved_at, colour);
}
