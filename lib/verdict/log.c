#include "verdict/log.h"

#include <sys/param.h>

#include "base/pattern.h"
#include "base/text.h"
#include "verdict/flattened.h"
#include "verdict/scan.h"
#include "verdict/wording.h"

/* What copying adds, removed in this order. */
static struct {
	struct pattern added;
	const char *replacement;
} cleanups[] = {
	{ { .source = "\\x{a0}|\\x{3000}" }, " " },
	{ { .source = "\\x{200b}|\\x{feff}" }, "" },
	/* Colour codes that lost their escape character, or had it spelt out. */
	{ { .source =
		    "(?:\\^\\[|\\\\x1b|\\\\033|\\\\u001b|\\x{fffd}|\\x{241b})?\\[(?:\\d{1,2}|[01];\\d\\d|38;5;\\d+(?:;\\d+)*)m" },
	  "" },
	/* VS Code makes a link of a line number. */
	{ { .source = "<a href=['\"]vscode-notebook-cell:[^>\\n]*+>(\\d++)</a>" }, "$1" },
	{ { .source = "File [“”]([^“”\"\\n]*)[“”]" }, "File \"$1\"" },
	{ { .source = "(?m)^[ \\t]*(?:```|~~~)\\w*[ \\t]*$" }, "" },
	/* Prose before an exception line, and Markdown's emphasis around one. */
	{ { .source =
		    "(?m)^[^\\n\\p{Han}]{0,20}\\p{Han}[^\\nA-Za-z]{0,60}(?=[\\w.]+(?:Error|Exception)[:" WIDE_COLON
		    "])" },
	  "" },
	{ { .source = "(?m)^(\\*\\*|`)([\\w.]+(?:Error|Exception)\\b.*?)\\1" }, "$2" },
	/* BuildKit, CI runners, Compose, and launchers of several ranks. */
	{ { .source = "(?m)^(?:#\\d+ )?\\d+\\.\\d{2,3}(?: |$)" }, "" },
	{ { .source = "(?m)^\\[?\\d{4}-\\d\\d-\\d\\d[T ][\\d:.,]+Z?\\]?(?: |$)" }, "" },
	{ { .source = "(?m)^[\\w.-]+[-_]\\d+ +\\|(?: |$)" }, "" },
	{ { .source = "(?m)^\\[rank\\d+\\]: ?" }, "" },
};

/* Markdown quotes mark every line; pytest marks just one. */
static char *without_quoting(const char *log)
{
	static struct pattern quoted = { .source =
						 "(?m)^>(?!>> ).*\\n\\s*>|\\A\\s*> ?\\S.*\\s*\\z" };
	static struct pattern marks = { .source = "(?m)^(?:> ?)+?(?=[^>]|> {3}|$)" };

	return pattern_matches(&quoted, log) ? pattern_replace(&marks, log, "") : xstrdup(log);
}

/* An indented code block. */
static char *without_margin(const char *log)
{
	auto_strv struct strv lines = { 0 };
	struct str text = { 0 };
	size_t margin = SIZE_MAX;

	strv_add_split(&lines, log, "\n");
	strv_foreach(line, &lines)
		if (*skip_spaces(*line))
			margin = MIN(margin, strspn(*line, " \t"));
	strv_foreach(line, &lines)
		str_add_format(&text, "%s\n", *line + MIN(margin, strlen(*line)));
	return str_take(&text);
}

static char *as_printed(const struct str *log)
{
	struct text_filter filter = { 0 };
	auto_str struct str plain = { 0 };

	text_filter_feed(&filter, &plain, log->data, log->len);

	/* Twice, as these come in any order: a quoted CI log of a Docker build, say. */
	char *text = str_take(&plain);
	for (int pass = 0; pass < 2; pass++) {
		set_owned(&text, without_quoting(text));
		for (size_t i = 0; i < COUNT(cleanups); i++)
			set_owned(&text, pattern_replace(&cleanups[i].added, text,
							 cleanups[i].replacement));
		set_owned(&text, without_margin(text));
		set_owned(&text, unwrap_notebook_errors(text));
	}
	set_owned(&text, restore_line_breaks(text));
	return text;
}

int log_read_failures(struct signatures *out, const struct str *log, struct error *err)
{
	auto_free char *text = as_printed(log);
	auto_signatures struct signatures found = { 0 };

	scan_text(&found, text, NULL, NULL);

	const struct signature *final = signatures_final(&found);
	if (!final) {
		error_fill(err, ERROR_OTHER, "it shows no traceback, crash or compiler error");
		return error_advise(err, "give the line that shows the bug with --expect TEXT");
	}
	if (final->kind == SIGNATURE_HANG || streq(final->type, "KeyboardInterrupt")) {
		error_fill(err, ERROR_OTHER,
			   "it shows a script that was stopped, not one that failed");
		return error_advise(err, "if the bug is a hang, use --expect-hang");
	}

	bool of_tasks = final->role == ROLE_TASK;
	for (size_t i = 0; i < found.count; i++) {
		struct signature *failure = &found.items[i];

		if (failure == final || (of_tasks && failure->role == ROLE_TASK))
			signatures_add(out, failure);
	}
	return 0;
}
