/*
 * MindSpore follows the exception line with titled blocks. One of them can hold
 * the message, and another quotes the source of the network.
 */
#include "base/pattern.h"
#include "framework/log_format.h"

static struct log_line read_line(const char *line)
{
	static struct pattern title = {
		.source =
			"^- (?:C\\+\\+ Call Stack|The Traceback of Net Construct Code|(?:Framework|Kernel|Ascend) .*):"
	};
	static struct pattern place = { .source = "^\\s*# ?\\d+ In file " };

	if (pattern_matches(&place, line))
		return (struct log_line){ .kind = LOG_LINE_SOURCE_PLACE };
	if (pattern_matches(&title, line))
		return (struct log_line){ .kind = LOG_LINE_TITLE };
	return (struct log_line){ .kind = LOG_LINE_OTHER };
}

const struct log_format mindspore_log_format = { .clues = { "In file" }, .read_line = read_line };
