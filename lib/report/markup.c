#include "report/markup.h"

#include "base/text.h"

void markup_add_bytes(struct str *out, const char *bytes, size_t len)
{
	auto_str struct str plain = { 0 };
	struct text_filter filter = { 0 };

	text_filter_feed(&filter, &plain, bytes, len);
	text_filter_finish(&filter, &plain);
	for (const char *c = str_text(&plain); *c; c++) {
		/* XML has no U+FFFE or U+FFFF. */
		if (c[0] == '\xef' && c[1] == '\xbf' && (c[2] == '\xbe' || c[2] == '\xbf'))
			c += 2;
		else if (strchr("<>&\"'", *c))
			str_add_format(out, "&#%d;", *c);
		else
			str_add_char(out, *c);
	}
}

void markup_add(struct str *out, const char *text)
{
	markup_add_bytes(out, text, strlen(text));
}

void markup_add_element(struct str *out, const char *name, const char *text)
{
	str_add_format(out, "<%s>", name);
	markup_add(out, text);
	str_add_format(out, "</%s>", name);
}
