/* The folders and files that are mounted into a sandbox. */
#pragma once

#include "engine/engine.h"

struct mounts {
	struct sandbox_mount *items;
	size_t count;
};

/* Append a mount. With a NULL `source` it is writable scratch space. */
void mounts_add(struct mounts *mounts, const char *source, const char *target);
/* Append the writable folders that every sandbox has. */
void mounts_add_scratch(struct mounts *mounts);
/*
 * Append what the operator grants with --mount: "PATH", or "PATH:/TARGET". An absolute PATH may be
 * on a remote engine's machine.
 */
int mounts_add_from_option(struct mounts *mounts, const char *text, struct error *err);
/* Free the mounts, and leave the list empty. */
void mounts_clear(struct mounts *mounts);
#define auto_mounts CLEANUP(mounts_clear)
