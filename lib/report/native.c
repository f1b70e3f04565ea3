#include "report/native.h"

#include <sys/param.h>

#define POSTED_FRAMES 24

static char *frame_line(const struct native_frame *frame, bool with_types)
{
	auto_free char *function =
		with_types ? xstrdup(frame->function) : symbol_without_types(frame->function);

	return xformat("%s: %s", *frame->library ? frame->library : "??",
		       *function ? function : "??");
}

void native_lines(struct strv *out, const struct recorded_failure *failure, size_t most,
		  bool with_types)
{
	if (!failure || !failure->native.count)
		return;

	const struct native_stack *stack = &failure->native;
	size_t depth = MAX(native_depth(stack), 1);

	for (size_t i = 1; i <= MIN(depth, most); i++)
		strv_add_owned(out, frame_line(&stack->frames[stack->count - i], with_types));
}

bool native_is_of_child(const struct recorded_failure *failure)
{
	return failure->kind != FAILURE_SIGNAL && failure->kind != FAILURE_TIMEOUT;
}

void sheet_add_native(struct sheet *sheet, const struct recorded_failure *failure, size_t room)
{
	auto_strv struct strv lines = { 0 };
	auto_str struct str block = { 0 };

	native_lines(&lines, failure, POSTED_FRAMES, true);
	for (size_t i = 0; i < lines.len && block.len + strlen(lines.items[i]) < room; i++)
		str_add_format(&block, "%s\n", lines.items[i]);
	if (!block.len)
		return;
	sheet_break(sheet);
	if (native_is_of_child(failure))
		say(sheet, "A child process crashed. Its native stack, innermost first:");
	else
		say(sheet, "The native stack, innermost first:");
	sheet_add_block(sheet, "text", block.data, room);
}
