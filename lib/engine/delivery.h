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
