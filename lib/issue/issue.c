#include "issue/issue.h"

#include <sys/stat.h>
#include <time.h>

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
	free(issue->folder);
	strv_clear(&issue->notes);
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

char *issue_day(const char *text)
{
	static struct pattern shape = { .source = "^[2-9]\\d{3}-\\d\\d-\\d\\d(?:[T ]\\d|\\z)" };
	struct tm day = { 0 };

	if (!pattern_matches(&shape, text) || !strptime(text, "%Y-%m-%d", &day))
		return NULL;

	int given = day.tm_mday;

	/* timegm() moves the 30th of February into March. */
	if (timegm(&day) < 0 || day.tm_mday != given)
		return NULL;
	return xstrndup(text, strlen("YYYY-MM-DD"));
}

static bool is_notebook(const char *path, const struct str *text)
{
	return ends_with(path, ".ipynb") ||
	       (*skip_spaces(str_text(text)) == '{' && strstr(text->data, "\"cell_type\""));
}

/* The value of a key of YAML front matter, without quotes; NULL if it has none. */
static char *front_matter_value(const char *matter, struct pattern *key)
{
	static struct pattern quoted = { .source = "^(?|\"(.*)\"|'(.*)')\\z" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, key, matter))
		return NULL;
	return pattern_replace(&quoted, groups.items[1], "$1");
}

/* Take the day and the title from any front matter, and move `*text` past it. */
static int read_front_matter(struct issue *out, const char **text, struct error *err)
{
	static struct pattern matter = {
		.source =
			"\\A---\\h*\\n[\\w-]+:.*\\n(?:(?:[\\w-]+:|[ #]|- ).*\\n|\\n)*+---\\h*(?:\\n|\\z)"
	};
	static struct pattern date = {
		.source = "(?m)^(?:date|created(?:_at)?):\\h*([^\\s#].*?)(?:\\h+#.*)?\\h*$"
	};
	static struct pattern title = { .source = "(?m)^title:\\h*(\\S.*?)\\h*$" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &matter, *text))
		return 0;

	auto_free char *written = front_matter_value(groups.items[0], &date);

	out->day = written ? issue_day(written) : NULL;
	if (written && !out->day)
		return error_set(err, "expected a day such as 2024-06-01, not '%s'", written);
	out->title = front_matter_value(groups.items[0], &title);
	*text += strlen(groups.items[0]);
	return 0;
}

int issue_from_markdown(struct issue *out, const struct str *markdown, struct error *err)
{
	static struct pattern heading = { .source = "\\A\\s*+#\\h+(.*)\\n?" };
	auto_free char *plain = issue_plain_text(str_text(markdown), markdown->len);
	auto_strv struct strv groups = { 0 };
	const char *text = plain;

	if (read_front_matter(out, &text, err) < 0)
		return -1;
	if (!out->title && pattern_capture(&groups, &heading, text)) {
		out->title = trimmed(groups.items[1]);
		text += strlen(groups.items[0]);
	}
	if (!out->title)
		out->title = xstrdup("");
	out->body = xstrdup(text);
	return issue_check_size(out, err);
}

/* The folder of a plain file. Standard input and pipes have none. */
static char *folder_of(const char *path)
{
	auto_free char *parent = path_parent(path);
	struct stat status;

	if (streq(path, "-") || starts_with(path, "/dev/") || stat(path, &status) < 0 ||
	    !S_ISREG(status.st_mode))
		return NULL;
	return realpath(parent, NULL);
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
	if (issue_from_markdown(&issue, has_cells ? &cells : &text, err) < 0)
		return error_wrap(err, "cannot read '%s'", name);
	issue.folder = folder_of(path);
	*out = issue;
	issue = (struct issue){ 0 };
	return 0;
}
