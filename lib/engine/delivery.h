/* The guest and the few files of /etc that a sandbox needs, kept in the cache for mounting. */
#pragma once

#include "engine/engine.h"

#define GUEST_PATH "/.repro-guest"
#define SANDBOX_HOSTNAME "repro"
#define SANDBOX_USER "repro"

/* Paths on the host. */
struct delivery {
	char *guest, *passwd, *group, *hosts;
};

/* Write whichever of the files the cache lacks, and give their paths. */
int delivery_prepare(struct delivery *out, const struct sandbox_spec *spec, struct error *err);
/* Free the paths. The files stay. */
void delivery_clear(struct delivery *delivery);

/*
 * Keep `repro gc` from those files, from before delivery_prepare() until the sandbox has started.
 * Returns a descriptor to close then, or -1 if the cache cannot be locked.
 */
int delivery_hold(void);
/* For gc: returns false if a sandbox is starting. Otherwise none starts until *lock is closed. */
bool delivery_claim(int *lock);
