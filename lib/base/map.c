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

bool map_equals(const struct map *a, const struct map *b)
{
	if (!map_size(a))
		return !map_size(b);
	return json_equal(table_of(a), table_of(b));
}

void map_set_from_json(struct map *map, const json_t *object)
{
	const char *name;
	json_t *value;

	json_object_foreach((json_t *)object, name, value)
		map_set(map, name, json_string_value(value));
}

json_t *map_as_json(const struct map *map)
{
	json_t *object = must(json_object());

	map_foreach(name, map)
		json_object_set_new(object, name, json_text(map_get(map, name)));
	return object;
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
