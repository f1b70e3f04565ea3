#include "verdict/scan_formats.h"

#include <ctype.h>

#define LONGEST_LINE (64 * KIB) /* a longer one is read in pieces */
#define LONGEST_PARSED (8 * KIB)
#define LONGEST_BLOCK 5000 /* lines */
#define MESSAGE_LINES 40
#define MESSAGE_LIMIT (8 * KIB)

static line_reader *const formats[] = {
	read_framework_start, read_pytest_start, read_gdb_start,
	read_crash_start,     read_shell_start,	 read_python_start
};

struct scanner *scanner_new(scan_listener *listener, void *context, bool from_shell)
{
	struct scanner *scanner = xcalloc(1, sizeof(*scanner));

	scanner->listener = listener;
	scanner->context = context;
	scanner->from_shell = from_shell;
	clues_init(&scanner->clues);
	return scanner;
}

void scan_enter(struct scanner *scanner, line_reader *reader)
{
	signature_clear(&scanner->draft);
	set_owned(&scanner->prefix, NULL);
	set_owned(&scanner->function, NULL);
	set_owned(&scanner->source, NULL);
	scanner->inside = reader;
	scanner->lines_inside = scanner->strays = scanner->indent = 0;
	scanner->headed = scanner->indented = scanner->expects_source = false;
}

struct signature *scan_last(struct scanner *scanner)
{
	return scanner->found.count ? &scanner->found.items[scanner->found.count - 1] : NULL;
}

void scan_add_exception(struct scanner *scanner, const char *type, const char *message)
{
	struct signature *added = signatures_add(&scanner->found, &scanner->draft);

	added->kind = SIGNATURE_EXCEPTION;
	added->role = scanner->next_role;
	added->type = xstrdup(type);
	set_owned(&added->message, trimmed(message ? message : ""));
	scanner->next_role = ROLE_PRINTED;
	scanner->message_lines = message ? MESSAGE_LINES : 0;
	scanner->wants_headline = message && !*added->message;
}

static void continue_message(struct scanner *scanner, const char *line)
{
	struct signature *last = scan_last(scanner);

	scanner->message_lines--;
	if (scanner->wants_headline && line[strspn(line, " \t-=*~`")]) {
		set_owned(&last->message, trimmed(line));
		scanner->wants_headline = false;
	} else if (last->rest.len < MESSAGE_LIMIT) {
		str_add_format(&last->rest, "%s\n", line);
	}
}

/* The line without a prefix shaped like the block's, in which numbers may differ. */
static const char *without_prefix(const char *line, const char *prefix)
{
	const char *rest = line;

	while (prefix && *prefix) {
		if (isdigit((unsigned char)*prefix) && isdigit((unsigned char)*rest)) {
			prefix += strspn(prefix, "0123456789");
			rest += strspn(rest, "0123456789");
		} else if (*prefix == *rest) {
			prefix++;
			rest++;
		} else {
			return *rest ? line : rest;
		}
	}
	return rest;
}

static void parse_line(struct scanner *scanner, const char *line)
{
	scanner->since_crash++;
	if (scanner->inside && ++scanner->lines_inside > LONGEST_BLOCK)
		scan_enter(scanner, NULL);
	line = without_prefix(line, scanner->prefix);
	if (scanner->inside && scanner->inside(scanner, line))
		return;
	for (size_t i = 0; i < COUNT(formats); i++)
		if (formats[i](scanner, line))
			return;
	if (scanner->message_lines)
		continue_message(scanner, line);
}

static void tell(struct scanner *scanner, const char *text, size_t len, enum line_kind kind)
{
	if (scanner->listener && len && kind != LINE_QUOTED)
		scanner->listener(scanner->context, text, len, kind);
}

void scan_replace_line(struct scanner *scanner, const char *text)
{
	tell(scanner, text, strlen(text), LINE_OUTPUT);
	tell(scanner, "\n", 1, LINE_OUTPUT);
	scanner->kind = LINE_QUOTED;
}

static void read_lines(struct scanner *scanner, const char *text, size_t len);

/* A data loader may pass a worker's traceback on inside a KeyError's repr(), and a logger inside
 * JSON. */
static bool read_escaped_traceback(struct scanner *scanner, const char *text, size_t len)
{
	static const char sign[] = "(most recent call last):\\n";
	auto_str struct str plain = { 0 };

	if (scanner->unescaping || !memmem(text, len, sign, strlen(sign)))
		return false;
	for (size_t i = 0; i < len; i++) {
		bool escaped = text[i] == '\\' && i + 1 < len && strchr("n\"'\\", text[i + 1]);

		i += escaped;
		str_add_char(&plain, (char)(escaped && text[i] == 'n' ? '\n' : text[i]));
	}
	scanner->unescaping = true;
	read_lines(scanner, plain.data, plain.len);
	scanner->unescaping = false;
	return true;
}

static void read_line(struct scanner *scanner, const char *text, size_t len)
{
	size_t keep = utf8_cut(text, len, LONGEST_PARSED);

	if (read_escaped_traceback(scanner, text, len))
		return;
	while (keep && isspace((unsigned char)text[keep - 1]))
		keep--;

	auto_free char *line = xstrndup(text, keep);
	scanner->kind = LINE_OUTPUT;
	parse_line(scanner, line);
	tell(scanner, text, len, scanner->kind);
}

/* Where the next line that needs parsing starts. */
static size_t skip_plain_lines(struct scanner *scanner, const char *text, size_t len, size_t done)
{
	if (scanner->inside || scanner->message_lines)
		return done;
	return done + clues_find_line(&scanner->clues, text + done, len - done);
}

static void read_lines(struct scanner *scanner, const char *text, size_t len)
{
	for (size_t done = 0; done < len;) {
		size_t start = skip_plain_lines(scanner, text, len, done);
		const char *newline = memchr(text + start, '\n', len - start);
		size_t end = newline ? (size_t)(newline - text) + 1 : len;

		tell(scanner, text + done, start - done, LINE_OUTPUT);
		scanner->since_crash += (start - done) / 80;
		if (start < end)
			read_line(scanner, text + start, end - start);
		done = end;
	}
}

/* Read the first `len` bytes that are pending. A progress bar's carriage returns end lines. */
static void read_pending(struct scanner *scanner, size_t len)
{
	char *text = scanner->pending.data;
	size_t kept = len;

	if (len && memchr(text, '\r', len)) {
		kept = 0;
		for (size_t i = 0; i < len; i++)
			if (text[i] != '\r' || text[i + 1] != '\n')
				text[kept++] = (char)(text[i] == '\r' ? '\n' : text[i]);
	}
	read_lines(scanner, text, kept);
	str_drop_front(&scanner->pending, len);
}

void scanner_feed(struct scanner *scanner, const char *bytes, size_t len)
{
	struct str *pending = &scanner->pending;
	size_t had = pending->len;

	text_filter_feed(&scanner->filter, pending, bytes, len);

	const char *newline = memrchr(str_text(pending) + had, '\n', pending->len - had);
	if (newline)
		read_pending(scanner, (size_t)(newline - pending->data) + 1);
	/* Keep the end back: a traceback's heading may follow a progress bar on the same line. */
	if (pending->len > LONGEST_LINE)
		read_pending(scanner, utf8_cut(pending->data, pending->len, pending->len - KIB));
}

void scanner_finish(struct signatures *out, struct scanner *scanner)
{
	text_filter_finish(&scanner->filter, &scanner->pending);
	read_pending(scanner, scanner->pending.len);
	scan_gdb_finish(scanner);
	scan_enter(scanner, NULL);
	signatures_move(out, &scanner->found);
	str_clear(&scanner->pending);
	free(scanner);
}

void scan_text(struct signatures *out, const char *text, scan_listener *listener, void *context)
{
	struct scanner *scanner = scanner_new(listener, context, false);

	scanner_feed(scanner, text, strlen(text));
	scanner_finish(out, scanner);
}
