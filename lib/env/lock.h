/*
 * A lock file pins tags to digests. It is JSON, sorted so that it diffs well:
 * {"format": 1, "images": {"docker.io/library/python:3.11-slim": {"digest": ..., "pinned": ...}}}
 */
#pragma once

#include "base/error.h"

#define LOCK_FILE "images.lock"

/* The path of the user's own lock. */
char *lock_user_path(void);

/* Set *digest to a copy of the reference's pin, or to NULL. A missing file has no pins. */
int lock_get(char **digest, const char *path, const char *reference, struct error *err);
/* Set a pin, or remove it if `digest` is NULL. Safe against other processes doing so. */
int lock_set(const char *path, const char *reference, const char *digest, struct error *err);
