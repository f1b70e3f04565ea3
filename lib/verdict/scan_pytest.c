/*
 * pytest quotes whole functions, marks the failing line with ">", and gives the
 * exception on lines that start with "E". A frame's place follows its source in
 * the long style, and precedes it in the short one.
 */
#include "verdict/scan_formats.h"

static line_reader read_report, read_after_error;

static bool read_place(struct scanner *scanner, struct signature *failure, const char *line)
{
	static struct pattern place = { .source =
						"^(\\S.*\\.pyx?):\\d+:(?: in (\\S+)| [\\w.]+)?$" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &place, line))
		return false;

	bool is_short = *groups.items[2];
	const char *function = scanner->function ? scanner->function : "<module>";

	signature_add_frame(failure, groups.items[1], is_short ? groups.items[2] : function, line);
	signature_innermost(failure)->source = TAKE(scanner->source);
	set_owned(&scanner->function, NULL);
	scanner->expects_source = is_short;
	return true;
}

static bool read_error(struct scanner *scanner, const char *line)
{
	const char *text = skip_spaces(line + 1);
	auto_strv struct strv parts = { 0 };
	bool sounds_like_error;

	if (starts_with(text, "assert "))
		scan_add_exception(scanner, "AssertionError", text);
	else if (split_exception(&parts, &sounds_like_error, text) &&
		 (sounds_like_error || scanner->headed))
		scan_add_exception(scanner, parts.items[1], parts.items[2]);
	else
		return false;
	scan_last(scanner)->role = ROLE_TASK;
	scanner->message_lines = 0;
	return true;
}

static bool is_error_line(const char *line)
{
	return starts_with(line, "E ") || streq(line, "E");
}

static bool leave_at_rule(struct scanner *scanner, const char *line)
{
	bool is_rule =
		starts_with(line, "==") || starts_with(line, "--") || starts_with(line, "__");

	if (is_rule)
		scan_enter(scanner, NULL);
	return is_rule;
}

static bool read_after_error(struct scanner *scanner, const char *line)
{
	struct signature *failure = scan_last(scanner);

	if (is_error_line(line)) {
		if (scanner->wants_headline && line[1]) {
			set_owned(&failure->message, trimmed(line + 1));
			scanner->wants_headline = false;
		}
		return true;
	}
	if (strstr(line, "the above exception") || starts_with(line, "The above exception")) {
		failure->role = ROLE_CHAINED;
		scanner->inside = read_report;
		return true;
	}
	if (*line && (leave_at_rule(scanner, line) || !read_place(scanner, failure, line))) {
		scan_enter(scanner, NULL);
		return false;
	}
	scanner->kind = LINE_QUOTED;
	return true;
}

static bool read_report(struct scanner *scanner, const char *line)
{
	static struct pattern definition = { .source = "^>?\\s+(?:async )?def (\\w+)\\(" };
	static struct pattern local = { .source = "^(?:\\w+ += |_ _ |\\s|>|$|\\?\\?\\?)" };
	auto_strv struct strv groups = { 0 };

	if (leave_at_rule(scanner, line))
		return false;
	if (is_error_line(line)) {
		if (read_error(scanner, line))
			scanner->inside = read_after_error;
		return true;
	}
	if (read_place(scanner, &scanner->draft, line)) {
		scanner->kind = LINE_QUOTED;
		return true;
	}
	/* Not pytest after all: a script's own banner, or --tb=native. */
	if (!pattern_matches(&local, line)) {
		scanner->next_role = strstr(line, "Traceback") ? ROLE_TASK : scanner->next_role;
		if (!scanner->draft.frame_count)
			scan_enter(scanner, NULL);
		return false;
	}
	if (!scanner->function && pattern_capture(&groups, &definition, line))
		scanner->function = xstrdup(groups.items[1]);
	else if (*line == '>')
		set_owned(&scanner->source, frame_text(line + 1));
	else if (scanner->expects_source && scanner->draft.frame_count)
		set_owned(&signature_innermost(&scanner->draft)->source, frame_text(line));
	scanner->expects_source = false;
	/* Without the title this may be any script's output, which must stay visible. */
	scanner->kind = scanner->headed ? LINE_QUOTED : LINE_OUTPUT;
	return true;
}

bool read_pytest_start(struct scanner *scanner, const char *line)
{
	static struct pattern title = { .source = "^_{2,} (?:ERROR |\\S*[Tt]est).* _{2,}$" };
	static struct pattern fragment = {
		.source = "^(?:E {3,}\\S|> {3,}\\S|\\S+\\.py:\\d+: in \\S+$)"
	};
	static struct pattern summary = {
		.source = "^(?:FAILED|ERROR) \\S+\\.py\\S* - ([\\w.]+): (.*)"
	};
	auto_strv struct strv groups = { 0 };
	const struct signature *last = scan_last(scanner);

	if (strstr(line, "::") && strstr(line, " PASSED")) {
		scanner->kind = LINE_QUOTED;
		return true;
	}
	if (pattern_matches(&title, line)) {
		scan_enter(scanner, read_report);
		scanner->headed = true;
		scanner->message_lines = 0;
		return true;
	}
	if (pattern_matches(&fragment, line)) {
		scan_enter(scanner, read_report);
		scanner->message_lines = 0;
		return read_report(scanner, line);
	}
	/* The closing summary repeats what a full report has said. */
	if (pattern_capture(&groups, &summary, line) &&
	    (!last || last->role != ROLE_TASK || !last->frame_count)) {
		scan_enter(scanner, NULL);
		scanner->next_role = ROLE_TASK;
		scan_add_exception(scanner, groups.items[1], groups.items[2]);
		scanner->message_lines = 0;
		return true;
	}
	return false;
}
