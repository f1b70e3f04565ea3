/* A stranger's archive, into a folder. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

#define BUNDLE_MOST_BYTES (512 * MIB)
#define BUNDLE_MOST_ENTRIES 10000
#define BUNDLE_DEEPEST 64
/* Past that size, what was packed this many times smaller is a bomb. */
#define BUNDLE_FREE_BYTES (64 * MIB)
#define BUNDLE_MOST_RATIO 200

/* What an archive held. */
struct unpacked {
	int64_t bytes;
	struct hash digest; /* of each entry's name, mode and content */
};

/* Unpack only plain files and folders, within the limits above, and none outside `folder`. */
int bundle_unpack(struct unpacked *out, const char *path, const char *folder, int cancel,
		  struct error *err);
