/* A notebook as Markdown. Its cells of code become one IPython session. */
#include "base/json.h"
#include "issue/issue.h"

#define FENCE "~~~~~~~~~~\n"

char *notebook_text_of(const json_t *object, const char *key, const char *separator)
{
	auto_strv struct strv lines = { 0 };

	json_get_texts(&lines, object, key);
	return lines.len ? strv_join(&lines, separator) : xstrdup(json_get_text(object, key));
}

/* What an output shows: a value, a stream's text, or a traceback. */
static char *shown_by(const json_t *output)
{
	const json_t *data = json_object_get(output, "data");

	if (data)
		return notebook_text_of(data, "text/plain", "");
	if (json_object_get(output, "text"))
		return notebook_text_of(output, "text", "");
	return notebook_text_of(output, "traceback", "\n");
}

static void add_output(struct str *out, const json_t *output)
{
	auto_free char *text = shown_by(output);

	if (!*text && json_get_string(output, "ename"))
		str_add_format(out, "%s: %s\n", json_get_text(output, "ename"),
			       json_get_text(output, "evalue"));
	else
		str_add_format(out, "%s%s", text, ends_with(text, "\n") ? "" : "\n");
}

static void add_code(struct str *out, const json_t *cell, const char *source)
{
	const json_t *output;
	size_t i;

	str_add_text(out, "In [1]: ");
	for (const char *c = source; *c; c++) {
		if (*c != '\n')
			str_add_char(out, *c);
		else if (*skip_spaces(c))
			str_add_text(out, "\n   ...: ");
	}
	str_add_char(out, '\n');
	json_array_foreach(json_object_get(cell, "outputs"), i, output)
		add_output(out, output);
}

int notebook_to_markdown(struct str *out, const struct str *text, struct error *err)
{
	json_error_t why;
	auto_json json_t *notebook = json_loadb(str_text(text), text->len, JSON_ALLOW_NUL, &why);
	const json_t *cells = json_object_get(notebook, "cells"), *cell;
	auto_str struct str session = { 0 }, after = { 0 };
	size_t i;

	if (!notebook)
		return error_set(err, "it is not a notebook: line %d: %s", why.line, why.text);
	if (!json_is_array(cells))
		return error_set(err, "it is not a notebook of format 4: it has no cells");
	json_array_foreach(cells, i, cell) {
		auto_free char *source = notebook_text_of(cell, "source", "");

		if (!streq(json_get_string(cell, "cell_type"), "code"))
			str_add_format(session.len ? &after : out, "%s\n\n", source);
		else if (*skip_spaces(source))
			add_code(&session, cell, source + strspn(source, "\n"));
	}
	str_add_format(out, FENCE "%s" FENCE "\n%s", str_text(&session), str_text(&after));
	return 0;
}
