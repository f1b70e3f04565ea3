/* Which images repro pulled, so that `repro gc` can tell them from the user's own. */
#pragma once

#include "engine/engine.h"

/* Note that repro pulled this image. If that fails, gc only leaves the image alone. */
void pulled_remember(const struct engine *engine, const char *reference, const char *id);
/* Append the pulled images that are still on the engine. */
int pulled_list(struct items *out, struct engine *engine, struct error *err);
/* Remove a pulled image from the engine, and forget it. */
int pulled_remove(struct engine *engine, const char *reference, struct error *err);
