#include "verdict/flattened.h"

#include "base/json.h"
#include "framework/log_format.h"

/* What is between the quotes of a JSON string. */
#define CONTENT "(?:[^\"\\\\]++|\\\\[\\s\\S])*+"

/*
 * Append the text of a JSON string, given without its quotes. VS Code turns each "\n" of it into a
 * line break, even the end of "\\n"; turning them back makes it JSON again.
 */
static void add_unescaped(struct str *out, const char *content)
{
	static struct pattern line_break = { .source = " *\\r?\\n" }, tab = { .source = "\\t" };
	auto_free char *one_line = pattern_replace(&line_break, content, "\\n");
	auto_free char *escaped = pattern_replace(&tab, one_line, "\\t");
	auto_free char *quoted = xformat("\"%s\"", escaped);
	auto_json json_t *string = json_loads(quoted, JSON_DECODE_ANY, NULL);

	str_add_format(out, "%s\n", string ? json_string_value(string) : content);
}

/* Append the lines of a stack, which is one string or a list of them. It may be cut short. */
static void add_stack(struct str *out, const char *stack)
{
	static struct pattern content = { .source = "\"\\K" CONTENT };
	size_t len = strlen(stack);
	struct span found;

	for (size_t from = 0;
	     from < len && pattern_search(&found, &content, stack, len, from) == SEARCH_FOUND;
	     from = found.end + 1) {
		auto_free char *text = xstrndup(stack + found.start, found.end - found.start);

		add_unescaped(out, text);
	}
}

char *unwrap_notebook_errors(const char *text)
{
	/* The first keys are those of VS Code's "Copy Cell Output", the others an .ipynb file's. */
	/* clang-format off */
	static struct pattern error = {
		.source = "(?m)^[ \\t]*+\\{\\s*+(?:\"output_type\": ?\"error\",\\s*+)?"
			  "\"e?name\": ?\"([\\w.]++)\",\\s*+"
			  "\"(?:message|evalue)\": ?\"(" CONTENT ")\",\\s*+"
			  "(?:\"output_type\": ?\"error\",\\s*+)?"
			  "\"(?:stack|traceback)\": ?((?:\\[?\\s*+\"" CONTENT "(?:\",?|\\\\?\\z))*+)[\\s\\]]*+\\}?"
	};
	/* clang-format on */
	struct str plain = { 0 };
	size_t done = 0, len = strlen(text);
	struct span found;

	while (pattern_search(&found, &error, text, len, done) == SEARCH_FOUND) {
		auto_free char *object = xstrndup(text + found.start, found.end - found.start);
		auto_strv struct strv groups = { 0 };

		if (!pattern_capture(&groups, &error, object))
			break;
		str_add(&plain, text + done, found.start - done);
		/* This line is the failure if the stack has lost its end. */
		str_add_format(&plain, "%s: ", groups.items[1]);
		add_unescaped(&plain, groups.items[2]);
		add_stack(&plain, groups.items[3]);
		done = found.end;
	}
	str_add_text(&plain, text + done);
	return str_take(&plain);
}

#define HEADING "Traceback \\(most recent call last\\)"
#define FRAME "File \"[^\"\\n]{1,400}+\", line \\d++"
#define ERROR_NAME \
	"(?:[a-z_]\\w*+\\.)*+(?=[A-Z_])\\w*(?:Error|Exception|Interrupt|Exit|Iteration|Warning|NotMet)\\b"
/* A piece of a line of source. An exception's name within a string or a call is not the failure. */
#define SOURCE "(?:\"[^\"\\n]{0,400}+\"|'[^'\\n]{0,400}+'|[^\\n])"

/* Where the lines of a joined failure were, applied in this order. */
static struct {
	struct pattern place;
	const char *replacement;
} breaks[] = {
	/* clang-format off */
	/* IPython's frames cannot be told from its source, but its heading names the exception. */
	{ { .source = "\\b(\\w++) ++" HEADING "(?!:).*?(?=\\1: )" }, "\n" },
	{ { .source = " *+(?<![-=+])([-=+]{10,}+)(?!>) *+" }, "\n$1\n" },
	{ { .source = "Exception (?:ignored |in thread )|Process (?:finished with|\\S+-\\d++:)|(?:Aborted|Segmentation fault) \\(core" }, "\n$0" },
	{ { .source = " *+(?:During handling of the above|The above) exception[a-z, ]++:" }, "\n$0\n" },
	{ { .source = " *+((?<!C\\+\\+ )" HEADING ":) *+" }, "\n$1\n" },
	{ { .source = "(?:Fatal Python error|Windows fatal exception): |terminate called |what\\(\\):|Extension modules:" }, "\n$0" },
	{ { .source = "(?:(?:Current thread|Thread) 0x\\w++|Stack) \\(most recent call first\\):" }, "\n$0\n" },
	{ { .source = "\\n? *+(" FRAME "(?:,? in (?:<[\\w ]++>|[\\w.<>]+?(?=File \"|[^\\w.<>]|$)))?) *+" }, "\n  $1\n    " },
	{ { .source = "\\n {4}(?=\\n)" }, "" },
	/* The exception follows the last frame's source. It has a message, none, or a name of any kind. */
	{ { .source = "(?m)^( {4}(?>" SOURCE ")*?) *+(?<![\\w.])(?<!except )(?=" ERROR_NAME ":)" }, "$1\n" },
	{ { .source = "(?m)^( {4}.*?) *+(?<![\\w.])(?=" ERROR_NAME " *+$(?!\\n  File))" }, "$1\n" },
	{ { .source = "(?m)^( {4}(?>" SOURCE ")*?) (?=[\\w.]*[A-Z]\\w*+: .*+(?!\\n(?:  File|\\w[\\w.]*+(?::|$))))" }, "$1\n" },
	{ { .source = "(?m) ++[~^]++ *+$" }, "" },
	/* The prompt that came back: PowerShell's, cmd's, a Unix shell's or Python's. */
	{ { .source = "(?: |(?=\\())(?=(?:\\([\\w.-]++\\) ++)?(?:(?:PS )?[A-Z]:\\\\[^>\"'\\n]{0,200}+>|\\[?[\\w.-]++@[\\w.-]++[: ][^\\n]{0,200}?[$#%](?: |$)|>>>(?: |$)|[$#] *+$))" }, "\n" },
	/* The marks of pytest and of a compiler. */
	{ { .source = "(?<=\\s)(?=[E>] {3,}\\S|\\S+\\.py:\\d++: \\w| \\d++ \\| )" }, "\n" },
	/*
	 * The message may have ended before any new sentence. A break too many does no harm, since
	 * a message is also compared with its lines joined.
	 */
	{ { .source = "(?m)(?:^" ERROR_NAME ": |\\G(?!^))\\S++ ++\\S++ .*?[.)\\]'\"\\d]\\K ++(?=[A-Z][a-z]*+ )" }, "\n" },
	/* clang-format on */
};

/* Break a line where a framework's own lines begin. Returns whether any began within it. */
static bool break_for_frameworks(char **line)
{
	size_t len = strlen(*line);

	for (const struct log_format *const *format = log_formats; *format; format++)
		if ((*format)->line_starts)
			set_owned(line, pattern_replace((*format)->line_starts, *line, "\n$0"));
	return strlen(*line) != len;
}

char *restore_line_breaks(const char *log)
{
	/* What a traceback prints on two lines is here on one. Escaped breaks are the scanner's. */
	/* clang-format off */
	static struct pattern joined = {
		.source = HEADING "(?::? *+(?:Cell |Input |<ipython|[~/])|:? *+File (?:\"[^\"\\n]*+\"|\\S++).{0,4000}?(?:File |\\w: |Error))"
			  "|" FRAME ",? in [\\w.<>]++ ++[^\\s\\\\].{0,4000}?(?:" FRAME "|" ERROR_NAME "(?::|$)|[A-Z]\\w*+: )"
			  "|most recent call first\\): *+File |terminate called .{0,200}what\\(\\):|\\S ++E {3,}(?:assert |" ERROR_NAME ":)"
			  "|" FRAME " .{1,400}?(?:Syntax|Indentation|Tab)Error: |error: .{1,400}? \\d++ \\| "
	};
	/* clang-format on */
	struct str restored = { 0 };

	for (size_t len; *log; log += len + (log[len] == '\n')) {
		len = strcspn(log, "\n");

		auto_free char *line = xstrndup(log, len);
		bool is_joined = pattern_matches(&joined, line);

		is_joined |= break_for_frameworks(&line);
		for (size_t i = 0; is_joined && i < COUNT(breaks); i++)
			set_owned(&line,
				  pattern_replace(&breaks[i].place, line, breaks[i].replacement));
		str_add_format(&restored, "%s\n", line);
	}
	return str_take(&restored);
}
