#include "verdict/scan_formats.h"

#define HEADING "Traceback (most recent call last)"
/* Other threads write into the middle of a traceback. */
#define MOST_STRAYS 3

static size_t indent_of(const char *line)
{
	return (size_t)(skip_spaces(line) - line);
}

bool split_exception(struct strv *parts, bool *sounds_like_error, const char *line)
{
	static struct pattern exception = {
		.source =
			"^\\s*(?![A-Za-z]:[\\\\/])([\\pL_][\\pL\\w.<>]*+)((?::|" WIDE_COLON ").*)?$"
	};
	static struct pattern error_name = {
		.source =
			"(?:Error|Exception|Interrupt|Exit|Iteration|Warning|NotMet|\\.(?:gai)?error|\\.timeout)$"
	};

	if (!pattern_capture(parts, &exception, line))
		return false;
	*sounds_like_error = pattern_matches(&error_name, parts->items[1]);

	const char *tail = parts->items[2];
	size_t colon_len = *tail == ':' ? 1 : strlen(WIDE_COLON);

	set_owned(&parts->items[2], *tail ? xstrdup(tail + colon_len) : NULL);
	return true;
}

/* Python's frames, then IPython's in its formats old and new. */
static bool read_frame(struct scanner *scanner, const char *line)
{
	static struct pattern frame = {
		.source =
			"^\\s*(?|File \"(.+)\", line \\d+(?:, in (.+))?"
			"|File (.+?):\\d+(?:, in ([^(]+)(?:\\(.*)?)?"
			"|((?:Cell|Input) In ?\\[\\d*\\])(?:, line \\d+)?(?:, in ([^(]+)\\(.*)?"
			"|(<ipython-input-\\S+>|\\S.*\\.pyx?|<__array_function__ internals>) in ([^(]+)(?:\\(.*)?"
			"|(\\S.*\\.ipynb) \\S+ \\d+ (?:line (?:\\d+|<cell.*)|in ([^(]+)\\(.*))$"
	};
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &frame, line))
		return false;

	const char *function = groups.items[2];
	signature_add_frame(&scanner->draft, groups.items[1],
			    !*function || starts_with(function, "<cell") ? "<module>" : function,
			    line);
	scanner->indented = indent_of(line) > scanner->indent;
	scanner->numbered = !starts_with(skip_spaces(line), "File \"");
	scanner->expects_source = true;
	scanner->strays = 0;
	return true;
}

/* IPython numbers the lines around the one that it points at. */
static bool read_numbered_source(struct scanner *scanner, struct frame *frame, const char *line)
{
	static struct pattern pointed_at = { .source = "^\\s*+-*+> *+\\d++ +(.*)" };
	static struct pattern numbered = { .source = "^\\s*+\\d++(?: |$)" };
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &pointed_at, line))
		set_owned(&frame->source, frame_text(groups.items[1]));
	else if (!scanner->numbered || !pattern_matches(&numbered, line))
		return false;
	scanner->expects_source = false;
	return true;
}

static bool read_source(struct scanner *scanner, const char *line)
{
	static struct pattern filler = {
		.source =
			"^\\s*+(?:[~^ ]*+|\\(?\\.\\.\\..*|…+|\\[Previous line .*|\\[\\.\\.\\. skipping.*)$"
	};
	struct frame *frame = signature_innermost(&scanner->draft);

	if (pattern_matches(&filler, line)) {
		/* Where the reporter cut frames out at the end, the innermost is not known. */
		if (streq(skip_spaces(line), "...") && !scanner->expects_source)
			signature_clear(&scanner->draft);
		return true;
	}
	if (!frame || scanner->strays)
		return false;
	if (read_numbered_source(scanner, frame, line))
		return true;
	if (!scanner->expects_source) {
		/* A statement of several lines; but after a mere stack, the script's own output
		 * goes on. */
		return scanner->headed && indent_of(line) > scanner->indent;
	}
	if (scanner->indented && indent_of(line) <= scanner->indent + 2)
		return false;
	set_owned(&frame->source, frame_text(line));
	scanner->expects_source = false;
	return true;
}

/* subprocess quotes the command, which is source and not a symptom. */
static void hide_command(struct scanner *scanner, const char *line)
{
	static struct pattern command = { .source =
						  "Command '.*'(?= (?:returned|died|timed out))" };

	if (pattern_matches(&command, line)) {
		auto_free char *rest = pattern_replace(&command, line, "Command");

		scan_replace_line(scanner, rest);
	}
}

static bool read_exception(struct scanner *scanner, const char *line)
{
	auto_strv struct strv parts = { 0 };
	bool sounds_like_error;

	if (indent_of(line) > scanner->indent || !split_exception(&parts, &sounds_like_error, line))
		return false;
	/* Any name will do where only an exception can stand. */
	if (!sounds_like_error && (!scanner->headed || scanner->strays ||
				   (!scanner->indented && scanner->expects_source)))
		return false;
	scan_add_exception(scanner, parts.items[1], parts.items[2]);
	hide_command(scanner, line);
	scanner->inside = NULL;
	return true;
}

static bool read_traceback(struct scanner *scanner, const char *line)
{
	if (strstr(line, HEADING))
		return false;
	if (read_exception(scanner, line))
		return true;
	if (read_frame(scanner, line) || read_source(scanner, line)) {
		scanner->kind = LINE_QUOTED;
		return true;
	}
	if (++scanner->strays > MOST_STRAYS)
		scan_enter(scanner, NULL);
	return false;
}

static void enter_traceback(struct scanner *scanner)
{
	scan_enter(scanner, read_traceback);
	scanner->message_lines = 0;
	scanner->kind = LINE_QUOTED;
}

static bool read_heading(struct scanner *scanner, const char *line)
{
	const char *heading = strstr(line, HEADING);

	if (!heading)
		return false;

	auto_free char *before = xstrndup(line, (size_t)(heading - line));
	const char *after = heading + strlen(HEADING);

	enter_traceback(scanner);
	scanner->headed = true;
	/* Output with no final newline runs into the heading, and is still output. */
	if (*skip_spaces(before) && *after == ':')
		scanner->kind = LINE_OUTPUT;
	if (ends_with(before, "+ Exception Group "))
		scanner->prefix = xformat("%.*s| ", (int)strcspn(before, "+"), before);
	else if (!*skip_spaces(before))
		scanner->indent = strlen(before);
	else if (*after == ':' && strchr(" \t]:|", before[strlen(before) - 1]))
		scanner->prefix = TAKE(before);
	if (*after == ':')
		read_frame(scanner, after + 1);
	return true;
}

/* Syntax errors, warnings' stacks and logs that were cut short have frames with no heading. */
static bool read_lone_frame(struct scanner *scanner, const char *line)
{
	static struct pattern start = {
		.source = "^\\s*(?:File \".+\", line \\d|Cell In|Input In|<ipython-input)"
	};

	if (!pattern_matches(&start, line))
		return false;
	enter_traceback(scanner);
	/* After "In user code:", the exception is indented as far as the frames. */
	scanner->indent = indent_of(line) >= 4 ? indent_of(line) : 0;
	read_frame(scanner, line);
	return true;
}

static bool read_context(struct scanner *scanner, const char *line)
{
	static struct pattern task = {
		.source = "^(?:Exception in thread .*:|Process \\S+:|(?:ERROR|FAIL): \\S+ \\(.*)$"
	};
	struct signature *last = scan_last(scanner);

	line = skip_spaces(line);
	if (pattern_matches(&task, line)) {
		scanner->next_role = ROLE_TASK;
	} else if (starts_with(line, "Exception ignored ") ||
		   starts_with(line, "Error in atexit")) {
		scanner->next_role = ROLE_IGNORED;
	} else if (last && (strstr(line, "During handling of the above exception") ||
			    strstr(line, "The above exception was the direct cause"))) {
		scanner->next_role = last->role == ROLE_BARE ? ROLE_PRINTED : last->role;
		last->role = ROLE_CHAINED;
	} else {
		return false;
	}
	scanner->message_lines = 0;
	return true;
}

static bool read_warning_source(struct scanner *scanner, const char *line)
{
	bool is_source = starts_with(line, "  ") && !starts_with(line, "  File \"");

	scan_enter(scanner, NULL);
	if (is_source)
		scanner->kind = LINE_QUOTED;
	return is_source;
}

static bool read_warning(struct scanner *scanner, const char *line)
{
	static struct pattern warning = { .source = "(\\.pyx?)?:\\d+: (\\w*Warning): " };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &warning, line))
		return false;
	if (*groups.items[1])
		scan_enter(scanner, read_warning_source);
	scanner->kind =
		strstr(groups.items[2], "Deprecat") || streq(groups.items[2], "FutureWarning")
			? LINE_DEPRECATION
			: LINE_WARNING;
	return true;
}

static bool read_bare_exception(struct scanner *scanner, const char *line)
{
	auto_strv struct strv parts = { 0 };
	bool sounds_like_error;

	if (scanner->wants_headline && scanner->message_lines)
		return false;
	if (!split_exception(&parts, &sounds_like_error, line) || !sounds_like_error ||
	    ends_with(parts.items[1], "Warning") || streq(parts.items[1], "Error") ||
	    streq(parts.items[1], "Exit"))
		return false;
	scan_enter(scanner, NULL);
	scanner->next_role = scanner->next_role == ROLE_PRINTED ? ROLE_BARE : scanner->next_role;
	scan_add_exception(scanner, parts.items[1], parts.items[2]);
	return true;
}

bool read_python_start(struct scanner *scanner, const char *line)
{
	return read_heading(scanner, line) || read_lone_frame(scanner, line) ||
	       read_context(scanner, line) || read_warning(scanner, line) ||
	       read_bare_exception(scanner, line);
}
