#include "report/sheet.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/pattern.h"
#include "base/text.h"

#define LONGEST_TEXT 700

void sheet_clear(struct sheet *sheet)
{
	str_clear(&sheet->text);
}

void sheet_add(struct sheet *sheet, const char *markup)
{
	str_add_text(&sheet->text, markup);
}

void sheet_break(struct sheet *sheet)
{
	while (sheet->text.len &&
	       (sheet->text.len < 2 || !ends_with(sheet->text.data + sheet->text.len - 2, "\n\n")))
		sheet_add(sheet, "\n");
}

static char *without_escapes(const char *text)
{
	struct str plain = { 0 };

	add_without_escapes(&plain, text, strlen(text));
	return str_take(&plain);
}

static char *one_line(const char *text)
{
	auto_free char *whole = without_escapes(text ? text : "");

	return text_one_line(whole, LONGEST_TEXT);
}

/* At least `least` backticks, and more than any run of them in the text. */
static char *fence_for(const char *text, size_t least)
{
	size_t len = least;

	for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
		len = MAX(len, strspn(run, "`") + 1);
	return memset(xcalloc(len + 1, 1), '`', len);
}

static void add_span(struct str *out, const char *line, bool in_table)
{
	auto_free char *fence = fence_for(line, 1);
	const char *gap = fence[1] ? " " : "";

	str_add_format(out, "%s%s", fence, gap);
	for (const char *c = line; *c; c++) {
		/* Before a bar, a backslash of the text's own would undo ours. */
		if (in_table && *c == '|')
			str_add_text(out, c > line && c[-1] == '\\' ? " \\" : "\\");
		str_add_char(out, *c);
	}
	str_add_format(out, "%s%s", gap, fence);
}

void sheet_add_code(struct sheet *sheet, const char *text, bool in_table)
{
	auto_free char *line = one_line(text);

	if (*line)
		add_span(&sheet->text, line, in_table);
}

/* A backslash does not stop a mention or a link, so any word that might be one becomes code. */
void sheet_add_prose(struct sheet *sheet, const char *text)
{
	static struct pattern risky = {
		.source =
			"[!-~]*(?:[\\\\`*_\\[\\]<>@#|~&$]|://|(?i:www\\.|GH-\\d)|:\\w+:)[!-~]*(?<![,;.:])|[\\\\`*_\\[\\]<>@#|~&$]|(?<![!-~])--?[a-z][!-~]*(?<![,;.:])|^[-+=]+"
	};
	auto_free char *line = one_line(text);
	struct span found = { 0 };
	size_t done = 0, len = strlen(line);
	enum search_result result;

	while ((result = pattern_search(&found, &risky, line, len, done)) == SEARCH_FOUND) {
		auto_free char *word = xstrndup(line + found.start, found.end - found.start);

		str_add(&sheet->text, line + done, found.start - done);
		/* Two spans that touch would run into one another. */
		if (ends_with(str_text(&sheet->text), "`"))
			sheet_add(sheet, " ");
		add_span(&sheet->text, word, false);
		done = found.end;
	}
	if (result == SEARCH_GAVE_UP)
		add_span(&sheet->text, line + done, false);
	else
		sheet_add(sheet, line + done);
}

void sheet_say(struct sheet *sheet, const char *sentence, const char *const *values)
{
	for (const char *next = sentence; *next; next++) {
		bool has_letter = next[0] == '{' && (next[1] == 'p' || next[1] == 'm');
		const char *digit = next + 1 + has_letter;

		if (*next != '{' || !isdigit((unsigned char)*digit)) {
			str_add_char(&sheet->text, *next);
			continue;
		}
		const char *value = values[*digit - '0'];

		if (next[1] == 'p')
			sheet_add_prose(sheet, value);
		else if (next[1] == 'm')
			sheet_add(sheet, value);
		else
			sheet_add_code(sheet, value, false);
		next = digit + 1;
	}
}

/* The end of a log says most. */
static void shorten(char **text, size_t limit, const struct sheet *sheet)
{
	size_t len = strlen(*text);

	if (len <= limit)
		return;
	size_t head = utf8_cut(*text, len, limit / 4),
	       tail = utf8_cut(*text, len, len - limit * 3 / 4);

	auto_free char *gap =
		xformat(translate_to(sheet->language, "[... %zu bytes left out ...]"), tail - head);

	set_owned(text, xformat("%.*s\n%s\n%s", (int)head, *text, gap, *text + tail));
}

void sheet_add_block(struct sheet *sheet, const char *tag, const char *text, size_t limit)
{
	/* What a carriage return wrote over, as in a progress bar. */
	static struct pattern overwritten = { .source = "(?m)\\r+$|^[^\\n]*\\r(?=[^\\r\\n])" };
	/* Parsers bound a fence's length. */
	static struct pattern long_run = { .source = "(`{40})(?=`)" };
	auto_free char *whole = without_escapes(text),
		       *shown = pattern_replace(&overwritten, whole, "");

	set_owned(&shown, pattern_replace(&long_run, shown, "$1 "));
	shorten(&shown, limit, sheet);
	auto_free char *fence = fence_for(shown, 3);

	sheet_break(sheet);
	str_add_format(&sheet->text, "%s%s\n%s%s%s\n\n", fence, tag, shown,
		       ends_with(shown, "\n") ? "" : "\n", fence);
}
