/*
 * Paddle prints a "C++ Traceback" and an "Error Message Summary". Its signal
 * handler does so for any crash in the process, and FLAGS_call_stack_level=2 does
 * after an exception line, which is then left empty.
 */
#include "base/pattern.h"
#include "framework/log_format.h"

static struct log_line read_signal(const char *line)
{
	/* TimeInfo, between these two, says "Aborted" whatever the signal was. */
	static struct pattern fatal = {
		.source = "(?|FatalError: `?(.*?)`? is detected by the operating system"
			  "|SignalInfo: \\W*(SIG[A-Z]+))"
	};
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &fatal, line))
		return (struct log_line){ .kind = LOG_LINE_OTHER };
	return (struct log_line){ .kind = LOG_LINE_CRASH, .text = xstrdup(groups.items[1]) };
}

static struct log_line read_line(const char *line)
{
	if (strstr(line, "C++ Traceback (most recent call last)"))
		return (struct log_line){ .kind = LOG_LINE_STACK_START };
	return read_signal(line);
}

static struct log_line read_stack_line(const char *line)
{
	static struct pattern frame = { .source = "^\\s*\\d+\\s+(\\S.*)" };
	static struct pattern layout = {
		.source =
			"^[\\s-]*(?:|Error Message Summary:|No stack trace in paddle.*|\\[TimeInfo:.*)$"
	};
	auto_strv struct strv groups = { 0 };
	struct log_line crash = read_signal(line);

	if (crash.kind == LOG_LINE_CRASH)
		return crash;
	if (pattern_matches(&layout, line))
		return (struct log_line){ .kind = LOG_LINE_LAYOUT };
	if (!pattern_capture(&groups, &frame, line))
		return (struct log_line){ .kind = LOG_LINE_OTHER };
	return (struct log_line){ .kind = LOG_LINE_STACK_FRAME, .text = xstrdup(groups.items[1]) };
}

/* clang-format off */
static struct pattern line_starts = {
	.source =
		/* Each numbered frame, from the stack's heading up to the summary. */
		"(?:C\\+\\+ Traceback \\(most|\\G(?!^))(?:(?!Error Message Summary).)+?\\s\\K\\d++\\s++(?=[A-Za-z_])"
		"|(?<=[\\s-])(?<!^\\s|^\\s\\s)(?:Error Message Summary:|FatalError: |\\[(?:Time|Signal)Info: )"
};
/* clang-format on */

const struct log_format paddle_log_format = {
	/* The last two are of "FatalError" and "SignalInfo". */
	.clues = { "Traceback", "rror", "ignal" },
	.read_line = read_line,
	.read_stack_line = read_stack_line,
	.line_starts = &line_starts,
};
