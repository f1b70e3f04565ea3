#include "base/text.h"

#include <curl/curl.h>
#include <uniconv.h>
#include <unistr.h>
#include <uniwidth.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/pattern.h"

#define REPLACEMENT "\xef\xbf\xbd"
#define ESCAPE '\033'
#define CUT_SHORT (-2) /* from u8_mbtoucr() */

/* The length of the character at `bytes`: 0 if it is invalid, more than `len` if cut short. */
static size_t utf8_length(const char *bytes, size_t len)
{
	ucs4_t character;
	int length = u8_mbtoucr(&character, (const uint8_t *)bytes, len);

	if (length == CUT_SHORT)
		return len + 1;
	return length < 0 ? 0 : (size_t)length;
}

static size_t valid_prefix(const char *bytes, size_t len)
{
	const uint8_t *invalid = len ? u8_check((const uint8_t *)bytes, len) : NULL;

	return invalid ? (size_t)((const char *)invalid - bytes) : len;
}

bool utf8_is_valid(const char *bytes, size_t len)
{
	return valid_prefix(bytes, len) == len;
}

void utf8_add_repaired(struct str *out, const char *bytes, size_t len)
{
	for (size_t offset = 0; offset < len; offset++) {
		size_t good = valid_prefix(bytes + offset, len - offset);

		str_add(out, bytes + offset, good);
		offset += good;
		if (offset < len)
			str_add_text(out, REPLACEMENT);
	}
}

size_t utf8_cut(const char *bytes, size_t len, size_t limit)
{
	if (len <= limit)
		return len;
	for (int i = 0; i < 3 && limit && (bytes[limit] & 0xc0) == 0x80; i++)
		limit--;
	return limit;
}

static bool convert(struct str *text, const char *encoding)
{
	size_t len = 0;
	auto_free uint8_t *result = u8_conv_from_encoding(encoding, iconveh_error, text->data,
							  text->len, NULL, NULL, &len);

	if (!result)
		return false;
	str_truncate(text, 0);
	str_add(text, result, len);
	return true;
}

/* Without a byte-order mark, UTF-16 shows as a NUL in the high half of most characters. */
static const char *utf16_kind(const struct str *text)
{
	size_t zeros[2] = { 0 };

	if (starts_with(str_text(text), "\xff\xfe"))
		return "UTF-16LE";
	if (starts_with(str_text(text), "\xfe\xff"))
		return "UTF-16BE";
	for (size_t i = 0; i < text->len; i++)
		zeros[i % 2] += !text->data[i];
	if (zeros[1] > text->len / 4 && zeros[1] > zeros[0])
		return "UTF-16LE";
	return zeros[0] > text->len / 4 ? "UTF-16BE" : NULL;
}

/* A UTF-8 file with a few damaged bytes must not be taken for GBK. */
static bool is_mostly_utf8(const struct str *text)
{
	size_t good = 0, bad = 0;

	for (size_t offset = 0; offset < text->len;) {
		size_t step = utf8_length(text->data + offset, text->len - offset);

		good += step > 2;
		bad += step == 0;
		offset += step ? step : 1;
	}
	return good >= bad;
}

/* Convert a text that is not valid UTF-8, and return the encoding that it had. */
static const char *decode_invalid_utf8(struct str *text)
{
	struct str repaired = { 0 };

	if (!is_mostly_utf8(text)) {
		if (legacy_encoding_of(text->data, text->len) != LEGACY_WESTERN &&
		    convert(text, "GB18030"))
			return "GB18030";
		if (convert(text, "CP1252"))
			return "Windows-1252";
	}
	utf8_add_repaired(&repaired, text->data, text->len);
	str_clear(text);
	*text = repaired;
	return N_("damaged UTF-8");
}

const char *text_decode(struct str *text)
{
	const char *encoding = utf16_kind(text);

	if (encoding && !convert(text, encoding))
		encoding = NULL;
	if (!encoding && !utf8_is_valid(text->data, text->len))
		encoding = decode_invalid_utf8(text);
	if (starts_with(str_text(text), "\xef\xbb\xbf")) {
		str_drop_front(text, 3);
		return encoding ? encoding : N_("UTF-8 with a byte-order mark");
	}
	return encoding;
}

bool text_unix_newlines(struct str *text)
{
	/* With no line feed at all, carriage returns are the line ends. */
	bool only_returns = !memchr(str_text(text), '\n', text->len);
	size_t kept = 0, len = text->len;
	bool changed = false;

	for (size_t i = 0; i < len; i++) {
		char c = text->data[i];

		if (c == '\r' && (only_returns || text->data[i + 1] == '\n')) {
			changed = true;
			if (!only_returns)
				continue;
			c = '\n';
		}
		text->data[kept++] = c;
	}
	str_truncate(text, kept);
	return changed;
}

char *text_single_spaces(const char *text)
{
	static struct pattern spaces = { .source = "\\s+" };
	auto_free char *single = pattern_replace(&spaces, text, " ");

	return trimmed(single);
}

char *text_plain_spaces(const char *text)
{
	struct str out = { 0 };

	while (*text) {
		const char *after_space = after_prefix(text, "\u00a0");

		if (!after_space)
			after_space = after_prefix(text, "\u3000");
		if (after_space) {
			str_add_char(&out, ' ');
			text = after_space;
		} else {
			str_add_char(&out, *text++);
		}
	}
	return str_take(&out);
}

int text_read_file(struct str *out, const char *path, int64_t limit, struct error *err)
{
	if (file_read(out, path, limit, err) < 0)
		return -1;
	text_decode(out);
	text_unix_newlines(out);
	return 0;
}

bool text_read_plain_file(struct str *out, const char *path, int64_t limit)
{
	auto_error struct error ignored = { 0 };

	if (file_read_plain(out, path, limit, &ignored) < 0)
		return false;
	text_decode(out);
	text_unix_newlines(out);
	return true;
}

enum filter_state {
	IN_TEXT,
	IN_CHARACTER,
	IN_ESCAPE,
	IN_CONTROL_SEQUENCE,
	IN_CONTROL_STRING, /* a window title, a link, the clipboard */
};

static bool is_plain(unsigned char c)
{
	return (c >= ' ' && c < 0x7f) || c == '\n' || c == '\t' || c == '\r';
}

static void hold(struct text_filter *filter, char c, enum filter_state state)
{
	if (filter->held_len + 1U < sizeof(filter->held))
		filter->held[filter->held_len++] = c;
	filter->held[filter->held_len] = '\0';
	filter->state = state;
}

static void release(struct text_filter *filter)
{
	filter->held_len = 0;
	filter->state = IN_TEXT;
}

/* Each of these returns whether it used the byte; if not, the byte is read again as text. */
static bool continue_character(struct text_filter *filter, struct str *out, char c)
{
	hold(filter, c, IN_CHARACTER);

	size_t need = utf8_length(filter->held, filter->held_len);
	bool is_control = filter->held[0] == '\xc2' && (unsigned char)c < 0xa0;

	if (need > filter->held_len)
		return true;
	if (!need)
		str_add_text(out, REPLACEMENT);
	else if (!is_control)
		str_add(out, filter->held, need);
	release(filter);
	return need != 0;
}

static bool continue_sequence(struct text_filter *filter, struct str *out, char c)
{
	if (c >= ' ' && c < '@') {
		hold(filter, c, IN_CONTROL_SEQUENCE);
		return true;
	}
	if (c == 'm' && filter->keep_colours &&
	    strspn(filter->held + 1, "0123456789;") + 1 == filter->held_len)
		str_add_format(out, "\033%sm", filter->held);
	release(filter);
	return c >= '@' && c <= '~';
}

static bool continue_escape(struct text_filter *filter, char c)
{
	if (c == '[')
		hold(filter, c, IN_CONTROL_SEQUENCE);
	else if (c && strchr("]PX^_", c))
		filter->state = IN_CONTROL_STRING;
	else if (c < ' ' || c >= '0')
		release(filter);
	return c >= ' ' && c <= '~';
}

static bool filter_byte(struct text_filter *filter, struct str *out, char c)
{
	switch (filter->state) {
	case IN_CHARACTER:
		return continue_character(filter, out, c);
	case IN_ESCAPE:
		return continue_escape(filter, c);
	case IN_CONTROL_SEQUENCE:
		return continue_sequence(filter, out, c);
	case IN_CONTROL_STRING:
		/* One that never ends must not swallow more than its line. */
		if (c == '\a' || c == ESCAPE || c == '\n')
			release(filter);
		return filter->state != IN_TEXT;
	default:
		if (c == ESCAPE)
			filter->state = IN_ESCAPE;
		else if (!utf8_length(&c, 1))
			str_add_text(out, REPLACEMENT);
		else if (c & 0x80)
			hold(filter, c, IN_CHARACTER);
		return true;
	}
}

void text_filter_feed(struct text_filter *filter, struct str *out, const char *bytes, size_t len)
{
	for (size_t offset = 0; offset < len;) {
		size_t end = offset;

		while (filter->state == IN_TEXT && end < len && is_plain((unsigned char)bytes[end]))
			end++;
		if (end > offset) {
			str_add(out, bytes + offset, end - offset);
			offset = end;
		} else if (filter_byte(filter, out, bytes[offset])) {
			offset++;
		}
	}
}

void text_filter_finish(struct text_filter *filter, struct str *out)
{
	if (filter->state == IN_CHARACTER)
		str_add_text(out, REPLACEMENT);
	release(filter);
}

void add_without_escapes(struct str *out, const char *text, size_t len)
{
	struct text_filter filter = { 0 };

	text_filter_feed(&filter, out, text, len);
	text_filter_finish(&filter, out);
}

char *text_one_line(const char *text, size_t limit)
{
	struct text_filter filter = { 0 };
	struct str line = { 0 };

	text_filter_feed(&filter, &line, text, strlen(text));
	text_filter_finish(&filter, &line);
	for (size_t i = 0; i < line.len; i++)
		if ((unsigned char)line.data[i] < ' ')
			line.data[i] = ' ';
	if (line.len > limit) {
		str_truncate(&line, utf8_cut(line.data, line.len, limit));
		str_add_text(&line, "...");
	}
	return str_take(&line);
}

char *text_shell_word(const char *word)
{
	static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				   "0123456789_-+=.,:/@%";
	struct str quoted = { 0 };

	if (*word && !word[strspn(word, safe)])
		return xstrdup(word);
	str_add_char(&quoted, '\'');
	for (; *word; word++)
		if (*word == '\'')
			str_add_text(&quoted, "'\\''");
		else
			str_add_char(&quoted, *word);
	str_add_char(&quoted, '\'');
	return str_take(&quoted);
}

char *text_url_escaped(const char *text)
{
	char *escaped = must(curl_easy_escape(NULL, text, 0));
	char *copy = xstrdup(escaped);

	curl_free(escaped);
	return copy;
}

size_t text_width(const char *line)
{
	return (size_t)u8_strwidth((const uint8_t *)line, "UTF-8");
}
