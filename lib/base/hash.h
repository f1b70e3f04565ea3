/* SHA-256, for naming things by their content. */
#pragma once

#include "base/base.h"

struct hash {
	char hex[65];
};

struct hash hash_bytes(const void *bytes, size_t len);
struct hash hash_text(const char *text);
