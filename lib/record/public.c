/* The copy is made of the JSON, so that a member which is added later is scrubbed without being
 * named here. */
#include "record/public.h"

#include "base/text.h"
#include "privacy/variables.h"
#include "record/teach.h"

/* Members that hold repro's own words, digests or versions. A secret that equals one is not there.
 */
static bool is_our_own(const char *key, const json_t *value)
{
	static struct pattern word = {
		.source =
			"^(?:id|command|created|repro|verdict|recorded|kind|state|role|conclusion|change|action|"
			"language|signal|engine|digest|image_id|gpus|python)\\z"
	};

	if (json_is_string(value))
		return pattern_matches(&word, key);
	return streq(key, "packages") || streq(key, "installed");
}

/* Members that only serve on this machine. */
static bool is_local(const char *key)
{
	return streq(key, "folder") || streq(key, "saved_to") || streq(key, "printed_secrets") ||
	       streq(key, "secret_marks");
}

enum text_kind member_text_kind(const char *key, enum text_kind parent)
{
	static struct pattern code = {
		.source = "^(?:script|path|source|command|arguments|env|expect|reduced_files)\\z"
	};

	return pattern_matches(&code, key) ? TEXT_CODE : parent;
}

struct copying {
	struct scrubber *scrubber;
	unsigned removed;
};

static json_t *copy_string(struct copying *copying, const json_t *string, enum text_kind kind)
{
	auto_str struct str given = { 0 }, text = { 0 }, plain = { 0 }, plain_text = { 0 };
	const char *bytes = json_string_value(string);

	/* A post would end at a NUL, which a data loader's crash handler prints. */
	for (size_t at = 0, len; at < json_string_length(string); at += len + 1) {
		len = kind == TEXT_PROSE ? strlen(bytes + at) : json_string_length(string);
		str_add(&given, bytes + at, len);
	}

	unsigned removed = scrub(&text, copying->scrubber, str_text(&given), given.len, kind);
	unsigned hidden = 0;

	/* A renderer drops escape sequences, which would join the parts of a secret again. */
	add_without_escapes(&plain, str_text(&text), text.len);
	if (plain.len != text.len)
		hidden = scrub(&plain_text, copying->scrubber, str_text(&plain), plain.len, kind);
	copying->removed |= removed | hidden;
	if (hidden)
		return json_bytes(str_text(&plain_text), plain_text.len);
	return json_bytes(str_text(&text), text.len);
}

static json_t *copy_value(struct copying *copying, const json_t *value, enum text_kind kind);

/* A variable that is private as a whole becomes null, as a secret one already is. */
static json_t *copy_variables(struct copying *copying, const json_t *env)
{
	json_t *copy = must(json_object()), *value;
	const char *name;

	json_object_foreach((json_t *)env, name, value) {
		auto_json json_t *scrubbed = copy_value(copying, value, TEXT_CODE);
		auto_free char *setting = xformat("%s=%s", name, json_get_text(env, name));
		/* An older record has the values of secrets that are too short to be looked for. */
		bool is_secret = variable_privacy(setting) == VARIABLE_SECRET &&
				 !strv_has(&copying->scrubber->kept, json_get_text(env, name));

		if (is_secret || streq(json_string_value(scrubbed), REMOVED))
			json_object_set_new(copy, name, json_null());
		else
			json_object_set(copy, name, scrubbed);
	}
	return copy;
}

/* A private value of --vary gets a number, so that its cells can still be told apart. */
static void number_private_variants(json_t *public_cells, const json_t *cells)
{
	auto_json json_t *numbers = must(json_object());
	const json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell) {
		json_t *shown = json_object_get(json_array_get(public_cells, i), "vary"), *value;
		const char *name;

		json_object_foreach(json_object_get(cell, "vary"), name, value) {
			const char *text = json_string_value(value);

			if (!text || json_equal(value, json_object_get(shown, name)))
				continue;
			if (!json_object_get(numbers, text))
				json_object_set_new(
					numbers, text,
					json_sprintf("****%zu", json_object_size(numbers) + 1));
			json_object_set(shown, name, json_object_get(numbers, text));
		}
	}
}

static json_t *copy_object(struct copying *copying, const json_t *object, enum text_kind kind)
{
	json_t *copy = must(json_object()), *member;
	const char *key;

	json_object_foreach((json_t *)object, key, member) {
		if (is_local(key))
			continue;
		if (is_our_own(key, member))
			json_object_set_new(copy, key, json_deep_copy(member));
		else if (streq(key, "env"))
			json_object_set_new(copy, key, copy_variables(copying, member));
		else
			json_object_set_new(
				copy, key,
				copy_value(copying, member, member_text_kind(key, kind)));
	}
	number_private_variants(json_object_get(copy, "cells"), json_object_get(object, "cells"));
	return copy;
}

static json_t *copy_value(struct copying *copying, const json_t *value, enum text_kind kind)
{
	if (json_is_string(value))
		return copy_string(copying, value, kind);
	if (json_is_object(value))
		return copy_object(copying, value, kind);
	if (!json_is_array(value))
		return json_deep_copy(value);

	json_t *copy = must(json_array()), *item;
	size_t i;

	json_array_foreach(value, i, item)
		json_array_append_new(copy, copy_value(copying, item, kind));
	return copy;
}

unsigned value_scrub(void *out, const struct type *type, const void *value,
		     struct scrubber *scrubber, enum text_kind kind)
{
	struct copying copying = { .scrubber = scrubber };
	auto_json json_t *private = value_to_json(type, value);
	auto_json json_t *public = copy_value(&copying, private, kind);

	value_from_json(out, type, public);
	return copying.removed;
}

void record_scrub(struct public_record *out, const struct record *record, struct scrubber *scrubber,
		  enum text_kind kind)
{
	struct copying copying = { .scrubber = scrubber };
	auto_json json_t *private = record_to_json(record);
	auto_json json_t *public = copy_value(&copying, private, kind);

	record_from_json(&out->record, public);
	out->removed = copying.removed;
}

void record_make_public(struct public_record *out, const struct record *record,
			const struct strv *kept)
{
	auto_scrubber struct scrubber scrubber = { 0 };

	scrubber_init(&scrubber, kept);
	record_teach(&scrubber, record);
	record_scrub(out, record, &scrubber, TEXT_PROSE);
}

void public_record_clear(struct public_record *public)
{
	record_clear(&public->record);
	public->removed = 0;
}
