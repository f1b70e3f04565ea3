/* Which older encoding a text is in. Its bytes are usually valid in several, so this is a guess. */
#pragma once

#include "base/base.h"

enum legacy_encoding {
	LEGACY_UNKNOWN, /* it reads well in neither of these, or in both */
	LEGACY_CHINESE, /* GBK */
	LEGACY_WESTERN, /* Windows-1252 */
};

/* The encoding in which bytes that are not UTF-8 read as ordinary text. */
enum legacy_encoding legacy_encoding_of(const char *bytes, size_t len);
