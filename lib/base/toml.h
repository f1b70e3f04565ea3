/* TOML, read by the toml11 library. Debian packages no parser with a C interface. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include <jansson.h>

/*
 * The document as JSON, with dates and times as strings. On bad input this returns NULL, and
 * *problem is the library's message, which the caller frees.
 */
json_t *toml_to_json(char **problem, const char *text);

#ifdef __cplusplus
}
#endif
