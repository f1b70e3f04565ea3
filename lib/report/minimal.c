#include "report/minimal.h"

#include "base/text.h"
#include "base/units.h"
#include "report/cures.h"
#include "report/grid.h"
#include "report/pair_commands.h"
#include "report/terminal.h"

#define MOST_LINES_SHOWN 30
#define LONGEST_LINE_SHOWN 200

/* A short script is shown, indented. */
static void add_script(struct str *out, const struct minimal_script *result)
{
	const char *rest = str_text(&result->script);

	if (result->lines > MOST_LINES_SHOWN)
		return;
	str_add_char(out, '\n');
	while (*rest) {
		auto_free char *line = xstrndup(rest, strcspn(rest, "\n"));
		size_t indent = strspn(line, " ");
		auto_free char *safe = text_one_line(line + indent, LONGEST_LINE_SHOWN);

		str_add_format(out, "%*s%s\n", *safe ? (int)indent + 4 : 0, "", safe);
		rest += strlen(line);
		rest += *rest == '\n';
	}
	str_add_char(out, '\n');
}

/* The second and third cells are the result's, on the bad side and on the reference. */
static void add_comparison(struct str *out, const struct record *record)
{
	const struct cell *other = &record->cells.items[1], *reference = &record->cells.items[2];
	auto_free char *one = cell_full_name(record, other, messages_language());
	auto_free char *another = cell_full_name(record, reference, messages_language());
	auto_free char *command = command_to_compare(reference, other, record->minimized->path,
						     record_case_of(record, other));

	terminal_row(out, _("shows"), "%s", cell_line(other));
	terminal_row(out, _("confirmed"), _("cold in %s, against %s"), one, another);
	if (record->minimized->path)
		terminal_row(out, _("compare"), "%s", command);
}

static void add_confirmation(struct str *out, const struct record *record)
{
	const struct cell *shown = record_shown_cell(record);

	terminal_row(out, _("shows"), "%s", cell_line(shown));
	if (record->minimized->plain == MAYBE_YES)
		terminal_row(out, _("confirmed"), _("cold in %s, and in a plain run"),
			     shown->environment.name);
	else
		terminal_row(out, _("confirmed"), _("cold in %s"), shown->environment.name);
	/* The third cell is the result's on --good. */
	if (record->cells.count > 2)
		terminal_row(out, "", _("clean in %s"), record->cells.items[2].environment.name);
}

static void add_cures(struct str *out, const struct strv *cures)
{
	strv_foreach(name, cures) {
		const char *label = name == cures->items ? _("goes away") : "";

		if (cure_phrase(*name))
			terminal_row(out, label, "%s", translate(cure_phrase(*name)));
		else
			terminal_row(out, label, _("on changing %s"), *name);
	}
}

static void add_needs(struct str *out, const struct minimal_script *result)
{
	auto_free char *arguments = strv_join(&result->arguments, " ");

	if (result->arguments.len)
		terminal_row(out, _("arguments"), "%s", arguments);
	if (!result->files)
		return;

	auto_free char *files = strv_join(result->files, ", ");

	terminal_row(out, _("needs"), "%s", result->files->len ? files : _("no other file"));
	if (result->folder)
		terminal_row(out, "", _("smaller sources to put in their place are in %s"),
			     result->folder);
}

static void add_caveats(struct str *out, const struct record *record)
{
	const struct minimal_script *result = record->minimized;

	if (result->plain == MAYBE_NO)
		terminal_row(out, _("warning"),
			     _("a plain run, with no seed from repro, did not show the bug"));
	if (result->flaky)
		terminal_row(out, _("warning"), _("it shows the bug only on some runs"));
	if (result->seeded)
		terminal_row(out, _("note"),
			     _("the bug depends on the seed, so the script sets one"));
	if (result->careful)
		terminal_row(
			out, _("note"),
			_("all that the wrong result may depend on was kept; with --good IMAGE it can shrink further"));
	strv_foreach(note, &record->notes)
		terminal_row(out, _("note"), "%s", *note);
	if (result->stopped)
		terminal_row(out, _("stopped"), _("%s; this is the best that was confirmed"),
			     result->stopped);
}

/* The last cell is the one for which the script was refused. */
static void render_refusal(struct str *out, const struct record *record, const char *saved_at,
			   bool colour)
{
	const struct cells *cells = &record->cells;

	if (cells->count > 1)
		str_add_text(
			out,
			_("not minimized: the script must run cleanly in the --good environment, which is the one without the bug"));
	else
		str_add_text(out, _("not minimized: the script must show the bug first"));
	str_add_char(out, '\n');
	terminal_cell(out, record, &cells->items[cells->count - 1], saved_at, colour);
}

void minimal_render(struct str *out, const struct record *record, const char *saved_at, bool colour)
{
	const struct minimal_script *result = record->minimized;

	if (!result) {
		render_refusal(out, record, saved_at, colour);
		return;
	}

	auto_free char *size = xformat(_("%lld tokens, from %lld"), (long long)result->tokens,
				       (long long)result->original_tokens);

	terminal_headline(
		out, result->tokens < result->original_tokens ? _("minimized") : _("no smaller"),
		size, colour);
	add_script(out, result);
	if (result->path)
		terminal_row(out, _("written to"), "%s", result->path);
	if (record->first_case.expect.different && record->cells.count > 2)
		add_comparison(out, record);
	else
		add_confirmation(out, record);
	add_cures(out, &result->cures);
	add_needs(out, result);
	terminal_row(out, _("search"), _("%lld trials in %s"), (long long)record->trials,
		     duration_text(result->duration_ms).text);
	add_caveats(out, record);
	terminal_hint_rows(out, record);
	if (saved_at)
		terminal_row(out, _("record"), "%s", saved_at);
}
