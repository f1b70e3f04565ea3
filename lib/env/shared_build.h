/*
 * Something that processes build once and then use together, such as a layer or a system image.
 * Whoever uses it holds its lock shared, and whoever builds or removes it, alone.
 */
#pragma once

#include "engine/engine.h"

/* How long to pause between attempts at a lock. */
#define LOCK_RETRY_MS 100

struct shared_build {
	const char *lock_path;
	const char *waiting; /* the notice for a wait that lasts */
	/* Returns 1 if the thing is there to use. It is called with the lock held, and often. */
	int (*find)(void *context, struct error *);
	/* Called with the lock held alone. May be NULL, to only look. */
	int (*build)(void *context, struct error *);
	void *context;
};

/*
 * Find the thing or build it, waiting for any other process that is doing so.
 * Returns 1 with the lock in *lock, shared, or 0 if it is absent and there is no `build`.
 */
int shared_build_obtain(int *lock, const struct shared_build *, const struct engine *,
			struct progress *, struct error *err);

/* `kind` is LOCK_SH or LOCK_EX. Returns 1 with the lock in *fd, or 0 if someone else has it. */
int shared_build_try_lock(int *fd, const char *path, int kind, struct error *err);
/* Take the lock alone. Fails with ERROR_PASSING if the thing is in use. */
int shared_build_lock_to_remove(int *fd, const char *path, struct error *err);
