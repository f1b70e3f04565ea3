/* The result of `repro minimize`, for a terminal. */
#include "base/text.h"
#include "base/units.h"
#include "record/old.h"
#include "report/formats.h"
#include "report/terminal.h"

#define MOST_LINES_SHOWN 30

/* Those of cmd/guest/python/reducer/cures.py. */
static const struct phrase cures[] = {
	{ "precision", "with 64-bit types", "改用 64 位类型" },
	{ "epsilon", "with 0.1 for the tiny constants", "把极小的常数改为 0.1 " },
	{ "in-place", "without the in-place operators", "去掉原地运算" },
	{ "workers", "with num_workers=0", "设置 num_workers=0 " },
	{ "values", "with other values of the same shape", "换成形状相同的其他数值" },
};

const struct phrase *cure_called(const char *name)
{
	for (size_t i = 0; i < COUNT(cures); i++)
		if (streq(cures[i].id, name))
			return &cures[i];
	return NULL;
}

static void add_script(struct str *out, const json_t *result)
{
	if (json_get_integer(result, "lines") > MOST_LINES_SHOWN)
		return;
	str_add_char(out, '\n');
	for (const char *at = json_get_text(result, "script"); *at; at += *at == '\n') {
		auto_free char *line = xstrndup(at, strcspn(at, "\n"));
		size_t indent = strspn(line, " ");
		auto_free char *safe = text_one_line(line + indent, 200);

		str_add_format(out, "%*s%s\n", *safe ? (int)indent + 4 : 0, "", safe);
		at += strlen(line);
	}
	str_add_char(out, '\n');
}

static void add_list(struct str *out, const char *label, const json_t *result, const char *key)
{
	auto_strv struct strv items = { 0 };

	json_get_texts(&items, result, key);

	auto_free char *list = strv_join(&items, streq(key, "files") ? ", " : " ");
	if (items.len)
		terminal_row(out, label, "%s", list);
}

static void add_cures(struct str *out, const json_t *result)
{
	auto_strv struct strv found = { 0 };

	json_get_texts(&found, result, "cures");
	strv_foreach(name, &found) {
		const char *label = name == found.items ? "goes away" : "";

		if (cure_called(*name))
			terminal_row(out, label, "%s", cure_called(*name)->english);
		else
			terminal_row(out, label, "on changing %s", *name);
	}
}

static void add_needs(struct str *out, const json_t *result)
{
	const json_t *files = json_object_get(result, "files");

	add_list(out, "arguments", result, "arguments");
	add_list(out, "needs", result, "files");
	if (json_get_string(result, "folder"))
		terminal_row(out, "", "smaller sources to put in their place are in %s",
			     json_get_text(result, "folder"));
	if (json_is_array(files) && !json_array_size(files))
		terminal_row(out, "needs", "no other file");
}

static void add_caveats(struct str *out, const json_t *record, const json_t *result)
{
	auto_strv struct strv notes = { 0 };

	json_get_texts(&notes, record, "notes");
	if (json_is_false(json_object_get(result, "plain")))
		terminal_row(out, "warning",
			     "a plain run, with no seed from repro, did not show the bug");
	if (json_is_true(json_object_get(result, "flaky")))
		terminal_row(out, "warning", "it shows the bug only on some runs");
	if (json_is_true(json_object_get(result, "seeded")))
		terminal_row(out, "note", "the bug depends on the seed, so the script sets one");
	if (json_is_true(json_object_get(result, "careful")))
		terminal_row(
			out, "note",
			"all that the wrong result may depend on was kept; with --good IMAGE it can shrink further");
	strv_foreach(note, &notes)
		terminal_row(out, "note", "%s", *note);
	if (json_get_string(result, "stopped"))
		terminal_row(out, "stopped", "%s; this is the best that was confirmed",
			     json_get_text(result, "stopped"));
}

static void render_refusal(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	const json_t *cells = json_object_get(record, "cells");

	str_add_text(
		out,
		json_array_size(cells) > 1
			? "not minimized: the script must run cleanly in the --good environment, which is the one without the bug\n"
			: "not minimized: the script must show the bug first\n");
	terminal_render_cell(out, record, json_array_get(cells, json_array_size(cells) - 1),
			     saved_at, colour);
}

void minimal_render(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	const json_t *result = json_object_get(record, "minimized"),
		     *cells = json_object_get(record, "cells");
	const json_t *shown = json_array_get(cells, json_array_size(cells) > 1),
		     *good = json_array_get(cells, 2);
	if (!result) {
		render_refusal(out, record, saved_at, colour);
		return;
	}
	str_add_format(out, "%s%s%s: %lld tokens, from %lld\n", colour ? "\033[1m" : "",
		       json_get_integer(result, "tokens") <
				       json_get_integer(result, "original_tokens")
			       ? "minimized"
			       : "no smaller",
		       colour ? TERMINAL_PLAIN : "", (long long)json_get_integer(result, "tokens"),
		       (long long)json_get_integer(result, "original_tokens"));
	add_script(out, result);
	if (json_get_string(result, "path"))
		terminal_row(out, "written to", "%s", json_get_text(result, "path"));
	terminal_row(out, "shows", "%s", old_record_cell_line(shown));
	terminal_row(out, "confirmed", "cold in %s%s",
		     json_get_text(json_object_get(shown, "environment"), "name"),
		     json_is_true(json_object_get(result, "plain")) ? ", and in a plain run" : "");
	if (good)
		terminal_row(out, "", "clean in %s",
			     json_get_text(json_object_get(good, "environment"), "name"));
	add_cures(out, result);
	add_needs(out, result);
	terminal_row(out, "search", "%lld trials in %s",
		     (long long)json_get_integer(record, "trials"),
		     duration_text(json_get_integer(result, "duration_ms")).text);
	add_caveats(out, record, result);
	terminal_hints(out, record);
	if (saved_at)
		terminal_row(out, "record", "%s", saved_at);
}
