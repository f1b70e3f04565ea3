/* From a name and some requirements to an image, and a layer on it, on an engine. */
#pragma once

#include "env/pin.h"
#include "env/spec.h"
#include "trial/session.h"

/* One that could not be prepared still holds what was learnt. */
struct environment {
	char *name;
	struct pin pin; /* empty on an engine with no images */
	struct image image;
	struct recipe
		recipe; /* the request's; and the entry's wheels, if they stand in for its image */
	struct layer layer;
	struct strv notes;
};

/* Refuse one that asks for nothing, or for what is not allowed. */
int environment_check(const struct env_spec *request, struct error *err);
/* Name it, and read the locks. Asks no engine. */
int environment_init(struct environment *out, const struct env_spec *request, struct error *err);
/* Pull and install what is missing. */
int environment_prepare(struct environment *, const struct context *, const struct env_spec *,
			struct error *err);
void environment_clear(struct environment *environment);

/* choose.c: the versions of Python to try, best first. May change `recipe` to the entry's second
 * choice. */
int choose_pythons(struct strv *out, struct recipe *recipe, const struct context *,
		   const struct env_spec *, struct error *err);
/* The image for one of those. `pin` is used only on an engine with images. */
int obtain_python(struct image *out, struct pin *pin, const struct context *,
		  const struct catalog *, const char *version, bool may_pull, struct error *err);
/* An image in which to ask the index: the entry's, if there is one, or else any Python at hand. */
int obtain_any_python(struct image *out, const struct context *, const struct catalog *,
		      const struct catalog_entry *, struct error *err);
