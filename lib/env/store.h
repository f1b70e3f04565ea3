/* What this machine keeps about its stores on an engine: their names, locks and manifests. */
#pragma once

#include "engine/engine.h"

/* Append a random name for this user, which is made once. */
void store_add_owner(struct str *out);
/* What the names of all of this user's stores on the engine start with. */
char *store_prefix(const struct engine *engine);
/* The path of the store's manifest, in the cache. */
char *store_manifest_path(const char *store);
/* The path of the store's lock, in the cache. */
char *store_lock_path(const char *store);
/* `kind` is LOCK_SH or LOCK_EX. Returns 1 with the lock in *fd, or 0 if someone else has it. */
int store_try_lock(int *fd, const char *store, int kind, struct error *err);
/* Take the lock alone. Fails with ERROR_PASSING if the store is in use. */
int store_lock_to_remove(int *fd, const char *store, struct error *err);
/* Returns 1 if the engine has the store. `docker volume prune` removes stores. */
int store_exists(struct engine *engine, const char *store, struct error *err);
/* Remove the manifest and the store. The caller holds the lock alone. */
int store_discard(struct engine *engine, const char *store, struct error *err);
/* The same, and remove the lock's file too. */
int store_remove(struct engine *engine, const char *store, struct error *err);
