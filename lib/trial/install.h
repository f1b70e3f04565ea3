/*
 * Running cmd/guest/python/installer.py, in a sandbox of its own that has the host's
 * network and pip settings and none of the user's files.
 */
#pragma once

#include "env/recipe.h"
#include "env/releases.h"
#include "trial/session.h"

/* Fill the layer's store with a virtual environment on `image`, and say in `out` what is there. */
int install_layer(struct layer_contents *out, const struct context *, const struct image *,
		  const struct layer *, const struct recipe *, struct error *err);

/* How an engine that forgets stores gets a layer installed again. It borrows everything. */
struct reinstallation {
	struct refill refill; /* first */
	const struct context *context;
	const struct image *image;
	const struct layer *layer;
	const struct recipe *recipe;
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
