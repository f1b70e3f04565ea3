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

int delivery_prepare(struct delivery *out, const struct sandbox_spec *spec, struct error *err);
void delivery_clear(struct delivery *delivery);
