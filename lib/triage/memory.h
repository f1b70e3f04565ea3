/* What the runs of one issue learn for the next issue. */
#pragma once

#include "runner/releases.h"

/* A zeroed one is empty. */
struct triage_memory {
	struct strv unpulled; /* the names of images that could not be pulled */
	struct known_releases {
		char *package;
		struct releases releases;
	} * packages;
	size_t package_count;
};

/* The releases that were remembered for a package, or NULL. Good until more are remembered. */
const struct releases *triage_memory_releases(const struct triage_memory *memory,
					      const char *package);
/* Remember a package's releases. This takes them, and leaves `releases` empty. */
void triage_memory_add_releases(struct triage_memory *memory, const char *package,
				struct releases *releases);
/* Free all that was remembered. */
void triage_memory_clear(struct triage_memory *memory);
