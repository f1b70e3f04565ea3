/* OLD: environments.h. */
#pragma once

#include "survey/environments.h"

struct site {
	char *name;
	const struct catalog_entry *entry; /* NULL to choose a Python */
	const char *image;		   /* its name as the user gave it */
	struct strv pins;
	int64_t download; /* bytes of the pinned wheels; 0 if it is not known */
};

struct sites {
	struct site *items;
	size_t count;
	size_t axes; /* how many of the images and the projects have more than one value */
	struct strv notes;
};

#define site_choice env_choice

/* `plan` gives the engine, the guest, the progress and the cancel descriptor. */
int sites_choose(struct sites *out, const struct site_choice *, struct catalog *,
		 const struct recipe *, const struct trial_plan *plan, struct error *err);
/* By its name, an alias of its image, or a bare version. Fails with ERROR_USAGE. */
int sites_find(size_t *out, const struct sites *, const char *name, struct error *err);
void sites_clear(struct sites *sites);
