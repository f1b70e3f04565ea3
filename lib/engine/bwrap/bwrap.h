/*
 * The engine that needs no daemon: bubblewrap over the host's read-only system
 * folders. It has no images; it has the Pythons that are on this machine.
 *
 *   bwrap.c      the engine, and a sandbox's life
 *   arguments.c  a sandbox_spec as bubblewrap's command line
 *   python.c     finding an interpreter
 */
#pragma once

#include "engine/engine.h"

/* Find bubblewrap, and check its version. The caller closes *out with engine_close(). */
int bwrap_open(struct engine **out, int cancel, struct error *err);
/* Start an empty sandbox, to find out whether this machine allows it. */
int bwrap_try(struct engine *engine, struct error *err);
