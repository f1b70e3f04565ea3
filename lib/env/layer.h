/*
 * A layer is a virtual environment on top of an image, kept in one of the engine's
 * stores. Its manifest, in the cache, is written last: a store without one is unfinished.
 *
 * Whoever uses a layer holds its lock shared, and whoever builds or removes it, alone.
 */
#pragma once

#include "base/json.h"
#include "engine/engine.h"

struct layer {
	char *store;	  /* its name; NULL if there is no layer */
	json_t *manifest; /* {id, bytes, installed: {name: version}, notes: [...]} */
	int lock;
	bool is_new; /* this call built it */
};

/* Fill layer->store, and make `manifest` say what is in it. */
typedef int layer_builder(json_t *manifest, const struct layer *layer, void *context,
			  struct error *err);

struct layer_request {
	const char *identity; /* all that the layer depends on, but for the engine */
	bool rebuild;
	layer_builder *build; /* NULL only looks, and leaves the layer empty if it is not there */
	void *context;
};

/* Find the layer or build it, waiting for any other process that is doing so. */
int layer_obtain(struct layer *out, struct engine *, const struct layer_request *,
		 struct progress *, struct error *err);
/* Whether it has installed a package whose name starts so. `layer` may be NULL or empty. */
bool layer_has_package(const struct layer *layer, const char *prefix);
void layer_clear(struct layer *layer);

/* This user's layers on the engine, finished or not, with their sizes where known. */
int layer_list(struct items *out, struct engine *engine, struct error *err);
/* Fails with ERROR_PASSING if it is in use. */
int layer_remove(struct engine *engine, const char *store, struct error *err);
