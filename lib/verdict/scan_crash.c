#include "verdict/scan_formats.h"

#include <signal.h>

#include "base/units.h"

/* Lines between two reports of one crash, such as a stack and then the shell's word. */
#define SAME_CRASH_WITHIN 40

/* As bash, zsh, faulthandler, the frameworks and Windows put it, in English and Chinese. */
#define SEGV_WORDS "segmentation fault|access violation|{{zh-sigsegv}}|0xC0000005|-1073741819"
#define FPE_WORDS \
	"floating[ -]point exception|erroneous arithmetic operation|{{zh-sigfpe}}|0xC0000094|-1073741676"
#define ABRT_WORDS "aborted|abort(?: trap)?|IOT instruction|process abort signal|{{zh-sigabrt}}"
#define BUS_WORDS "bus error|access to an undefined portion of a memory object|{{zh-sigbus}}"
#define ILL_WORDS "illegal (?:hardware )?instruction|{{zh-sigill}}"
#define KILL_WORDS "killed|{{zh-sigkill}}"

int signal_from_words(const char *words)
{
	static struct {
		struct wording words;
		int signal;
	} wordings[] = {
		{ { .source = "(?i)" SEGV_WORDS }, SIGSEGV },
		{ { .source = "(?i)" FPE_WORDS }, SIGFPE },
		{ { .source = "(?i)" ABRT_WORDS }, SIGABRT },
		{ { .source = "(?i)" BUS_WORDS }, SIGBUS },
		{ { .source = "(?i)" ILL_WORDS }, SIGILL },
		{ { .source = "(?i)" KILL_WORDS }, SIGKILL },
		{ { .source = "(?i)termination signal" }, SIGTERM },
	};

	for (size_t i = 0; i < COUNT(wordings); i++)
		if (pattern_matches(wording_pattern(&wordings[i].words), words))
			return wordings[i].signal;
	return parse_signal(words);
}

struct signature *scan_crash(struct scanner *scanner, int signal)
{
	struct signature *last = scan_last(scanner);
	bool continues = last && last->kind == SIGNATURE_SIGNAL && last->signal == signal &&
			 scanner->since_crash <= SAME_CRASH_WITHIN;

	scanner->since_crash = scanner->message_lines = 0;
	if (continues)
		return last;
	return signatures_add(&scanner->found,
			      &(struct signature){ .kind = SIGNATURE_SIGNAL, .signal = signal });
}

/* faulthandler lists each thread, innermost frame first. `headed` is set within the one that
 * counts. */
static bool read_dump(struct scanner *scanner, const char *line)
{
	static struct pattern frame = { .source = "^\\s*File \"(.*)\", line \\S+ in (.*)" };
	static struct pattern other = {
		.source =
			"^\\s*(?:|Garbage-collecting|<.*>|\\.\\.\\.|Python runtime state.*|Binary file .*|"
			"(?:Thread|Current thread|Stack)\\b.*most recent call first\\):|Extension modules:.*)$"
	};
	struct signature *crash = scan_last(scanner);
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &frame, line)) {
		if (scanner->headed && crash->frame_count < 32) {
			signature_add_frame(crash, groups.items[1], groups.items[2], line);

			struct frame outer = *signature_innermost(crash);
			memmove(crash->frames + 1, crash->frames,
				(crash->frame_count - 1) * sizeof(outer));
			crash->frames[0] = outer;
		}
	} else if (!pattern_matches(&other, line)) {
		scan_enter(scanner, NULL);
		return false;
	} else if (strstr(line, "most recent call first")) {
		scanner->headed = !starts_with(skip_spaces(line), "Thread") && !crash->frame_count;
	}
	scanner->since_crash = 0;
	scanner->kind = LINE_QUOTED;
	return true;
}

static bool read_dump_heading(struct scanner *scanner, const char *line)
{
	static struct pattern fatal = {
		.source = "(?:Fatal Python error|Windows fatal exception): (.*)"
	};
	static struct pattern hang = {
		.source = "^(?:Process \\d+ at the deadline:|Timeout \\([\\d:.]+\\)!)$"
	};
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &fatal, line)) {
		int signal = signal_from_words(groups.items[1]);

		/* The interpreter's own fatal errors end in abort(). */
		scan_crash(scanner, signal ? signal : SIGABRT);
	} else if (pattern_matches(&hang, line)) {
		signatures_add(&scanner->found, &(struct signature){ .kind = SIGNATURE_HANG });
		scanner->message_lines = 0;
	} else {
		return false;
	}
	scan_enter(scanner, read_dump);
	return true;
}

static bool read_shell_report(struct scanner *scanner, const char *line)
{
	static struct wording shell = {
		.source = "(?i)^\\s*(?:zsh: |\\[\\d+\\][+-]?\\s+(?:\\d+\\s+)?|\\S.*[:" WIDE_COLON
			  "] *\\d+ +)?"
			  "(" SEGV_WORDS "|" FPE_WORDS "|" ABRT_WORDS "|" BUS_WORDS "|" ILL_WORDS
			  "|" KILL_WORDS ")"
			  "(?:$|: \\d+$| *[(" WIDE_OPEN_PARENTHESIS
			  "](?:core dumped|{{zh-core-dumped}})|\\s{2,}\\S)"
	};
	static struct wording runner = {
		.source = "(?|(?:interrupted|terminated) by signal (SIG[A-Z]+|\\d+)"
			  "|(?:finished with exit code|{{zh-exit-code}}) ?(-107374\\d+))"
	};
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, wording_pattern(&shell), line) &&
	    !pattern_capture(&groups, wording_pattern(&runner), line))
		return false;

	int signal = signal_from_words(groups.items[1]);
	if (signal)
		scan_crash(scanner, signal);
	return signal != 0;
}

static bool read_what(struct scanner *scanner, const char *line)
{
	const char *what = after_prefix(skip_spaces(line), "what():");

	if (!*line)
		return true;
	scan_enter(scanner, NULL);
	if (what)
		set_owned(&scan_last(scanner)->message, trimmed(what));
	return what != NULL;
}

static bool read_quoted_code(struct scanner *scanner, const char *line)
{
	static struct pattern quoted = { .source = "^\\s+\\d*\\s*\\|" };

	if (pattern_matches(&quoted, line)) {
		scanner->kind = LINE_QUOTED;
		return true;
	}
	scan_enter(scanner, NULL);
	return false;
}

/* GCC and Clang, nvcc and MSVC. */
static bool read_compiler_error(struct scanner *scanner, const char *line)
{
	static struct wording error = {
		.source =
			"\\.(?:c|cc|cpp|cxx|cu|cuh|h|hpp)(?::\\d+(?::\\d+)?|\\([\\d,]+\\)) ?[:" WIDE_COLON
			"] *"
			"(?:fatal error|error|{{zh-compiler-error}})(?: C\\d+)?[:" WIDE_COLON
			"] *(.+)"
	};
	static struct pattern msvc_missing = { .source = "^Cannot open include file: '(.*)'" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, wording_pattern(&error), line))
		return false;
	scan_enter(scanner, read_quoted_code);
	scanner->message_lines = 0;
	scanner->draft.kind = SIGNATURE_COMPILER;
	scanner->draft.message = pattern_replace(&msvc_missing, groups.items[1], "$1");
	signatures_add(&scanner->found, &scanner->draft);
	return true;
}

bool read_crash_start(struct scanner *scanner, const char *line)
{
	if (starts_with(line, "terminate called ")) {
		scan_crash(scanner, SIGABRT);
		scan_enter(scanner, read_what);
		return true;
	}
	return read_dump_heading(scanner, line) || read_shell_report(scanner, line) ||
	       read_compiler_error(scanner, line);
}
