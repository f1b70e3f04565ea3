/* SHA-256, for naming things by their content. */
#pragma once

#include "base/base.h"

struct hash {
	char hex[65];
};

/* The hash of any bytes. */
struct hash hash_bytes(const void *bytes, size_t len);
/* The hash of a string, without its NUL. */
struct hash hash_text(const char *text);
