#include "trial/repair.h"

#include "base/encoding.h"
#include "base/pattern.h"
#include "base/text.h"

/* Python's syntax. A string has its quote as a group, which must be the expression's first. */
#define COMMENT "#[^\\n]*+"
#define STRING "(\"\"\"|'''|\"|')(?:[^\\\\\"']++|\\\\[\\s\\S]|(?!\\1)[\"'])*+\\1"

static struct pattern declared_encoding = {
	.source = "^((?:.*\\n)?[ \\t]*#.*coding[:=][ \\t]*+)(?i)(?!utf-?8)[\\w.-]+"
};

bool is_python_source(const char *name, const char *text)
{
	static struct pattern python_name = { .source = "(?i)\\.py$" };
	static struct pattern shell_name = { .source = "(?i)\\.(?:ba)?sh$" };
	static struct pattern python_line = { .source = "^#!.*python" };

	if (pattern_matches(&python_name, name) || pattern_matches(&python_line, text))
		return true;
	return !starts_with(text, "#!") && !starts_with(text, "\177ELF") &&
	       !pattern_matches(&shell_name, name);
}

/* Returns whether the text changed. One with a NUL never does. */
static bool replace_in(struct str *text, struct pattern *pattern, const char *replacement)
{
	auto_free char *replaced = pattern_replace(pattern, str_text(text), replacement);

	if (strlen(str_text(text)) != text->len || streq(str_text(text), replaced))
		return false;
	str_truncate(text, 0);
	str_add_text(text, replaced);
	return true;
}

/* Code from a web page has no-break spaces, which Python allows only in strings and comments. */
static bool repair_spaces(struct str *text)
{
	static struct pattern in_code = { .source = "(?:" COMMENT "|" STRING
						    ")(*SKIP)(*FAIL)|[\\x{a0}\\x{3000}]" };

	return (strstr(str_text(text), "\u00a0") || strstr(str_text(text), "\u3000")) &&
	       replace_in(text, &in_code, " ");
}

/* Whether a wrong encoding would change more than the comments and the docstrings. */
static bool depends_on_encoding(const char *text)
{
	static struct pattern remarks = {
		.source = "(?|(?:\\A|(?<=:\\n)|(?<=:\\r\\n))\\s*+(?=\"\"\"|''')" STRING "|" STRING
			  "(*SKIP)(*FAIL))|(?<!\\$|\\$\\{)" COMMENT
	};
	static struct pattern non_ascii = { .source = "[^\\x00-\\x7f]" };
	auto_free char *code = pattern_replace(&remarks, text, "");

	return pattern_matches(&non_ascii, code);
}

/* UTF-16, which has NULs, and UTF-8 show what they are. */
static bool has_unknown_encoding(const struct str *text)
{
	return !utf8_is_valid(text->data, text->len) && !memchr(text->data, '\0', text->len) &&
	       legacy_encoding_of(text->data, text->len) == LEGACY_UNKNOWN;
}

/* A script that was copied through a web page is, whatever its first lines say. */
static bool is_chinese_in_utf8(const struct str *text)
{
	static struct pattern word = { .source = "\\p{Han}{2}" };

	return utf8_is_valid(text->data, text->len) && pattern_matches(&word, str_text(text));
}

bool repair_source(struct str *text, struct strv *repairs, const char *name)
{
	const char *saved = str_text(text);

	if (starts_with(saved, "\177ELF") || starts_with(saved, "PK\3\4") ||
	    ends_with(name, ".pyc"))
		return false;
	if (is_python_source(name, saved) && pattern_matches(&declared_encoding, saved)) {
		if (!is_chinese_in_utf8(text) || !replace_in(text, &declared_encoding, "${1}utf-8"))
			return false;
		strv_add(repairs,
			 _("changed the encoding that it declares to UTF-8, which it is in"));
	}

	bool is_guess = has_unknown_encoding(text);
	const char *encoding = text_decode(text);
	bool is_python = is_python_source(name, str_text(text));

	if (encoding && !(is_python && starts_with(encoding, "UTF-8")))
		strv_add_format(repairs, _("converted from %s to UTF-8"), _(encoding));
	/* A file that was saved again as UTF-16 may still name the encoding that it had before. */
	if (encoding && is_python)
		replace_in(text, &declared_encoding, "${1}utf-8");
	if (is_python && repair_spaces(text))
		strv_add(repairs, _("replaced no-break and full-width spaces in the code"));
	if (!is_python && text_unix_newlines(text))
		strv_add(repairs, _("converted line ends to LF"));
	return is_guess && depends_on_encoding(str_text(text));
}
