/* An environment's system packages: added to a copy of its image, or sought on this machine. */
#pragma once

#include "env/recipe.h"
#include "env/system_image.h"
#include "trial/session.h"
#include "verdict/system_advice.h"

/* Zeroed, it has no packages. */
struct system_packages {
	struct strv chosen;	  /* by the operator, or by a bundle */
	struct strv names;	  /* those, and what frameworks.conf lists for the pip packages */
	struct map installed;	  /* the versions of those, and of all that came with them */
	struct system_image copy; /* of the image */
	char *base_id;		  /* the image's own id, if the copy took its place; else NULL */
};

/* Where an engine's sandboxes get their system packages. */
enum system_source system_source_of(const struct engine *engine);
/* Refuse a recipe whose system packages the engine cannot give. Starts nothing. */
int system_check(const struct recipe *recipe, const struct engine *engine, struct error *err);
/*
 * Provide the `chosen` packages, and those that the recipe's requirements always need; a run goes
 * on without the latter, with a note. If the image lacks any, `image` becomes a copy that has them.
 */
int system_prepare(struct system_packages *out, struct image *image, struct strv *notes,
		   const struct context *, const struct strv *chosen, const struct recipe *,
		   struct error *err);
/* Free what was learnt, and release the copy. */
void system_packages_clear(struct system_packages *system);
