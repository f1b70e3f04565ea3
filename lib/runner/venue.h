/* OLD: all of this gives way to runner.h. */
#pragma once

#include "env/project.h"
#include "runner/sweep.h"

/* Add, by their versions alone, exactly the packages that a cell had added to its image. */
void venue_add_installed(struct env_spec *venue, const json_t *cell);

/* It borrows from the venue. */
struct env_spec venue_request(const struct env_spec *, const struct catalog *);
/* `like` has the case and the settings. It goes through the seeds until one shows the bug, if asked
 * to. */
json_t *venue_run(const struct env_spec *, const struct catalog *, const struct trial_plan *like,
		  struct seeds, bool until_reproduced);
/* Remove its layer, if nothing else is using it. */
void venue_drop(const struct env_spec *, const struct catalog *, const struct trial_plan *like);

/* The releases of a project, oldest first, as {version, day}; `day` is "" if the index does not
 * say. */
int venue_list_releases(json_t **out, const struct catalog *, const struct catalog_entry *,
			const char *package, bool allow_source, const struct trial_plan *like,
			struct error *err);
