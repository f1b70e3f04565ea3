/* Whether a failure from one machine and a failure from another are the same. */
#include "verdict/signature.h"

#include "verdict/crash_likeness.h"
#include "verdict/numbers.h"
#include "verdict/unordered.h"
#include "verdict/wording.h"
#include "wire/wire.h"

/* How many of the innermost frames may stand in for the innermost one, across releases. */
#define NEAR_FRAMES 3
/* A shorter start of a message could be that of many others. */
#define SHORTEST_SENTENCE 30
#define MOST_WRAPPED_LINES 16
#define PART "[^\\s/\\\\'\"(),:\\[\\]]"

/* Applied in order. */
static struct {
	struct wording varying;
	const char *replacement;
} normalisations[] = {
	/* What only some Python versions add. */
	{ { .source = "[.?] Did you (?:mean|forget to import).*" }, "" },
	{ { .source = "\\b\\w+\\.(?=\\w+\\(\\) (?:got|missing|takes) )" }, "" },
	{ { .source = "(?:float|integer)(?: floor)? (?:division|modulo)(?: or modulo)? by zero" },
	  "division by zero" },
	{ { .source = "(recursion depth exceeded) (?:while|in) .*" }, "$1" },
	/* Native code's source line, and the other spelling of an error's class. */
	{ { .source = WORDS_MESSAGE_NOISE }, "" },
	{ { .source = "^\\((\\w+)\\) " }, "$1Error: " },
	/* Paths keep their last component. A quoted one, or one with a drive, may hold spaces. */
	{ { .source = "\\b[A-Z]:\\\\+(?:[^\\\\:'\",]{1,60}\\\\+)*" }, "" },
	{ { .source =
		    "(['\"])(?:[A-Za-z]:|~|\\.\\.?)?[/\\\\](?:[^'\"]*[/\\\\])?([^'\"/\\\\]+)\\1" },
	  "$1$2$1" },
	{ { .source = "(?<![\\w/\\\\.:-])(?:[A-Za-z]:|~|\\.\\.?)?(?:[/\\\\]++" PART
		      "++(?=[/\\\\]))*+[/\\\\]++"
		      "(?=[\\pL_.])" },
	  "" },
	{ { .source = "(?<!" PART ")(?:" PART "++[/\\\\]++)++(?=" PART "+\\.[A-Za-z])" }, "" },
	{ { .source = "(\\.(?:py|c|cc|cpp|cu|cuh|h|hpp)\"?)(?::\\d+)+" }, "$1" },
	{ { .source = "\\bline \\d+" }, "line N" },
	{ { .source = "\\b0[xX][0-9a-fA-F]{5,}" }, "0xADDRESS" },
	{ { .source = "\\d{4}[-/]\\d\\d[-/]\\d\\d(?:[T _-](?=\\d\\d:))?" }, "" },
	{ { .source = "\\b\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)*(?:Z|[+-]\\d\\d:?\\d\\d)?" }, "TIME" },
	{ { .source = "(?i)\\b(pids?|pid\\(s\\)|tid|process|thread)([ :=]+)\\d+(?:, \\d+)*" },
	  "$1$2N" },
	/* A launcher's rank, and not a tensor's. */
	{ { .source = "(?i)((?:^|: |\\[|\\b(?:on|from|by|global|local)[ _])rank[ :=]*)\\d+" },
	  "$1N" },
	{ { .source = "\\btmp[a-z0-9_]{8}\\b" }, "TEMPORARY" },
	{ { .source = "\\b[\\d.]+ ?(?:[KMGT]i?B)\\b" }, "SIZE" },
	{ { .source = "cpython-\\d+m?" }, "cpython" },
	/* Compilers' quotes follow the locale, and so does the C library's text. */
	{ { .source = "[‘’`]" }, "'" },
	{ { .source = "{{zh-no-such-file}}" }, "No such file or directory" },
	{ { .source = "\\s+" }, " " },
	{ { .source = "^ |[ .]+$" }, "" },
};

char *message_normalise(const char *message)
{
	auto_free char *text = xstrdup(message);

	for (size_t i = 0; i < COUNT(normalisations); i++)
		set_owned(&text, pattern_replace(wording_pattern(&normalisations[i].varying), text,
						 normalisations[i].replacement));
	return sort_unordered(text);
}

static const char *last_component(const char *text, const char *separators)
{
	for (const char *found; (found = strpbrk(text, separators));)
		text = found + 1;
	return text;
}

/* pytest describes a bare assert, which Python itself leaves without a message. */
static const char *own_message(const struct signature *signature)
{
	bool described = streq(signature->type, "AssertionError") &&
			 starts_with(signature->message, "assert ");

	return described ? "" : signature->message;
}

static char *telling_message(const struct signature *signature, bool with_next_line)
{
	auto_free char *next = with_next_line ? signature_next_line(signature) : xstrdup("");
	auto_free char *text = xformat("%s %s", own_message(signature), next);

	return message_normalise(text);
}

/* Whether `wanted` is a sentence that `seen` begins with. Both are normalised. */
static bool is_first_sentence(const char *wanted, const char *seen)
{
	auto_free char *sentence = xformat("%s.", wanted);

	return strlen(wanted) >= SHORTEST_SENTENCE && message_starts_like(seen, sentence);
}

/*
 * Whether the wanted message is the seen one with other line breaks: a terminal breaks a line at
 * its right edge, and a web form joins it to the next.
 */
static bool is_rewrapped_copy(const struct signature *wanted, const struct signature *seen,
			      const char *seen_text)
{
	auto_free char *wanted_rest = xformat("%s\n%s", wanted->message, str_text(&wanted->rest));
	auto_free char *two_lines = telling_message(seen, true);
	bool has_next_line = *skip_spaces(str_text(&seen->rest));
	auto_str struct str joined = { 0 };
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, wanted_rest, "\n");
	for (size_t i = 0; i < lines.len && i < MOST_WRAPPED_LINES; i++) {
		str_add_text(&joined, lines.items[i]);

		auto_free char *normal = message_normalise(str_text(&joined));

		if (messages_agree(normal, seen_text) == ALL_AGREE ||
		    (ends_with(joined.data, ".") && is_first_sentence(normal, seen_text)) ||
		    (has_next_line && message_starts_like(normal, two_lines)))
			return true;
	}
	return false;
}

/* Reporters type on after the last line of what they paste. */
static bool is_followed_by_prose(const char *wanted, const char *seen)
{
	static struct wording prose = { .source = "^[ '*]*(?:$|{{zh-prose}})" };
	static struct pattern chinese = { .source = "\\p{Han}" };
	const char *rest = after_prefix(wanted, seen);

	return *seen && rest && pattern_matches(wording_pattern(&prose), rest) &&
	       !pattern_matches(&chinese, seen);
}

static enum likeness compare_messages(const struct signature *wanted, const struct signature *seen)
{
	bool announced = ends_with(wanted->message, ":") && *skip_spaces(str_text(&wanted->rest));
	auto_free char *a = telling_message(wanted, announced),
		       *b = telling_message(seen, announced);
	bool shortened = ends_with(wanted->message, "...") && strlen(a) >= 20;

	if (messages_agree(a, b) == ALL_AGREE || is_followed_by_prose(a, b) ||
	    (shortened && message_starts_like(b, a)) || (*a && is_rewrapped_copy(wanted, seen, b)))
		return SAME;

	auto_free char *a_words = message_without_numbers(a), *b_words = message_without_numbers(b);

	if (!streq(a_words, b_words))
		return UNLIKE;
	/* Where the line of the script tells failures apart, their numbers need not. */
	return wanted->is_of_same_script ? SAME : ALIKE_BUT_NUMBERS;
}

bool in_library(const struct frame *frame)
{
	static struct pattern installed = {
		.source =
			"(?i)(?:site|dist)-packages|[/\\\\]lib(?:64)?[/\\\\]python\\d|python\\d*[/\\\\]lib[/\\\\]|"
			"^<frozen|^<__array_function__|\\.pyx$"
	};

	return pattern_matches(&installed, frame->file);
}

/* Without its class, which only some formats give, or the underscores that refactoring adds. */
static const char *function_name(const struct frame *frame)
{
	const char *name = last_component(frame->function, ".");

	return name + strspn(name, "_");
}

static bool is_top_level(const struct frame *frame)
{
	return !*frame->function || streq(frame->function, "<module>");
}

static bool same_source(const struct frame *a, const struct frame *b)
{
	static struct pattern layout = { .source = "\\s+|#.*" };
	auto_free char *a_code = pattern_replace(&layout, a->source, "");
	auto_free char *b_code = pattern_replace(&layout, b->source, "");

	return streq(a_code, b_code);
}

static void called_names(struct strv *out, const struct frame *frame)
{
	static struct pattern call = { .source = "[A-Za-z]\\w*(?=\\()" };
	const char *source = frame->source ? frame->source : "";
	struct span found = { 0 };

	while (pattern_search(&found, &call, source, strlen(source), found.end) == SEARCH_FOUND)
		strv_add_owned(out, xstrndup(source + found.start, found.end - found.start));
}

/* unittest leaves its own frames out of a traceback. */
static bool calls_assertion(const struct frame *frame)
{
	return frame->source && strstr(frame->source, ".assert");
}

static bool raises_itself(const struct frame *frame)
{
	return calls_assertion(frame) || (frame->source && (starts_with(frame->source, "raise") ||
							    starts_with(frame->source, "assert")));
}

/* The script in a log is often the longer one that the script at hand was cut from. */
static bool same_place_in_scripts(const struct frame *a, const struct frame *b, bool has_message)
{
	auto_strv struct strv a_calls = { 0 }, b_calls = { 0 };
	bool comparable = a->source && b->source;

	if (streq(function_name(a), function_name(b)) || is_top_level(a) || is_top_level(b))
		return has_message || !comparable || same_source(a, b);
	if (comparable && calls_assertion(a))
		return same_source(a, b);
	if (raises_itself(a) || raises_itself(b) || !comparable)
		return false;
	called_names(&a_calls, a);
	called_names(&b_calls, b);
	strv_foreach(name, &a_calls)
		if (strv_has(&b_calls, *name))
			return true;
	return same_source(a, b);
}

/* The names by which the innermost frames could be known in another release. */
static void near_names(struct strv *out, const struct signature *signature)
{
	static struct pattern plumbing = {
		.source =
			"^(?:<.*>|call__|call_impl|wrapped_call_impl|dygraph_call_func|impl__|fun|"
			"wrapper|inner|decorate_context|)$"
	};

	for (size_t i = signature->frame_count; i-- && i + NEAR_FRAMES >= signature->frame_count;) {
		const struct frame *frame = &signature->frames[i];

		if (!in_library(frame)) {
			/* What a script calls is Python in one release and native in another. */
			if (!raises_itself(frame))
				called_names(out, frame);
			return;
		}
		if (!pattern_matches(&plumbing, function_name(frame)))
			strv_add(out, function_name(frame));
	}
}

/* Every assert_allclose() fails in the same library function; its caller is what tells them apart.
 */
static const struct frame *innermost_but_assertions(const struct signature *signature)
{
	static struct pattern helper = { .source = "(?:unittest|testing)[/\\\\]|contextlib\\.py$" };
	const struct frame *frame = signature_innermost(signature);

	while (frame && frame != signature->frames && streq(signature->type, "AssertionError") &&
	       in_library(frame) && pattern_matches(&helper, frame->file))
		frame--;
	return frame;
}

/* The innermost frame in the workspace, or NULL. Python before 3.9 gives the script no folder. */
static const struct frame *innermost_of_script(const struct signature *signature)
{
	for (size_t i = signature->frame_count; i--;) {
		const struct frame *frame = &signature->frames[i];

		if (!in_library(frame) &&
		    (starts_with(frame->file, GUEST_WORKSPACE "/") || !strpbrk(frame->file, "/<")))
			return frame;
	}
	return NULL;
}

/* Two runs of one script can be told apart by its lines, however a library was rearranged. */
static bool same_line_of_script(const struct signature *wanted, const struct signature *seen)
{
	const struct frame *a = innermost_of_script(wanted), *b = innermost_of_script(seen);

	return !a || !b ||
	       (a->line == b->line &&
		streq(last_component(a->file, "/"), last_component(b->file, "/")));
}

static bool same_place(const struct signature *wanted, const struct signature *seen)
{
	const struct frame *a = innermost_but_assertions(wanted),
			   *b = innermost_but_assertions(seen);
	bool by_helper = a != signature_innermost(wanted);
	auto_strv struct strv a_names = { 0 }, b_names = { 0 };

	if (wanted->is_of_same_script)
		return same_line_of_script(wanted, seen);
	if (!a || !b)
		return true;
	if (!in_library(a) && !in_library(b))
		return same_place_in_scripts(
			a, b, *own_message(wanted) && !by_helper && !calls_assertion(a));
	/* A library may also be run from its source folder, where it does not look like one. */
	if (streq(function_name(a), function_name(b)) &&
	    (!is_top_level(a) || in_library(a) == in_library(b) ||
	     streq(last_component(a->file, "/\\"), last_component(b->file, "/\\"))))
		return true;
	near_names(&a_names, wanted);
	near_names(&b_names, seen);
	strv_foreach(name, &a_names)
		if (strv_has(&b_names, *name) && !streq(*name, "print"))
			return true;
	return false;
}

static enum likeness compare_crashes(const struct signature *wanted, const struct signature *seen)
{
	if (wanted->signal != seen->signal)
		return UNLIKE;

	enum likeness words = *wanted->message ? compare_messages(wanted, seen) : SAME;
	if (words != SAME)
		return words;

	enum native_likeness native = compare_native(wanted, seen);
	if (native != NATIVE_UNKNOWN)
		return native == NATIVE_SAME ? SAME : ALIKE_BUT_PLACE;
	return same_place(wanted, seen) ? SAME : ALIKE_BUT_PLACE;
}

/* A missing module is the same bug whoever imports it. */
static bool place_matters(const struct signature *signature)
{
	return signature->kind == SIGNATURE_EXCEPTION &&
	       !streq(signature->type, "ModuleNotFoundError") &&
	       !streq(signature->type, "ImportError") && !streq(signature->type, "RecursionError");
}

enum likeness signature_compare(const struct signature *wanted, const struct signature *seen)
{
	if (wanted->kind != seen->kind)
		return UNLIKE;
	if (wanted->kind == SIGNATURE_SIGNAL)
		return compare_crashes(wanted, seen);
	if (wanted->kind == SIGNATURE_EXCEPTION &&
	    !streq(last_component(wanted->type, "."), last_component(seen->type, ".")))
		return UNLIKE;

	enum likeness words = compare_messages(wanted, seen);
	return words == SAME && place_matters(wanted) && !same_place(wanted, seen) ? ALIKE_BUT_PLACE
										   : words;
}
