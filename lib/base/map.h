/* A map from names to texts, such as packages to their versions, in the order of insertion. */
#pragma once

#include "base/json.h"

/* A zeroed map is empty. A name's text may be NULL. */
struct map {
	json_t *table; /* Jansson's hash table does the work */
};

/* Set a name's text, copying both. */
void map_set(struct map *map, const char *name, const char *text);
/* Set every name of `more`. */
void map_set_all(struct map *map, const struct map *more);
/* A name's text; NULL if it has none. `map` may be NULL. */
const char *map_get(const struct map *map, const char *name);
/* Whether the name is there, with or without a text. `map` may be NULL. */
bool map_has(const struct map *map, const char *name);
/* How many names there are. `map` may be NULL. */
size_t map_size(const struct map *map);
/* Take a name out, if it is there. */
void map_remove(struct map *map, const char *name);
/* Whether both have the same names with the same texts, in any order. */
bool map_equals(const struct map *a, const struct map *b);
/* Free the map, and leave it empty. */
void map_clear(struct map *map);
#define auto_map CLEANUP(map_clear)

/* Set each member of a JSON object, which may be NULL. A member that is no string gets no text. */
void map_set_from_json(struct map *map, const json_t *object);
/* A new JSON object with the map's texts, and null for a name that has none. */
json_t *map_as_json(const struct map *map);

/* The name after `name`, or the first one for NULL; NULL at the end. `map` may be NULL. */
const char *map_next(const struct map *map, const char *name);
/* NOLINTBEGIN(*-parentheses): `name` is declared */
#define map_foreach(name, map) \
	for (const char *name = map_next(map, NULL); name; name = map_next(map, name))
/* NOLINTEND(*-parentheses) */
