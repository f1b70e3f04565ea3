/* Base64, as engines use it in headers and in config.json. */
#pragma once

/* Encode in the URL-safe alphabet, with padding. The caller owns the result. */
char *base64_encode(const char *text);
/* Decode either alphabet: Podman uses the URL-safe one. What is not base64 gives "". */
char *base64_decode(const char *encoded);
