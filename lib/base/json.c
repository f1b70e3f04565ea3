#include "base/json.h"

#include "base/file.h"
#include "base/text.h"

json_t *json_bytes(const char *bytes, size_t len)
{
	auto_str struct str valid = { 0 };

	utf8_add_repaired(&valid, bytes, len);
	return must(json_stringn(str_text(&valid), valid.len));
}

json_t *json_text(const char *text)
{
	return text ? json_bytes(text, strlen(text)) : json_null();
}

json_t *json_texts(const struct strv *texts)
{
	json_t *array = must(json_array());

	strv_foreach(text, texts)
		json_array_append_new(array, json_text(*text));
	return array;
}

const char *json_get_string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

const char *json_get_text(const json_t *object, const char *key)
{
	const char *text = json_get_string(object, key);

	return text ? text : "";
}

int64_t json_get_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

void json_get_texts(struct strv *out, const json_t *object, const char *key)
{
	const json_t *item;
	size_t i;

	json_array_foreach(json_object_get(object, key), i, item)
		if (json_is_string(item))
			strv_add(out, json_string_value(item));
}

bool json_has_text(const json_t *array, const char *text)
{
	const json_t *item;
	size_t i;

	json_array_foreach(array, i, item)
		if (streq(json_string_value(item), text))
			return true;
	return false;
}

int json_read_file(json_t **out, const char *path, int64_t limit, struct error *err)
{
	auto_str struct str text = { 0 };
	json_error_t problem;

	if (text_read_file(&text, path, limit, err) < 0)
		return -1;
	*out = json_loadb(str_text(&text), text.len, JSON_ALLOW_NUL, &problem);
	return *out ? 0 : error_set(err, "%s:%d: %s", path, problem.line, problem.text);
}

int json_write_file(const char *path, const json_t *value, size_t flags, mode_t mode,
		    struct error *err)
{
	auto_free char *dumped = must(json_dumps(value, flags | JSON_INDENT(2)));
	auto_free char *text = xformat("%s\n", dumped);

	return file_replace(path, text, strlen(text), mode, err);
}
