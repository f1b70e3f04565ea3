#include "record/fields.h"

#include "base/units.h"

const struct type text_type = { .kind = TYPE_TEXT, .size = sizeof(char *) };
const struct type bytes_type = { .kind = TYPE_BYTES, .size = sizeof(struct str) };
const struct type texts_type = { .kind = TYPE_TEXTS, .size = sizeof(struct strv) };
const struct type map_type = { .kind = TYPE_MAP, .size = sizeof(struct map) };
const struct type bool_type = { .kind = TYPE_BOOL, .size = sizeof(bool) };
const struct type maybe_type = { .kind = TYPE_MAYBE, .size = sizeof(enum maybe) };
const struct type integer_type = { .kind = TYPE_INTEGER, .size = sizeof(int64_t) };
const struct type real_type = { .kind = TYPE_REAL, .size = sizeof(double) };
const struct type signal_type = { .kind = TYPE_SIGNAL, .size = sizeof(int) };

/* Lists and pointers are of many C types, so they are reached through memcpy(). */
struct list {
	char *items;
	size_t count;
};

static struct list list_at(const void *value)
{
	struct list list;

	memcpy(&list, value, sizeof(list));
	return list;
}

static void *pointer_at(const void *value)
{
	void *pointer;

	memcpy(&pointer, value, sizeof(pointer));
	return pointer;
}

static json_t *write_map(const struct map *map)
{
	json_t *object = must(json_object());

	map_foreach(name, map) {
		auto_json json_t *key = json_text(name);

		json_object_set_new(object, json_string_value(key), json_text(map_get(map, name)));
	}
	return object;
}

static json_t *write_list(const struct type *element, struct list list)
{
	json_t *array = must(json_array());

	for (size_t i = 0; i < list.count; i++)
		json_array_append_new(array,
				      value_to_json(element, list.items + i * element->size));
	return array;
}

static json_t *write_struct(const struct type *type, const void *value)
{
	json_t *object = must(json_object());

	value_add_members(object, type, value);
	return object;
}

static bool is_null(const struct type *type, const void *value, unsigned flags)
{
	bool is_nullable = flags & NULLABLE;

	switch (type->kind) {
	case TYPE_TEXT:
		return is_nullable && !pointer_at(value);
	case TYPE_BYTES:
		return is_nullable && !((const struct str *)value)->data;
	case TYPE_INTEGER:
		return is_nullable && *(const int64_t *)value < 0;
	case TYPE_REAL:
		return is_nullable && *(const double *)value < 0;
	case TYPE_MAYBE:
		return *(const enum maybe *)value == MAYBE_UNKNOWN;
	case TYPE_SIGNAL:
		return *(const int *)value <= 0;
	case TYPE_ENUM:
		return *(const int *)value >= type->count || !type->name_of(*(const int *)value);
	case TYPE_POINTER:
		return !pointer_at(value);
	default:
		return false;
	}
}

static json_t *write_value(const struct type *type, const void *value, unsigned flags)
{
	if (is_null(type, value, flags))
		return json_null();

	switch (type->kind) {
	case TYPE_TEXT:
		return json_text(pointer_at(value) ? pointer_at(value) : "");
	case TYPE_BYTES:
		return json_bytes(str_text(value), ((const struct str *)value)->len);
	case TYPE_TEXTS:
		return json_texts(value);
	case TYPE_MAP:
		return write_map(value);
	case TYPE_BOOL:
		return json_boolean(*(const bool *)value);
	case TYPE_MAYBE:
		return json_boolean(*(const enum maybe *)value == MAYBE_YES);
	case TYPE_INTEGER:
		return json_integer(*(const int64_t *)value);
	case TYPE_REAL:
		return json_real(*(const double *)value);
	case TYPE_SIGNAL:
		return json_text(signal_text(*(const int *)value).text);
	case TYPE_ENUM:
		return json_text(type->name_of(*(const int *)value));
	case TYPE_STRUCT:
		return write_struct(type, value);
	case TYPE_POINTER:
		return value_to_json(type->element, pointer_at(value));
	case TYPE_LIST:
		return write_list(type->element, list_at(value));
	}
	abort();
}

json_t *value_to_json(const struct type *type, const void *value)
{
	return write_value(type, value, 0);
}

/* A pointer to an empty list still says that there is a list. */
static bool says_nothing(const struct type *type, const json_t *member)
{
	if (type->kind == TYPE_STRUCT) {
		for (const struct field *field = type->fields; field->key; field++)
			if (!says_nothing(field->type, json_object_get(member, field->key)))
				return false;
		return true;
	}
	if (type->kind == TYPE_MAP)
		return !json_object_size(member);
	if (json_is_array(member))
		return type->kind != TYPE_POINTER && !json_array_size(member);
	return json_is_null(member) || json_is_false(member);
}

void value_add_members(json_t *object, const struct type *type, const void *value)
{
	for (const struct field *field = type->fields; field->key; field++) {
		auto_json json_t *member =
			write_value(field->type, (const char *)value + field->offset, field->flags);

		if (!(field->flags & OPTIONAL) || !says_nothing(field->type, member))
			json_object_set_nocheck(object, field->key, member);
	}
}

static void read_texts(struct strv *out, const json_t *array)
{
	const json_t *item;
	size_t i;

	json_array_foreach(array, i, item)
		if (json_is_string(item))
			strv_add(out, json_string_value(item));
}

static void read_map(struct map *out, const json_t *object)
{
	const char *name;
	json_t *text;

	json_object_foreach((json_t *)object, name, text)
		map_set(out, name, json_string_value(text));
}

static enum maybe read_maybe(const json_t *json)
{
	if (!json_is_boolean(json))
		return MAYBE_UNKNOWN;
	return json_is_true(json) ? MAYBE_YES : MAYBE_NO;
}

static int read_signal(const char *name)
{
	if (!name)
		return 0;
	return parse_signal(name) ? parse_signal(name) : -1;
}

static int read_enum(const struct type *type, const char *name)
{
	for (int value = 0; value < type->count; value++)
		if (streq(type->name_of(value), name))
			return value;
	return type->unknown;
}

static void read_pointer(void *out, const struct type *element, const json_t *json)
{
	bool is_there =
		element->kind == TYPE_STRUCT ? json_is_object(json) : json && !json_is_null(json);
	void *pointer = is_there ? xcalloc(1, element->size) : NULL;

	if (pointer)
		value_from_json(pointer, element, json);
	memcpy(out, &pointer, sizeof(pointer));
}

/* It grows as APPEND() makes a list grow, so that more can be appended. */
static void read_list(void *out, const struct type *element, const json_t *array)
{
	struct list list = { 0 };

	for (; list.count < json_array_size(array); list.count++) {
		list.items = array_grow(list.items, list.count, element->size);
		value_from_json(list.items + list.count * element->size, element,
				json_array_get(array, list.count));
	}
	memcpy(out, &list, sizeof(list));
}

static void read_value(void *out, const struct type *type, const json_t *json, unsigned flags)
{
	const char *text = json_string_value(json);
	bool is_nullable = flags & NULLABLE;

	switch (type->kind) {
	case TYPE_TEXT:
		*(char **)out = text || is_nullable ? copy_or_null(text) : xstrdup("");
		break;
	case TYPE_BYTES:
		if (text)
			str_add(out, text, json_string_length(json));
		break;
	case TYPE_TEXTS:
		read_texts(out, json);
		break;
	case TYPE_MAP:
		read_map(out, json);
		break;
	case TYPE_BOOL:
		*(bool *)out = json_is_true(json);
		break;
	case TYPE_MAYBE:
		*(enum maybe *)out = read_maybe(json);
		break;
	case TYPE_INTEGER:
		*(int64_t *)out =
			is_nullable && !json_is_integer(json) ? -1 : json_integer_value(json);
		break;
	case TYPE_REAL:
		*(double *)out =
			is_nullable && !json_is_number(json) ? -1 : json_number_value(json);
		break;
	case TYPE_SIGNAL:
		*(int *)out = read_signal(text);
		break;
	case TYPE_ENUM:
		*(int *)out = read_enum(type, text);
		break;
	case TYPE_STRUCT:
		for (const struct field *field = type->fields; field->key; field++)
			read_value((char *)out + field->offset, field->type,
				   json_object_get(json, field->key), field->flags);
		break;
	case TYPE_POINTER:
		read_pointer(out, type->element, json);
		break;
	case TYPE_LIST:
		read_list(out, type->element, json);
		break;
	}
}

void value_from_json(void *out, const struct type *type, const json_t *json)
{
	read_value(out, type, json, 0);
}

static void copy_pointer(void *out, const struct type *element, const void *original)
{
	void *copy = original ? xcalloc(1, element->size) : NULL;

	if (copy)
		value_copy(copy, element, original);
	memcpy(out, &copy, sizeof(copy));
}

static void copy_list(void *out, const struct type *element, struct list original)
{
	struct list copy = { 0 };

	for (; copy.count < original.count; copy.count++) {
		size_t offset = copy.count * element->size;

		copy.items = array_grow(copy.items, copy.count, element->size);
		value_copy(copy.items + offset, element, original.items + offset);
	}
	memcpy(out, &copy, sizeof(copy));
}

static void copy_value(void *out, const struct type *type, const void *value, unsigned flags)
{
	switch (type->kind) {
	case TYPE_TEXT:
		if (!is_null(type, value, flags))
			*(char **)out = xstrdup(pointer_at(value) ? pointer_at(value) : "");
		break;
	case TYPE_BYTES:
		if (!is_null(type, value, flags))
			str_add(out, str_text(value), ((const struct str *)value)->len);
		break;
	case TYPE_TEXTS:
		strv_add_all(out, value);
		break;
	case TYPE_MAP:
		map_set_all(out, value);
		break;
	case TYPE_STRUCT:
		for (const struct field *field = type->fields; field->key; field++)
			copy_value((char *)out + field->offset, field->type,
				   (const char *)value + field->offset, field->flags);
		break;
	case TYPE_POINTER:
		copy_pointer(out, type->element, pointer_at(value));
		break;
	case TYPE_LIST:
		copy_list(out, type->element, list_at(value));
		break;
	default:
		memcpy(out, value, type->size);
		break;
	}
}

void value_copy(void *out, const struct type *type, const void *value)
{
	copy_value(out, type, value, 0);
}

static void clear_list(const struct type *element, struct list list)
{
	for (size_t i = 0; i < list.count; i++)
		value_clear(element, list.items + i * element->size);
	free(list.items);
}

void value_clear(const struct type *type, void *value)
{
	switch (type->kind) {
	case TYPE_TEXT:
		free(pointer_at(value));
		break;
	case TYPE_BYTES:
		str_clear(value);
		break;
	case TYPE_TEXTS:
		strv_clear(value);
		break;
	case TYPE_MAP:
		map_clear(value);
		break;
	case TYPE_STRUCT:
		for (const struct field *field = type->fields; field->key; field++)
			value_clear(field->type, (char *)value + field->offset);
		break;
	case TYPE_POINTER:
		if (pointer_at(value))
			value_clear(type->element, pointer_at(value));
		free(pointer_at(value));
		break;
	case TYPE_LIST:
		clear_list(type->element, list_at(value));
		break;
	default:
		break;
	}
	memset(value, 0, type->size);
}
