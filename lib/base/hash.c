#include "base/hash.h"

#include <openssl/sha.h>

struct hash hash_bytes(const void *bytes, size_t len)
{
	unsigned char digest[SHA256_DIGEST_LENGTH];
	struct hash hash;

	must(SHA256(bytes, len, digest));
	for (size_t i = 0; i < sizeof(digest); i++)
		snprintf(hash.hex + 2 * i, 3, "%02x", digest[i]);
	return hash;
}

struct hash hash_text(const char *text)
{
	return hash_bytes(text, strlen(text));
}
