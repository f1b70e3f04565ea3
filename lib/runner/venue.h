/* One environment that a command has worked out for itself, and a case's cell in it. */
#pragma once

#include "env/project.h"
#include "runner/sweep.h"

struct venue {
	const struct catalog_entry *entry; /* NULL to choose a Python */
	char *label;			   /* NULL for the entry's name, or the Python's */
	char *python;			   /* the one to choose if it will do; may be NULL */
	char *image_id, *digest;	   /* of an earlier run; each may be NULL */
	struct recipe recipe;
};

void venue_clear(struct venue *venue);
#define auto_venue CLEANUP(venue_clear)

/* The catalog's image of exactly that release, or NULL. */
const struct catalog_entry *release_image(const struct catalog *, const struct project *,
					  const char *version, bool gpu);
/*
 * Add a release's wheel, and the bounds that the catalog has for its time on whatever the recipe
 * does not name yet. Returns whether the catalog knows that time.
 */
bool venue_add_release(struct venue *, const struct catalog *, const char *package,
		       const char *version);
/* The same for the newest that a Python at hand can run, if it is later than `above`, which may be
 * NULL. */
void venue_add_newest(struct venue *, const struct catalog *, const char *package,
		      const char *above, const char *newest);
/* Ask for `requirement` in place of whatever the recipe says of that project. It is data. */
void venue_require(struct venue *venue, const char *requirement);
/* The same for one version. */
void venue_pin(struct venue *venue, const char *package, const char *version);
/* Add, by their versions alone, exactly the packages that a cell had added to its image. */
void venue_add_installed(struct venue *venue, const json_t *cell);

/* It borrows from the venue. */
struct environment_request venue_request(const struct venue *, const struct catalog *);
/* `like` has the case and the settings. It goes through the seeds until one shows the bug, if asked
 * to. */
json_t *venue_run(const struct venue *, const struct catalog *, const struct trial_plan *like,
		  struct seeds, bool until_reproduced);
/* Remove its layer, if nothing else is using it. */
void venue_drop(const struct venue *, const struct catalog *, const struct trial_plan *like);

/* The releases of a project, oldest first, as {version, day}; `day` is "" if the index does not
 * say. */
int venue_list_releases(json_t **out, const struct catalog *, const struct catalog_entry *,
			const char *package, bool allow_source, const struct trial_plan *like,
			struct error *err);
