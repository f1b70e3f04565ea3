#include "triage/memory.h"

const struct releases *triage_memory_releases(const struct triage_memory *memory,
					      const char *package)
{
	for (size_t i = 0; i < memory->package_count; i++)
		if (streq(memory->packages[i].package, package))
			return &memory->packages[i].releases;
	return NULL;
}

void triage_memory_add_releases(struct triage_memory *memory, const char *package,
				struct releases *releases)
{
	*APPEND(memory->packages, memory->package_count) =
		(struct known_releases){ .package = xstrdup(package), .releases = *releases };
	*releases = (struct releases){ 0 };
}

void triage_memory_clear(struct triage_memory *memory)
{
	for (size_t i = 0; i < memory->package_count; i++) {
		free(memory->packages[i].package);
		releases_clear(&memory->packages[i].releases);
	}
	free(memory->packages);
	strv_clear(&memory->unpulled);
	*memory = (struct triage_memory){ 0 };
}
