/*
 * Paddle prints a "C++ Traceback" and an "Error Message Summary". Its signal
 * handler does so for any crash in the process, and FLAGS_call_stack_level=2 does
 * after an exception line, which is then left empty.
 */
#include "verdict/scan_formats.h"

#define MOST_NATIVE_FRAMES 200

static void add_crash(struct scanner *scanner, int signal)
{
	struct signature *crash = scan_crash(scanner, signal);

	if (!crash->native.len)
		strv_add_all(&crash->native, &scanner->draft.native);
}

static bool read_signal(struct scanner *scanner, const char *line)
{
	/* TimeInfo, between these two, says "Aborted" whatever the signal was. */
	static struct pattern fatal = {
		.source = "(?|FatalError: `?(.*?)`? is detected by the operating system"
			  "|SignalInfo: \\W*(SIG[A-Z]+))"
	};
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &fatal, line))
		return false;
	if (signal_from_words(groups.items[1]))
		add_crash(scanner, signal_from_words(groups.items[1]));
	return true;
}

static bool read_block(struct scanner *scanner, const char *line)
{
	static struct pattern frame = { .source = "^\\s*\\d+\\s+(\\S.*)" };
	static struct pattern layout = {
		.source =
			"^[\\s-]*(?:|Error Message Summary:|No stack trace in paddle.*|\\[TimeInfo:.*)$"
	};
	auto_strv struct strv groups = { 0 };

	if (read_signal(scanner, line) || pattern_matches(&layout, line))
		return true;
	if (!pattern_capture(&groups, &frame, line)) {
		scan_enter(scanner, NULL);
		return false;
	}
	if (scanner->draft.native.len < MOST_NATIVE_FRAMES)
		strv_add_owned(&scanner->draft.native, frame_text(groups.items[1]));
	return true;
}

bool read_paddle_start(struct scanner *scanner, const char *line)
{
	if (!strstr(line, "C++ Traceback (most recent call last)"))
		return read_signal(scanner, line);
	scan_enter(scanner, read_block);
	return true;
}
