/* Which images repro pulled, so that `repro gc` can tell them from the user's own. */
#pragma once

#include "engine/engine.h"

/* Failing to remember only means that gc leaves the image alone. */
void pulled_remember(const struct engine *engine, const char *reference, const char *id);
/* Those that are still on the engine. */
int pulled_list(struct items *out, struct engine *engine, struct error *err);
int pulled_remove(struct engine *engine, const char *reference, struct error *err);
