/* Conveniences over Jansson. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/str.h"

#define auto_json CLEANUP(json_decrefp)

/* A JSON string in which what is not UTF-8 becomes U+FFFD; null for NULL. */
json_t *json_text(const char *text);
/* As json_text(), for bytes that may hold NUL. */
json_t *json_bytes(const char *bytes, size_t len);
/* A JSON array of json_text() for each string. */
json_t *json_texts(const struct strv *texts);

/* A member that is a string; NULL if there is none. `object` may be NULL, here and below. */
const char *json_get_string(const json_t *object, const char *key);
/* A member that is a string; "" if there is none. */
const char *json_get_text(const json_t *object, const char *key);
/* A member that is an integer; 0 if there is none. */
int64_t json_get_integer(const json_t *object, const char *key);

/* Append the strings of a member that is an array. */
void json_get_texts(struct strv *out, const json_t *object, const char *key);

/* Whether an array, which may be NULL, has that string. */
bool json_has_text(const json_t *array, const char *text);

/* Parse a file of at most `limit` bytes. Errors give the file and line. */
int json_read_file(json_t **out, const char *path, int64_t limit, struct error *err);
/* Write a file as file_replace() does, indented and with a final newline. `flags` are Jansson's. */
int json_write_file(const char *path, const json_t *value, size_t flags, mode_t mode,
		    struct error *err);
