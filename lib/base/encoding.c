#include "base/encoding.h"

#include <uniconv.h>

#include "base/pattern.h"

/* A character that is neither ASCII nor a no-break space. */
#define HIGH "[^\\x00-\\x7f\\x{a0}]"

/* Whether most characters are in GB2312's rows of punctuation and of common Chinese. */
static bool reads_as_chinese(const uint8_t *bytes, size_t len)
{
	size_t all = 0, common = 0;

	for (size_t i = 0; i < len; i++) {
		if (bytes[i] < 0x80)
			continue;

		uint8_t row = bytes[i++];
		bool is_common_row = (row >= 0xa1 && row <= 0xa3) || (row >= 0xb0 && row <= 0xd7);

		all++;
		common += is_common_row && i < len && bytes[i] >= 0xa1;
	}
	return 2 * common > all;
}

/* Western text has an accent or a sign here and there. Other encodings make rows of them. */
static bool reads_as_western(const char *bytes, size_t len)
{
	/* clang-format off */
	static struct pattern odd = {
		.source = "[^\\x00-\\x7fÀ-ÿœŒšŠžŽ\\x{a0}¡¿£€§©®°±²³µ·«»ºª–—‘’“”„…]" /* a rare sign */
			  "|\\p{Ll}(?=\\p{Lu})[À-Þ]" /* a capital within a word */
			  "|" HIGH "{4}"
			  "|(?:(?<![A-Za-z])" HIGH "|[°-×])" HIGH "(?![A-Za-z])" /* a pair that is no part of a word */
	};
	/* clang-format on */
	size_t text_len = 0;
	auto_free uint8_t *text =
		u8_conv_from_encoding("CP1252", iconveh_error, bytes, len, NULL, NULL, &text_len);
	struct span ignored;

	return text && pattern_search(&ignored, &odd, (char *)text, text_len, 0) == SEARCH_NONE;
}

enum legacy_encoding legacy_encoding_of(const char *bytes, size_t len)
{
	bool chinese = reads_as_chinese((const uint8_t *)bytes, len);

	if (chinese == reads_as_western(bytes, len))
		return LEGACY_UNKNOWN;
	return chinese ? LEGACY_CHINESE : LEGACY_WESTERN;
}
