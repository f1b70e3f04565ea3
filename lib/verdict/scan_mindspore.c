/*
 * MindSpore follows the exception line with titled blocks. One of them can hold
 * the message, and another quotes the source of the network.
 */
#include "verdict/scan_formats.h"

static bool read_net_source(struct scanner *scanner, const char *line)
{
	(void)line;
	scan_enter(scanner, NULL);
	scanner->kind = LINE_QUOTED;
	return true;
}

bool read_mindspore_start(struct scanner *scanner, const char *line)
{
	static struct pattern title = {
		.source =
			"^- (?:C\\+\\+ Call Stack|The Traceback of Net Construct Code|(?:Framework|Kernel|Ascend) .*):"
	};
	static struct pattern place = { .source = "^\\s*# ?\\d+ In file " };

	if (pattern_matches(&place, line)) {
		scan_enter(scanner, read_net_source);
		scanner->kind = LINE_QUOTED;
		return true;
	}
	/* A title is not the message that an empty exception line is waiting for. */
	return scanner->message_lines && pattern_matches(&title, line);
}
