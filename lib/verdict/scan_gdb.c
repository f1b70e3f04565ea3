/* gdb's word of a signal, and the backtrace after it. Only the libraries' own frames are kept. */
#include "verdict/scan_formats.h"

#include "verdict/crash_site.h"

#define MOST_STRAYS 20 /* lines in a row that are no frame: the prompt, source, and variables */
#define MOST_FRAMES 32

/* A frame names its source file if that is known, and otherwise its library. */
static bool is_runtime_frame(const char *frame, const char *function)
{
	static struct pattern library = { .source = " from \\S*?([^/\\s]+)$" };
	static struct pattern source = {
		.source =
			" at (?:\\S*/)?(?:(?:Objects|Python|Modules|Include|sysdeps|nptl|libsupc\\+\\+|libgcc)/|"
			"(?:abort|assert|malloc|pthread_kill)\\.c:)"
	};
	static struct pattern name = {
		.source = "^(?:_?Py_?(?!Array|UFunc)[A-Z]|__GI_|raise$|abort$)"
	};
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &library, frame))
		return is_runtime_library(groups.items[1]);
	return pattern_matches(&source, frame) || pattern_matches(&name, function);
}

/* Add the frame in scanner->source as the outermost. Returns false if no later frame matters. */
static bool add_frame(struct scanner *scanner)
{
	static struct pattern parts = { .source = "^#\\d+\\s+(?:0x\\w+ in )?(.+?)(?: \\(|$)" };
	auto_free char *frame = TAKE(scanner->source);
	struct strv *native = &scan_last(scanner)->native;
	auto_strv struct strv groups = { 0 };

	if (!frame || !pattern_capture(&groups, &parts, frame))
		return true;

	const char *function = groups.items[1];

	if (strstr(function, "PyEval_Eval"))
		return false;
	if (*function == '<' || is_runtime_frame(frame, function))
		return true;
	/* Under an innermost function with no name, the callers may be far from the crash. */
	if (streq(function, "??"))
		return native->len != 0;

	struct strv inner = *native;

	*native = (struct strv){ 0 };
	strv_add_owned(native, frame_text(function));
	strv_add_all(native, &inner);
	strv_clear(&inner);
	return native->len < MOST_FRAMES;
}

/* A long frame is wrapped, so scanner->source gathers one until a line that is no part of it. */
static bool read_backtrace(struct scanner *scanner, const char *line)
{
	static struct pattern numbered = { .source = "^#\\d+\\s" };
	const char *text = skip_spaces(line);
	bool is_frame = pattern_matches(&numbered, text), is_first = starts_with(text, "#0");

	if (!*text)
		return true;
	if (!is_frame && scanner->source && text != line && strlen(scanner->source) < 8 * KIB) {
		set_owned(&scanner->source, xformat("%s %s", scanner->source, text));
		return true;
	}
	scanner->strays = is_frame ? 0 : scanner->strays + 1;
	/* A second innermost frame is another thread's. */
	if (!add_frame(scanner) || scanner->strays > MOST_STRAYS || (is_first && scanner->headed)) {
		scan_enter(scanner, NULL);
		return false;
	}
	if (is_frame) {
		scanner->source = xstrdup(text);
		scanner->headed |= !is_first;
		scanner->since_crash = 0;
	}
	return is_frame;
}

void scan_gdb_finish(struct scanner *scanner)
{
	if (scanner->inside == read_backtrace)
		add_frame(scanner);
}

bool read_gdb_start(struct scanner *scanner, const char *line)
{
	static struct pattern stopped = {
		.source = "^\\s*(?:Program|Thread \\d.*) (?:received|terminated with) signal "
			  "(SIG(?:SEGV|FPE|ABRT|BUS|ILL)),"
	};
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &stopped, line))
		return false;

	bool has_frames = scan_crash(scanner, signal_from_words(groups.items[1]))->native.len;

	scan_enter(scanner, has_frames ? NULL : read_backtrace);
	return true;
}
