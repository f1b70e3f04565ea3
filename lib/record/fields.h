/*
 * Structs to and from JSON. A struct is described once, by a table of its fields, and that table
 * drives writing, reading, copying and freeing.
 *
 * Reading never fails, since a record may be old or a stranger's: a member that is absent or of the
 * wrong type reads as empty, and one that no table has is passed over.
 */
#pragma once

#include "base/map.h"

enum type_kind {
	TYPE_TEXT,    /* char * */
	TYPE_BYTES,   /* struct str, which may hold NUL */
	TYPE_TEXTS,   /* struct strv */
	TYPE_MAP,     /* struct map */
	TYPE_BOOL,    /* bool */
	TYPE_MAYBE,   /* enum maybe */
	TYPE_INTEGER, /* int64_t */
	TYPE_REAL,    /* double */
	TYPE_SIGNAL,  /* int, written by its name; 0 is null, and an unknown name reads as -1 */
	TYPE_ENUM,
	TYPE_STRUCT,
	TYPE_POINTER, /* to one allocated `element`; NULL is null */
	TYPE_LIST,    /* a pointer to an array of `element`, and right after it a size_t count */
};

/* A yes or no that may be unknown: true, false or null. */
enum maybe {
	MAYBE_UNKNOWN,
	MAYBE_NO,
	MAYBE_YES
};

enum field_flags {
	/* Null stands for a NULL text, a `struct str` with no data, or a negative number. Without
	 * this a text is never read as NULL. */
	NULLABLE = 1,
	/* The member is left out if it would be null, false, or an empty list or map, or a struct
	 * of those. */
	OPTIONAL = 2,
};

struct field {
	const char *key;
	size_t offset;
	const struct type *type;
	unsigned flags;
};

struct type {
	enum type_kind kind;
	size_t size;
	const struct field *fields;	   /* of a struct; they end with a NULL key */
	const struct type *element;	   /* of a pointer or a list */
	const char *(*name_of)(int value); /* of an enum; a NULL name is written as null */
	int count, unknown; /* its values are below `count`; any other name reads as `unknown` */
};

extern const struct type text_type, bytes_type, texts_type, map_type, bool_type, maybe_type,
	integer_type, real_type, signal_type;

/* clang-format off */
#define TYPE_OF_MEMBER(owner, member) _Generic(((owner *)0)->member, \
	char *: &text_type, struct str: &bytes_type, struct strv: &texts_type, struct map: &map_type, \
	bool: &bool_type, int64_t: &integer_type, double: &real_type)

/* Rows of a table. The key is the member's name, and the compiler finds the type of a plain member. */
#define FIELD(owner, member, flags) { #member, offsetof(owner, member), TYPE_OF_MEMBER(owner, member), flags }
#define FIELD_AS(key, owner, member, flags) { key, offsetof(owner, member), TYPE_OF_MEMBER(owner, member), flags }
#define FIELD_OF(key, owner, member, type, flags) { key, offsetof(owner, member), type, flags }

/* Initializers of a `struct type`. */
#define STRUCT_TYPE(name, ...) { .kind = TYPE_STRUCT, .size = sizeof(name), .fields = (const struct field[]){ __VA_ARGS__, { 0 } } }
#define ENUM_TYPE(function, values, otherwise) { .kind = TYPE_ENUM, .size = sizeof(int), .name_of = (function), .count = (values), .unknown = (otherwise) }
/* Types that need no name of their own. */
#define POINTER_TO(target) (&(const struct type){ .kind = TYPE_POINTER, .size = sizeof(void *), .element = (target) })
#define LIST_OF(target) (&(const struct type){ .kind = TYPE_LIST, .size = sizeof(void *) + sizeof(size_t), .element = (target) })
/* clang-format on */

/* A new JSON value for the C value at `value`. */
json_t *value_to_json(const struct type *type, const void *value);
/* Add the members of a struct to an existing object. */
void value_add_members(json_t *object, const struct type *type, const void *value);
/* Fill `out`, which must be zeroed. `json` may be NULL. */
void value_from_json(void *out, const struct type *type, const json_t *json);
/* Fill `out`, which must be zeroed, with a copy of the members that the table has. */
void value_copy(void *out, const struct type *type, const void *value);
/* Free the members that the table has, and zero the whole. */
void value_clear(const struct type *type, void *value);
