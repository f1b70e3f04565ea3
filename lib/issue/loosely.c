#include "issue/loosely.h"

#include <ctype.h>

#define ANY_SPACE "\\s*"

void regex_add_loosely(struct str *regex, const char *text)
{
	auto_free char *bare = trimmed(text);

	for (const char *c = bare; *c; c++) {
		bool in_word = isalnum((unsigned char)*c) || *c == '_' || (*c & 0x80);
		bool is_space = isspace((unsigned char)*c), is_mark = strchr("[](),", *c);

		if ((is_space || is_mark) && !ends_with(str_text(regex), ANY_SPACE))
			str_add_text(regex, ANY_SPACE);
		if (in_word)
			str_add_char(regex, *c);
		else if (!is_space)
			str_add_format(regex, "\\%c", *c);
		if (is_mark && c[1])
			str_add_text(regex, ANY_SPACE);
	}
}
