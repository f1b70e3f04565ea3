/* Acts on the lines that the frameworks' own log formats recognise. */
#include "verdict/scan_formats.h"

#define MOST_NATIVE_FRAMES 200

static void add_crash(struct scanner *scanner, const char *words)
{
	int signal = signal_from_words(words);

	if (!signal)
		return;

	struct signature *crash = scan_crash(scanner, signal);

	if (!crash->native.len)
		strv_add_all(&crash->native, &scanner->draft.native);
}

static bool read_quoted_source(struct scanner *scanner, const char *line)
{
	(void)line;
	scan_enter(scanner, NULL);
	scanner->kind = LINE_QUOTED;
	return true;
}

static bool read_stack(struct scanner *scanner, const char *line)
{
	struct log_line read = scanner->log_format->read_stack_line(line);
	auto_free char *text = read.text;

	if (read.kind == LOG_LINE_OTHER) {
		scan_enter(scanner, NULL);
		return false;
	}
	if (read.kind == LOG_LINE_CRASH)
		add_crash(scanner, text);
	if (read.kind == LOG_LINE_STACK_FRAME && scanner->draft.native.len < MOST_NATIVE_FRAMES)
		strv_add_owned(&scanner->draft.native, frame_text(text));
	return true;
}

static bool read_in_format(struct scanner *scanner, const struct log_format *format,
			   const char *line)
{
	struct log_line read = format->read_line(line);
	auto_free char *text = read.text;

	switch (read.kind) {
	case LOG_LINE_STACK_START:
		scan_enter(scanner, read_stack);
		scanner->log_format = format;
		return true;
	case LOG_LINE_SOURCE_PLACE:
		scan_enter(scanner, read_quoted_source);
		scanner->kind = LINE_QUOTED;
		return true;
	case LOG_LINE_CRASH:
		add_crash(scanner, text);
		return true;
	case LOG_LINE_TITLE:
		/* A title is not the message that an empty exception line is waiting for. */
		return scanner->message_lines != 0;
	default:
		return read.kind != LOG_LINE_OTHER;
	}
}

bool read_framework_start(struct scanner *scanner, const char *line)
{
	for (size_t i = 0; log_formats[i]; i++)
		if (read_in_format(scanner, log_formats[i], line))
			return true;
	return false;
}
