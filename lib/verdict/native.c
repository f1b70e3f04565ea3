#include "verdict/native.h"

#include <signal.h>

#include "base/pattern.h"
#include "base/text.h"

#define MOST_STACKS 16
#define MOST_FRAMES 64
#define LONGEST_TEXT 240
#define ABORT_FRAMES 16 /* how deep the machinery of an abort goes */

/* A template's name can fill a screen. Its parameters go first, and then its arguments. */
static char *shorten(const char *function)
{
	static struct pattern parameters = {
		.source = "\\((?!\\)|anonymous )(?:[^()]++|(\\((?:[^()]++|(?1))*+\\)))*+\\)"
	};
	static struct pattern arguments = { .source = "(<(?:[^<>]++|(?1))*+(?:>|$))" };
	auto_free char *text = xstrdup(function);

	if (strlen(text) > LONGEST_TEXT)
		set_owned(&text, pattern_replace(&parameters, text, "(...)"));
	if (strlen(text) > LONGEST_TEXT)
		set_owned(&text, pattern_replace(&arguments, text, "<...>"));
	return text_one_line(text, LONGEST_TEXT);
}

/* Whether a line is a frame that only ends the process, for a reason that lies in its caller. */
static bool is_ending(const char *line)
{
	static struct pattern ending = {
		.source = "\\t(?:raise|abort|kill|pthread_kill|__assert_fail|__(?:stack_)?chk_fail|"
			  "std::terminate\\(\\)|std::rethrow_exception\\(.*|std::__throw_.*|"
			  "__cxa_(?:throw|rethrow|call_terminate|pure_virtual)|"
			  "__clang_call_terminate|_Unwind_\\w+)$"
	};

	return pattern_matches(&ending, line);
}

/* What throws on behalf of the C++ library's containers has no name. */
static bool is_unnamed_thrower(const char *line)
{
	return starts_with(line, "libstdc++") && ends_with(line, "\t");
}

static void read_frames(struct native_stack *stack, char *const *lines, size_t count)
{
	size_t innermost = 0;

	for (size_t i = 0; i + 1 < count && i < ABORT_FRAMES; i++)
		if (is_ending(lines[i]))
			innermost = i + 1;
	while (innermost && innermost + 1 < count && is_unnamed_thrower(lines[innermost]))
		innermost++;
	for (size_t i = count < MOST_FRAMES ? count : MOST_FRAMES; i-- > innermost;) {
		size_t tab = strcspn(lines[i], "\t");
		auto_free char *library = xstrndup(lines[i], tab);

		*APPEND(stack->frames, stack->count) =
			(struct native_frame){ .library = text_one_line(library, LONGEST_TEXT),
					       .function = shorten(lines[i] + tab + 1) };
	}
}

void native_stacks_read(struct native_stacks *out, const char *listing)
{
	auto_strv struct strv lines = { 0 };
	int64_t signal;

	strv_add_split(&lines, listing ? listing : "", "\n");
	for (size_t heading = 0, end; heading < lines.len; heading = end) {
		for (end = heading + 1; end < lines.len && strchr(lines.items[end], '\t');)
			end++;
		if (out->count == MOST_STACKS ||
		    !parse_integer(&signal, lines.items[heading], 0, NSIG))
			continue;

		struct native_stack *stack = APPEND(out->items, out->count);

		stack->signal = (int)signal;
		read_frames(stack, lines.items + heading + 1, end - heading - 1);
	}
}

const struct native_stack *native_crash(const struct native_stacks *stacks, int signal)
{
	for (size_t i = 0; i < stacks->count; i++)
		if (stacks->items[i].signal && (!signal || stacks->items[i].signal == signal))
			return &stacks->items[i];
	return NULL;
}

const struct native_stack *native_hang(const struct native_stacks *stacks)
{
	return stacks->count && !stacks->items->signal ? stacks->items : NULL;
}

void native_stacks_clear(struct native_stacks *stacks)
{
	for (size_t i = 0; i < stacks->count; i++) {
		for (size_t j = 0; j < stacks->items[i].count; j++) {
			free(stacks->items[i].frames[j].library);
			free(stacks->items[i].frames[j].function);
		}
		free(stacks->items[i].frames);
	}
	free(stacks->items);
	*stacks = (struct native_stacks){ 0 };
}

size_t native_depth(const struct native_stack *stack)
{
	size_t depth = 0;

	while (depth < stack->count &&
	       !strstr(stack->frames[stack->count - 1 - depth].function, "PyEval_Eval"))
		depth++;
	return depth;
}
