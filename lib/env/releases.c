#include "env/releases.h"

const char *releases_newest(const struct releases *releases)
{
	return releases->items[releases->count - 1].version;
}

void releases_clear(struct releases *releases)
{
	for (size_t i = 0; i < releases->count; i++) {
		free(releases->items[i].pin);
		free(releases->items[i].version);
		free(releases->items[i].day);
	}
	free(releases->items);
	*releases = (struct releases){ 0 };
}

void release_lists_clear(struct release_lists *projects)
{
	for (size_t i = 0; i < projects->count; i++)
		releases_clear(&projects->items[i]);
	free(projects->items);
	*projects = (struct release_lists){ 0 };
}
