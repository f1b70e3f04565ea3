/* What the installer is run for: making and removing layers, and asking the index. */
#pragma once

#include "env/recipe.h"
#include "env/releases.h"
#include "trial/session.h"

/* What to install, and where. It borrows everything. */
struct installation {
	const struct context *context;
	const struct image *image;
	const struct recipe *recipe;
	bool prefers_cpu; /* take the builds that have no GPU libraries, where there are such */
};

/* Fill the layer's store with a virtual environment, and say in `out` what is there. */
int install_layer(struct layer_contents *out, const struct installation *, const struct layer *,
		  struct error *err);
/* The same, with the very versions that `earlier` has. */
int install_same_layer(struct layer_contents *out, const struct installation *,
		       const struct layer *, const struct layer_contents *earlier,
		       struct error *err);
/* Remove the tree of the layer in that store, and the packages that no other layer has. */
int install_remove_tree(const struct context *, const struct image *, const char *store,
			struct error *err);

/* How an engine that forgets stores gets a layer installed again. It borrows everything. */
struct reinstallation {
	struct refill refill; /* first */
	struct installation installation;
	const struct layer *layer;
};

/* A reinstallation of the very versions that `layer` has. */
struct reinstallation install_refill(const struct context *, const struct image *,
				     const struct layer *, const struct recipe *);

/* Ask the index which `versions` of Python have wheels for the recipe. Appends them, best first. */
int install_rank_pythons(struct strv *out, const struct context *, const struct image *,
			 const struct recipe *, const struct strv *versions, struct error *err);

/*
 * Ask the index for the releases that match the recipe's requirements, from a sandbox on `image`.
 * `notes` gets what was left out.
 */
int install_find_releases(struct release_lists *out, struct strv *notes, const struct context *,
			  const struct image *, const struct recipe *, struct release_extras,
			  struct error *err);
