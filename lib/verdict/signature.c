#include "verdict/signature.h"

#include "base/pattern.h"
#include "base/text.h"
#include "base/units.h"

#define MOST_FRAMES 48
#define LONGEST_FRAME_TEXT 400
#define MOST_SIGNATURES 64

const char *signature_kind_name(enum signature_kind kind)
{
	static const char *const names[] = {
		[SIGNATURE_EXCEPTION] = "exception", [SIGNATURE_SIGNAL] = "signal",
		[SIGNATURE_COMPILER] = "compiler",   [SIGNATURE_HANG] = "hang",
		[SIGNATURE_LAUNCH] = "launch",
	};

	return names[kind];
}

static void frame_clear(struct frame *frame)
{
	free(frame->file);
	free(frame->function);
	free(frame->source);
}

char *frame_text(const char *text)
{
	auto_free char *start = xstrndup(text, utf8_cut(text, strlen(text), LONGEST_FRAME_TEXT));

	return trimmed(start);
}

void signature_add_frame(struct signature *signature, const char *file, const char *function,
			 const char *text)
{
	static struct pattern number = { .source = "(?:, line |\\.pyx?:)(\\d{1,9})" };
	auto_strv struct strv groups = { 0 };

	/* In a deep recursion the innermost frames are the ones that count. */
	if (signature->frame_count == MOST_FRAMES) {
		frame_clear(&signature->frames[1]);
		memmove(&signature->frames[1], &signature->frames[2],
			(--signature->frame_count - 1) * sizeof(struct frame));
	}
	*APPEND(signature->frames, signature->frame_count) =
		(struct frame){ .file = frame_text(file), .function = frame_text(function) };
	if (pattern_capture(&groups, &number, text))
		signature_innermost(signature)->line = strtol(groups.items[1], NULL, 10);
}

struct frame *signature_innermost(const struct signature *signature)
{
	return signature->frame_count ? &signature->frames[signature->frame_count - 1] : NULL;
}

char *symbol_without_types(const char *symbol)
{
	static struct pattern types = {
		.source = "(<(?:[^<>]++|(?1))*+(?:>|$))|\\(anonymous namespace\\)::|\\(.*"
	};
	static struct pattern result_type = { .source = "^.*\\s(?=\\S)|\\s+$" };
	auto_free char *bare = pattern_replace(&types, symbol, "");

	return pattern_replace(&result_type, bare, "");
}

char *signature_summary(const struct signature *signature)
{
	const char *message = signature->message;
	const struct strv *native = &signature->native;
	struct str summary = { 0 };

	switch (signature->kind) {
	case SIGNATURE_EXCEPTION:
		str_add_text(&summary, signature->type);
		break;
	case SIGNATURE_COMPILER:
		str_add_text(&summary, "compiler error");
		break;
	case SIGNATURE_LAUNCH:
		return xstrdup(message);
	case SIGNATURE_HANG:
		str_add_text(&summary, "a hang");
		break;
	case SIGNATURE_SIGNAL:
		str_add_text(&summary, signal_text(signature->signal).text);
		if (native->len) {
			auto_free char *symbol =
				symbol_without_types(native->items[native->len - 1]);

			str_add_format(&summary, " in %s", symbol);
		}
	}
	if (*message)
		str_add_format(&summary, ": %s", message);
	return str_take(&summary);
}

char *signature_next_line(const struct signature *signature)
{
	const char *next = skip_spaces(str_text(&signature->rest));

	return xstrndup(next, strcspn(next, "\n"));
}

bool signature_is_wrapper(const struct signature *signature)
{
	static struct pattern types = {
		.source = "(?:^|\\.)(?:CalledProcessError|CompileError|DistutilsExecError|"
			  "ChildFailedError|ProcessExitedException|KeyboardInterrupt)$"
	};
	static struct pattern messages = {
		.source = "^(?:Error (?:compiling objects|building extension)|Failed to compile|"
			  "\\(Fatal\\) Blocking queue is killed|"
			  "DataLoader worker \\(pid\\(s\\) .*\\) exited unexpectedly)"
	};

	/* Launchers stop the other workers when one fails, and a crash handler may report that too.
	 */
	if (signature->kind == SIGNATURE_SIGNAL)
		return signature->signal == parse_signal("TERM");
	return signature->kind == SIGNATURE_EXCEPTION &&
	       (pattern_matches(&types, signature->type) ||
		pattern_matches(&messages, signature->message));
}

void signature_clear(struct signature *signature)
{
	for (size_t i = 0; i < signature->frame_count; i++)
		frame_clear(&signature->frames[i]);
	free(signature->frames);
	free(signature->type);
	free(signature->message);
	str_clear(&signature->rest);
	strv_clear(&signature->native);
	*signature = (struct signature){ 0 };
}

struct signature *signatures_add(struct signatures *list, struct signature *signature)
{
	if (list->count == MOST_SIGNATURES) {
		struct signature *middle = &list->items[MOST_SIGNATURES / 2];

		signature_clear(middle);
		memmove(middle, middle + 1,
			(--list->count - MOST_SIGNATURES / 2) * sizeof(*middle));
	}

	struct signature *added = APPEND(list->items, list->count);
	*added = *signature;
	*signature = (struct signature){ 0 };
	if (!added->message)
		added->message = xstrdup("");
	return added;
}

void signatures_move(struct signatures *to, struct signatures *from)
{
	for (size_t i = 0; i < from->count; i++)
		*APPEND(to->items, to->count) = from->items[i];
	free(from->items);
	*from = (struct signatures){ 0 };
}

/* Of several, the last with the best rank is the failure. */
static int rank(const struct signature *signature)
{
	/* A data loader follows this with an error that only says that its worker is gone. */
	if (signature->role == ROLE_CHAINED &&
	    strstr(signature->message, ") is killed by signal: "))
		return 3;
	if (signature->role == ROLE_IGNORED || signature->role == ROLE_CHAINED)
		return 1;
	if (signature_is_wrapper(signature))
		return 2;
	if (signature->role == ROLE_BARE || signature->kind == SIGNATURE_LAUNCH)
		return 3;
	return 4;
}

const struct signature *signatures_final(const struct signatures *list)
{
	const struct signature *best = NULL;

	for (size_t i = 0; i < list->count; i++) {
		const struct signature *next = &list->items[i];
		/* A compiler's later errors follow from its first. */
		bool follows = best && best->kind == SIGNATURE_COMPILER &&
			       next->kind == SIGNATURE_COMPILER;

		if (!best || (rank(next) >= rank(best) && !follows))
			best = next;
	}
	return best;
}

void signatures_clear(struct signatures *list)
{
	for (size_t i = 0; i < list->count; i++)
		signature_clear(&list->items[i]);
	free(list->items);
	*list = (struct signatures){ 0 };
}
