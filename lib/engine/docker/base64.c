#include "engine/docker/base64.h"

#include <openssl/evp.h>

#include "base/base.h"

static void replace_each(char *text, char old, char replacement)
{
	for (char *found = text; (found = strchr(found, old));)
		*found = replacement;
}

char *base64_encode(const char *text)
{
	char *encoded = xcalloc(strlen(text) / 3 * 4 + 8, 1);

	EVP_EncodeBlock((unsigned char *)encoded, (const unsigned char *)text, (int)strlen(text));
	replace_each(encoded, '+', '-');
	replace_each(encoded, '/', '_');
	return encoded;
}

char *base64_decode(const char *encoded)
{
	auto_free char *standard = xstrdup(encoded);
	char *text = xcalloc(strlen(encoded) + 1, 1);

	replace_each(standard, '-', '+');
	replace_each(standard, '_', '/');
	if (EVP_DecodeBlock((unsigned char *)text, (const unsigned char *)standard,
			    (int)strlen(standard)) < 0)
		*text = '\0';
	return text;
}
