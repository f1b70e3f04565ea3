/* From a catalog entry to an image on the engine, by way of the locks and the mirrors. */
#pragma once

#include "base/reference.h"
#include "engine/engine.h"
#include "env/catalog.h"

struct pin {
	const struct catalog *catalog;
	const struct catalog_entry *entry;

	struct reference ref; /* its digest is the pin; NULL while there is none */
	char *key;	      /* the reference as locks know it */
	char *lock;	      /* the lock that holds the pin; NULL if none does */
	char *pulled;	      /* the reference that pin_obtain() had to pull, or NULL */
};

/* Find the entry's pin: in its reference itself, then in the project's lock, then in the user's. */
int pin_load(struct pin *out, const struct catalog *, const struct catalog_entry *,
	     struct error *err);
/* Free the pin, and leave it empty. */
void pin_clear(struct pin *pin);
#define auto_pin CLEANUP(pin_clear)

/* Whether the reference names its digest, which no lock can change. */
bool pin_is_fixed(const struct pin *pin);

/* Look for the image on the engine; out->id stays NULL if it is not there. Changes nothing. */
int pin_find(struct image *out, const struct pin *, struct engine *, struct error *err);
/* Make the image available, pulling it if need be. The first pull pins it for the user. */
int pin_obtain(struct image *out, struct pin *, struct engine *, struct progress *,
	       struct error *err);
/* Ask the registry where the tag points now, whatever the pin says. */
int pin_resolve_tag(struct image *out, const struct pin *, struct engine *, struct progress *,
		    struct error *err);
/* Pin the reference to `digest`, in `pin` and in the lock at that path. */
int pin_store(struct pin *pin, const char *lock, const char *digest, struct error *err);
