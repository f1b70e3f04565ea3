#include "base/map.h"

static json_t *table_of(const struct map *map)
{
	return map ? map->table : NULL;
}

void map_set(struct map *map, const char *name, const char *text)
{
	if (!map->table)
		map->table = must(json_object());
	json_object_set_new_nocheck(map->table, name,
				    text ? json_string_nocheck(text) : json_null());
}

void map_set_all(struct map *map, const struct map *more)
{
	map_foreach(name, more)
		map_set(map, name, map_get(more, name));
}

const char *map_get(const struct map *map, const char *name)
{
	return json_string_value(json_object_get(table_of(map), name));
}

bool map_has(const struct map *map, const char *name)
{
	return json_object_get(table_of(map), name) != NULL;
}

size_t map_size(const struct map *map)
{
	return json_object_size(table_of(map));
}

void map_remove(struct map *map, const char *name)
{
	json_object_del(map->table, name);
}

void map_clear(struct map *map)
{
	json_decref(TAKE(map->table));
}

const char *map_next(const struct map *map, const char *name)
{
	json_t *table = table_of(map);

	if (!name)
		return json_object_iter_key(json_object_iter(table));
	return json_object_iter_key(json_object_iter_next(table, json_object_iter_at(table, name)));
}
