#include "issue/issue.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/units.h"

#define NOTEBOOK_LIMIT (16 * MIB)

void issue_clear(struct issue *issue)
{
	free(issue->name);
	free(issue->title);
	free(issue->body);
	strv_clear(&issue->comments);
	strv_clear(&issue->picture_texts);
	free(issue->day);
	free(issue->repository);
	free(issue->url);
	free(issue->reporter);
	*issue = (struct issue){ 0 };
}

void issues_clear(struct issues *issues)
{
	for (size_t i = 0; i < issues->count; i++)
		issue_clear(&issues->items[i]);
	free(issues->items);
	*issues = (struct issues){ 0 };
}

char *issue_plain_text(const char *bytes, size_t len)
{
	struct str plain = { 0 };

	add_without_escapes(&plain, bytes, len);
	text_unix_newlines(&plain);
	for (size_t i = 0; i < plain.len; i++)
		if (plain.data[i] == '\r')
			plain.data[i] = '\n';
	return str_take(&plain);
}

int issue_check_size(const struct issue *issue, struct error *err)
{
	size_t comments = 0;

	strv_foreach(comment, &issue->comments)
		comments += strlen(*comment);
	if (comments > ISSUE_LIMIT || strlen(issue->body) > ISSUE_LIMIT)
		return error_set(err, "its text is larger than %s", size_text(ISSUE_LIMIT).text);
	return 0;
}

static bool is_notebook(const char *path, const struct str *text)
{
	return ends_with(path, ".ipynb") ||
	       (*skip_spaces(str_text(text)) == '{' && strstr(text->data, "\"cell_type\""));
}

static void read_markdown(struct issue *out, const struct str *markdown)
{
	static struct pattern heading = { .source = "\\A\\s*+#\\h+(.*)\\n?" };
	auto_free char *text = issue_plain_text(str_text(markdown), markdown->len);
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &heading, text)) {
		out->title = trimmed(groups.items[1]);
		out->body = xstrdup(text + strlen(groups.items[0]));
	} else {
		out->title = xstrdup("");
		out->body = TAKE(text);
	}
}

static int read_bytes(struct str *out, const char *path, const char *name, struct error *err)
{
	if (streq(path, "-"))
		return stream_read(out, STDIN_FILENO, name, NOTEBOOK_LIMIT, err);
	return file_read(out, path, NOTEBOOK_LIMIT, err);
}

int issue_load_file(struct issue *out, const char *path, struct error *err)
{
	const char *name = streq(path, "-") ? "standard input" : path;
	auto_str struct str text = { 0 }, cells = { 0 };
	auto_issue struct issue issue = { .name = xstrdup(name) };

	if (read_bytes(&text, path, name, err) < 0)
		return -1;
	text_decode(&text);
	if (strlen(str_text(&text)) < text.len)
		return error_set(err, "'%s' is not text", name);
	if (!*skip_spaces(str_text(&text)))
		return error_set(err, "'%s' is empty", name);
	bool has_cells = is_notebook(path, &text);

	if (has_cells && notebook_to_markdown(&cells, &text, err) < 0)
		return error_wrap(err, "cannot read '%s'", name);
	read_markdown(&issue, has_cells ? &cells : &text);
	if (issue_check_size(&issue, err) < 0)
		return error_wrap(err, "cannot read '%s'", name);
	*out = issue;
	issue = (struct issue){ 0 };
	return 0;
}
