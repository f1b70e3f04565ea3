/* Removing layers, and the packages that only they had. */
#pragma once

#include "trial/session.h"

/*
 * Remove the layer in that store. Fails with ERROR_PASSING if it is in use. The last layer takes
 * the package store with it. Any other needs a sandbox, to remove its part of that store.
 */
int removal_remove_layer(const struct context *context, const char *store, struct error *err);

/*
 * Returns 1, with a lock in *fd, if nobody uses the package store and it can be removed whole.
 * The caller then removes each layer with removal_remove_store(), and last the package store.
 */
int removal_claim_packages(int *fd, const struct engine *engine, struct error *err);
/* Remove a layer's own store alone. Fails with ERROR_PASSING if it is in use. */
int removal_remove_store(struct engine *engine, const char *store, struct error *err);
