/* Text from outside: decoding it, and making it safe to store and to show. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* Whether the bytes are whole UTF-8 characters. */
bool utf8_is_valid(const char *bytes, size_t len);
/* Append bytes, with U+FFFD for each one that is not part of a UTF-8 character. */
void utf8_add_repaired(struct str *out, const char *bytes, size_t len);
/* The greatest length up to `limit` that does not split a character of `bytes`. */
size_t utf8_cut(const char *bytes, size_t len, size_t limit);

/*
 * Convert a file as people save it to UTF-8 with no byte-order mark. Returns the
 * encoding that it had ("UTF-16LE", "GB18030", ...), or NULL if nothing changed. That name
 * is in English; translate it to show it.
 */
const char *text_decode(struct str *text);
/* Turn CRLF into LF, and CR too in a text that has no LF. Returns whether anything changed. */
bool text_unix_newlines(struct str *text);
/* A copy with plain spaces for the no-break and ideographic ones that web pages leave. */
char *text_plain_spaces(const char *text);
/* A copy with one space for each run of white space, and none at its ends. */
char *text_single_spaces(const char *text);
/* Read a file through text_decode and text_unix_newlines. */
int text_read_file(struct str *out, const char *path, int64_t limit, struct error *err);
/* As text_read_file(), for what file_read_plain() accepts. Returns whether the file was read. */
bool text_read_plain_file(struct str *out, const char *path, int64_t limit);

/*
 * Removes escape sequences and control characters from a stream, in whatever
 * pieces it arrives, so that it cannot drive a terminal. What comes out is valid
 * UTF-8; tabs, line feeds and carriage returns stay.
 */
struct text_filter {
	bool keep_colours;
	unsigned char state, held_len;
	char held[32]; /* the start of a character or of an escape sequence */
};

/* Append what passes the filter of the stream's next piece. */
void text_filter_feed(struct text_filter *, struct str *out, const char *bytes, size_t len);
/* End the stream. A character that was cut short becomes U+FFFD. */
void text_filter_finish(struct text_filter *, struct str *out);

/* Append a whole text through such a filter, with no colours. */
void add_without_escapes(struct str *out, const char *text, size_t len);

/* Untrusted text as one printable line, cut with "..." after `limit` bytes. */
char *text_one_line(const char *text, size_t limit);
/* The columns that such a line takes on a terminal. */
size_t text_width(const char *line);
/* A word as it would be typed into a shell. */
char *text_shell_word(const char *word);
/* A text as one part of a URL: %XX for each byte but ASCII letters, digits and "-._~". */
char *text_url_escaped(const char *text);
