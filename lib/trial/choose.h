/* Choosing a Python that has wheels for a recipe. The index's answer is cached. */
#pragma once

#include "env/pin.h"
#include "env/spec.h"
#include "trial/session.h"

/*
 * Append the versions of Python to try for `recipe`, best first. If the index has no wheel of the
 * entry's release, this changes `recipe` to the entry's second choice.
 */
int choose_pythons(struct strv *out, struct recipe *recipe, const struct context *,
		   const struct env_spec *, struct error *err);
/*
 * Get the image of a version of Python. Without `may_pull`, out->id stays NULL if it is not at
 * hand. `pin` is used only on an engine with images.
 */
int obtain_python(struct image *out, struct pin *pin, const struct context *,
		  const struct catalog *, const char *version, bool may_pull, struct error *err);
/* Get an image in which to ask the index: the entry's, or for NULL any Python at hand. */
int obtain_any_python(struct image *out, const struct context *, const struct catalog *,
		      const struct catalog_entry *, struct error *err);
