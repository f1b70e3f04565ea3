/* The releases that a package index has of some projects. */
#pragma once

#include "base/base.h"

struct release {
	char *pin; /* the requirement that asks for it, such as "numpy==2.0.0" */
	char *version;
	char *day;     /* YYYY-MM-DD; "" unless days were asked for and the index has them */
	int64_t bytes; /* of its largest file; 0 if the index does not say */
};

/* One project's releases, oldest first. */
struct releases {
	struct release *items;
	size_t count;
};

/* The releases of several projects, in the order in which they were asked for. */
struct release_lists {
	struct releases *items;
	size_t count;
};

/* What to list besides the ordinary releases and their sizes. */
struct release_extras {
	bool previews, yanked, days;
};

/* The version of the last release of a list that has some. */
const char *releases_newest(const struct releases *releases);
/* Free the releases, and leave the list empty. */
void releases_clear(struct releases *releases);
#define auto_releases CLEANUP(releases_clear)
/* Free every project's releases, and leave the list empty. */
void release_lists_clear(struct release_lists *projects);
#define auto_release_lists CLEANUP(release_lists_clear)
