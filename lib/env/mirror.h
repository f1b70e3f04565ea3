/* Registry mirrors. A mirror changes where an image is fetched, never its name or its pin. */
#pragma once

#include "base/map.h"
#include "base/reference.h"

/* Whether HOST[/PREFIX] parses as the registry part of a reference. */
bool is_registry(const char *host);
/* Set a registry's mirror to HOST[/PREFIX]. A `host` of "" or "none" removes the mirror. */
int mirror_set(struct map *mirrors, const char *registry, const char *host, struct error *err);
/* The complete reference to fetch, given each registry's mirror. `mirrors` may be NULL. */
char *mirrored_reference(const struct map *mirrors, const struct reference *ref);
