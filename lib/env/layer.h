/*
 * A layer is a virtual environment on top of an image, kept in one of the engine's
 * stores. Its manifest, in the cache, is written last: a store without one is unfinished.
 * A shared layer's store has only links to its tree in the package store.
 *
 * shared_build.h says how processes share a layer.
 */
#pragma once

#include "base/map.h"
#include "engine/engine.h"

/* What a layer's manifest says is in it. */
struct layer_contents {
	char *id;	      /* differs each time that it is built; NULL until it is finished */
	struct map installed; /* the version of each package, by normalised name */
	struct map spares;    /* for each spare's project, why it could not be installed, or "" */
	struct strv notes;
	int64_t bytes; /* without those of the package store */
	bool is_shared;
	bool is_cpu_only; /* it has builds that a run with a GPU would not have got */
	bool is_damaged;
};

/* Free the contents, and leave them empty. */
void layer_contents_clear(struct layer_contents *contents);
#define auto_layer_contents CLEANUP(layer_contents_clear)

struct layer {
	char *store; /* its name; NULL if there is no layer */
	struct layer_contents contents;
	int lock, packages_lock;
	bool is_new; /* this call built it */
};

/*
 * Fill layer->store, and say in `out` what is there; `out` already has its id and `is_shared`.
 * `damaged` is NULL, or what the layer had and is to have again.
 */
typedef int layer_builder(struct layer_contents *out, const struct layer *layer,
			  const struct layer_contents *damaged, void *context, struct error *err);

struct layer_request {
	const char *identity; /* all that the layer depends on, but for the engine */
	bool rebuild;
	bool may_share;	      /* build it in the package store */
	layer_builder *build; /* NULL only looks, and leaves the layer empty if it is not there */
	void *context;
};

/* Find the layer or build it, waiting for any other process that is doing so. */
int layer_obtain(struct layer *out, struct engine *, const struct layer_request *,
		 struct progress *, struct error *err);
/* Have the next layer_obtain() build it again, with the same versions. */
void layer_mark_damaged(const struct layer *layer);
/* Whether the layer is there to use. `layer` may be NULL or empty. */
bool layer_is_finished(const struct layer *layer);
/* Whether it has installed a package whose name starts so. `layer` may be NULL or empty. */
bool layer_has_package(const struct layer *layer, const char *prefix);
/* Release the layer, which stays on the engine, and leave the struct empty. */
void layer_clear(struct layer *layer);

/* This user's layers on the engine, finished or not, with their sizes where known. */
int layer_list(struct items *out, struct engine *engine, struct error *err);
