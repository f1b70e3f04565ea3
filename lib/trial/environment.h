/* From a name and some requirements to an image, and a layer on it, on an engine. */
#pragma once

#include "env/pin.h"
#include "env/spec.h"
#include "trial/choose.h"
#include "trial/system.h"

/* A spec that has been fetched and built. If that failed, it still holds what was learnt. */
struct environment {
	char *name;
	struct pin pin;	    /* empty on an engine with no images */
	struct image image; /* its id is that of a copy, if system packages were added */
	struct system_packages system;
	struct recipe recipe; /* the spec's; and the entry's wheels, if they replace its image */
	struct layer layer;
	struct strv notes;
	bool is_for_gpu; /* to be set before it is prepared */
};

/* Refuse a spec that asks for nothing, or for what is not allowed. */
int environment_check(const struct env_spec *spec, struct error *err);
/* Begin an environment: name it, and read the locks. Asks no engine. */
int environment_init(struct environment *out, const struct env_spec *spec, struct error *err);
/* Pull and install what the environment lacks. */
int environment_prepare(struct environment *, const struct context *, const struct env_spec *,
			struct error *err);
/* Only get the Python that an unlisted release would be installed on. */
int environment_choose_python(struct environment *, const struct context *, const struct env_spec *,
			      struct error *err);
/* The id of the environment's image before any system package was added; NULL if it has none. */
const char *environment_base_id(const struct environment *environment);
/* Free the environment, and release its layer. */
void environment_clear(struct environment *environment);
