/* An environment spec: what was asked for, before anything is fetched or built. */
#pragma once

#include "base/map.h"
#include "env/catalog.h"
#include "env/recipe.h"
#include "framework/framework.h"

/* It owns all but the catalog and the entry. Every string may be NULL. */
struct env_spec {
	const struct catalog *catalog;
	const struct catalog_entry
		*entry;	      /* the image; NULL to choose a Python that suits the recipe */
	char *alias;	      /* the image's name as the user gave it */
	char *label;	      /* what to call the whole, if not by its image */
	struct recipe recipe; /* the packages to add */
	char *wished_python;  /* chosen if it has the wheels and is to be had */

	/* To get back the environment of an earlier run. */
	char *image_id, *digest, *required_python;
	struct map installed;
};

/* The image's name as the user gave it, or else the catalog's; NULL if a Python is to be chosen. */
const char *env_spec_image_name(const struct env_spec *spec);
/* Whether the image's name is that of an unlisted release, and so means wheels on a Python. */
bool env_spec_is_unlisted(const struct env_spec *spec);
/*
 * The entry of the image that a run of `spec` was in, from the name and the version of Python that
 * it recorded; NULL if the catalog has none. Either string may be NULL.
 */
const struct catalog_entry *env_spec_image_of_run(const struct env_spec *spec, const char *name,
						  const char *python);
/* Make `out` an independent copy. What `out` held is not freed. */
void env_spec_copy(struct env_spec *out, const struct env_spec *spec);
/* Free the spec, and leave it empty. */
void env_spec_clear(struct env_spec *spec);
#define auto_env_spec CLEANUP(env_spec_clear)

/*
 * Ask for `requirement` in place of whatever the recipe says of that project. The requirement may
 * be a stranger's, so one with a URL, a path or an option is ignored.
 */
void env_spec_require(struct env_spec *spec, const char *requirement);
/* Ask in the same way for one version of a package. */
void env_spec_pin(struct env_spec *spec, const char *package, const char *version);
/* Ask for exactly these packages and versions, and for nothing that they say they need. */
void env_spec_pin_exactly(struct env_spec *spec, const struct map *versions);
/*
 * Add a release's wheel, and what else the catalog's images of its time have and the recipe
 * does not name yet. Returns whether the catalog knows that time.
 */
bool env_spec_add_release(struct env_spec *spec, const struct catalog *catalog, const char *package,
			  const char *version);
/* Add the newest release up to `newest` that a Python at hand can run, and later than `above`
 * unless that is NULL. */
void env_spec_add_newest(struct env_spec *spec, const struct catalog *catalog, const char *package,
			 const char *above, const char *newest);

/* The catalog's image of exactly that release, or NULL. For the CPU it is never a -devel image. */
const struct catalog_entry *release_image(const struct catalog *catalog,
					  const struct project *project, const char *version,
					  bool gpu);
