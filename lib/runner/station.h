/* OLD: runner.h. A site with the packages that one script asks for: fetched once, used by many
 * trials, then dropped. */
#pragma once

#include "runner/slots.h"
#include "survey/sites.h"

/* It must stay where it is. */
struct station {
	struct env_spec request;
	struct error unavailable;    /* has a message if the fetch failed */
	char *new_store, *new_image; /* what the fetch brought; each may be NULL */
};

int station_init(struct station *out, const struct site *, const struct catalog *,
		 const struct recipe *, const struct bug_case *, struct error *err);
bool station_equals(const struct station *a, const struct station *b);
/* `like`, aimed at this station. */
struct trial_plan station_plan(const struct station *, const struct trial_plan *like);
/* Pull and install. */
void station_fetch(struct station *, const struct trial_plan *like);
/* Remove the packages that the fetch brought, and its image too unless `keep_image`. Trouble is a
 * notice. */
void station_drop(struct station *, const struct trial_plan *like, bool keep_image);
/* How many sandboxes the plan's engine has room for. `asked` is 0 for the default. */
struct slots station_slots(const struct trial_plan *plan, int64_t asked);
void station_clear(struct station *station);
