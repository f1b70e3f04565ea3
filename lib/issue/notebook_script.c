/*
 * A cell of plain Python stays as it is, so that it can be minimized and compared. Any other cell
 * is given to IPython as text.
 */
#include "issue/notebook_script.h"

#include "base/json.h"
#include "base/text.h"
#include "issue/issue.h"
#include "issue/python.h"

/* Magics such as %time and %%capture show an error and go on, so each that is shown is raised. */
static const char prelude[] =
	"import sys as _sys\n"
	"from IPython.core.interactiveshell import InteractiveShell as _Shell\n"
	"from traitlets.config import Config as _Config\n"
	"_sys.path.insert(0, \"\")\n"
	"_errors = []\n"
	"_Shell.showtraceback = _Shell.showsyntaxerror = lambda *a, **k: _errors.append(_sys.exc_info()[1])\n"
	"_Shell.enable_gui = lambda *a, **k: None\n"
	"_settings = _Config(HistoryManager={\"enabled\": False})\n"
	"_shell = _Shell.instance(user_module=_sys.modules[__name__], config=_settings)\n"
	"def _run(cell):\n"
	"    _shell.run_cell(cell).raise_error()\n"
	"    if _errors:\n"
	"        raise _errors[0]\n"
	"def _show(value):\n"
	"    if value is not None:\n"
	"        globals()[\"_\"] = value\n"
	"        display(value)\n";

struct conversion {
	struct str body;
	struct strv requirements;
	struct strv *repairs;
};

static void conversion_clear(struct conversion *conversion)
{
	str_clear(&conversion->body);
	strv_clear(&conversion->requirements);
}

/* JSON's strings are TOML's and Python's too. */
static void add_quoted(struct str *out, const char *text)
{
	auto_json json_t *json = json_text(text);
	auto_free char *quoted = must(json_dumps(json, JSON_ENCODE_ANY));

	str_add_text(out, quoted);
}

/* `arguments` follow "pip install". The header that gets them refuses a URL or a path. */
static void read_pip_arguments(struct conversion *conversion, const char *arguments)
{
	static struct pattern word = { .source = "#.*|'[^']*'|\"[^\"]*\"|\\S+" };
	static struct pattern takes_value = {
		.source =
			"^(?:-[ifrcet]|--(?:(?:extra-)?index-url|find-links|trusted-host|requirement|target))\\z"
	};
	struct span found = { 0 };
	bool is_value = false;

	while (pattern_search(&found, &word, arguments, strlen(arguments), found.end) ==
	       SEARCH_FOUND) {
		size_t quotes =
			strchr("'\"", arguments[found.start]) && found.end - found.start > 1;
		auto_free char *text = xstrndup(arguments + found.start + quotes,
						found.end - found.start - 2 * quotes);

		if (strchr("#>|&;", *text) || starts_with(text, "2>"))
			return;
		if (pattern_matches(&takes_value, text))
			strv_add_format(conversion->repairs,
					_("left out pip's %s: a notebook can only name packages"),
					text);
		else if (*text != '-' && !is_value)
			strv_add(&conversion->requirements, text);
		is_value = pattern_matches(&takes_value, text);
	}
}

/* Returns the cell with `pass` for each line that installs. */
static char *take_installs(struct conversion *conversion, const char *source)
{
	static struct pattern install = {
		.source =
			"(?m)^(\\h*)(?:[%!]\\h*(?:\\S*python[\\d.]* -m |\\{sys.executable\\} -m |uv )?)?pip3? install (.*)"
	};
	struct span found = { 0 };

	while (pattern_search(&found, &install, source, strlen(source), found.end) ==
	       SEARCH_FOUND) {
		auto_strv struct strv groups = { 0 };

		pattern_capture(&groups, &install, source + found.start);
		read_pip_arguments(conversion, groups.items[2]);
	}
	return pattern_replace(&install, source, "$1pass");
}

static bool needs_ipython(const struct statement *statement)
{
	for (size_t i = 0; !statement->indent && i < statement->count; i++)
		if (token_is(statement, i, "await") || token_is(statement, i, "__future__"))
			return true;
	return statement->class == PYTHON_NOT || statement->repaired ||
	       (token_is(statement, 0, "async") && !token_is(statement, 1, "def"));
}

/* Returns false if the cell is more than Python. `last` gets the offset of its last statement. */
static bool is_plain_python(size_t *last, const char *source)
{
	/* Such a magic needs no % if it is alone in its cell. */
	static struct pattern automagic = { .source =
						    "^\\s*(?:ls|pwd|cd|env|whos?|history)\\s*\\z" };
	auto_statement struct statement statement = { 0 };
	bool has_code = false;

	for (const char *at = source; *at; at += statement.length) {
		statement_read(&statement, at);
		if (needs_ipython(&statement) || (!has_code && statement.count && statement.indent))
			return false;
		has_code |= statement.count > 0;
		if (statement.count)
			*last = (size_t)(at - source);
	}
	return !pattern_matches(&automagic, source);
}

static void add_plain_cell(struct str *out, const char *source, size_t last)
{
	auto_statement struct statement statement = { 0 };
	bool has_semicolon = false;

	statement_read(&statement, source + last);
	for (size_t i = 0; i < statement.count; i++)
		has_semicolon |= token_is(&statement, i, ";");
	if (statement.indent || has_semicolon || !statement_shows_value(&statement)) {
		str_add_text(out, source);
		return;
	}
	str_add_format(out, "%.*s_show((%.*s))%s", (int)last, source, (int)statement.code_end,
		       source + last, source + last + statement.code_end);
}

static void add_cell(struct conversion *conversion, size_t number, const char *typed)
{
	static struct pattern line_ends = { .source = "\\r\\n?" };
	auto_free char *lines = pattern_replace(&line_ends, typed, "\n");
	auto_free char *source = take_installs(conversion, lines);
	struct str *out = &conversion->body;
	size_t last = 0;

	if (!*skip_spaces(source))
		return;
	str_add_format(out, "\n%s%zu\n", CELL_MARK, number);
	if (is_plain_python(&last, source)) {
		add_plain_cell(out, source, last);
	} else {
		str_add_text(out, "_run(");
		add_quoted(out, source);
		str_add_char(out, ')');
	}
	if (!ends_with(str_text(out), "\n"))
		str_add_char(out, '\n');
}

static int check_language(const json_t *notebook, struct error *err)
{
	const json_t *kernel = json_object_get(json_object_get(notebook, "metadata"), "kernelspec");
	const char *language = json_get_string(kernel, "language");
	auto_free char *shown = text_one_line(language ? language : "", 40);

	if (language && !strcasestr(language, "python"))
		return error_set(err, "its cells are in %s, and not in Python", shown);
	return 0;
}

int notebook_to_script(struct str *out, struct strv *repairs, const struct str *notebook,
		       struct error *err)
{
	CLEANUP(conversion_clear) struct conversion conversion = { .repairs = repairs };
	json_error_t why;
	auto_json json_t *json = json_loadb(str_text(notebook), notebook->len, 0, &why);
	const json_t *cells = json_object_get(json, "cells"), *cell;
	size_t i, number = 0;

	if (!json)
		return error_set(err, "it is not a notebook: line %d: %s", why.line, why.text);
	if (!json_is_array(cells))
		return error_set(err, "it is not a notebook of format 4: it has no cells");
	if (check_language(json, err) < 0)
		return -1;
	json_array_foreach(cells, i, cell) {
		auto_free char *source = notebook_text_of(cell, "source", "");

		if (streq(json_get_string(cell, "cell_type"), "code"))
			add_cell(&conversion, ++number, source);
	}
	if (!conversion.body.len)
		return error_set(err, "it has no code");
	str_add_text(out, "# /// script\n# dependencies = [\"ipython\"");
	strv_foreach(requirement, &conversion.requirements) {
		str_add_text(out, ", ");
		add_quoted(out, *requirement);
	}
	str_add_format(out, "]\n# ///\n%s%s", prelude, str_text(&conversion.body));
	return 0;
}

int case_load_any(struct bug_case *bug, const char *script, const char *folder,
		  const struct strv *args, struct error *err)
{
	auto_str struct str converted = { 0 };

	if (case_load(bug, script, folder, args, err) < 0)
		return -1;
	if (!script || !path_is_notebook(bug->script))
		return 0;
	text_decode(&bug->text);
	if (notebook_to_script(&converted, &bug->notes, &bug->text, err) < 0)
		return error_wrap(err, "cannot run '%s'", script);
	str_truncate(&bug->text, 0);
	str_add(&bug->text, converted.data, converted.len);
	*strrchr(bug->script, '.') = '\0';
	set_owned(&bug->script, xformat("%s" NOTEBOOK_SUFFIX ".py", bug->script));
	strv_clear(&bug->command);
	strv_add(&bug->command, "python");
	strv_add_format(&bug->command, "%s%s", *bug->script == '-' ? "./" : "", bug->script);
	strv_add_all(&bug->command, args);
	return 0;
}
