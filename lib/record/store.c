#include "record/store.h"

#include "base/file.h"

#define RECORD_LIMIT (4 * GIB)
#define MOST_SEARCHED 200

int record_save(char **path, const struct record *record, struct error *err)
{
	auto_json json_t *json = record_to_json(record);
	auto_free char *name = xformat("records/%s.json", record->id);
	auto_free char *file = user_path(FOLDER_DATA, name);

	/* It holds the script and its output, which may be private. */
	if (json_write_file(file, json, 0, 0600, err) < 0)
		return -1;
	*path = TAKE(file);
	return 0;
}

int record_list(struct strv *ids, struct error *err)
{
	auto_free char *folder = user_path(FOLDER_DATA, "records");
	auto_strv struct strv names = { 0 };

	if (path_exists(folder) && list_folder(&names, folder, err) < 0)
		return -1;
	strv_foreach(name, &names)
		if (**name != '.' && ends_with(*name, ".json"))
			strv_add_owned(ids, xstrndup(*name, strlen(*name) - strlen(".json")));
	return 0;
}

static int find(char **path, const char *id, struct error *err)
{
	auto_free char *folder = user_path(FOLDER_DATA, "records");
	auto_strv struct strv ids = { 0 };
	size_t matches = 0;

	/* The terminal names a record by its file. */
	auto_free char *file = id ? xformat("%s/%s%s", folder, path_name(id),
					    ends_with(id, ".json") ? "" : ".json")
				  : NULL;

	if (file && path_exists(file)) {
		*path = TAKE(file);
		return 0;
	}
	if (record_list(&ids, err) < 0)
		return -1;
	strv_foreach(known, &ids) {
		if (!id || starts_with(*known, id)) {
			set_owned(path, xformat("%s/%s.json", folder, *known));
			matches++;
		}
	}
	if (!matches && !id)
		return error_set(err, "there is no record yet: nothing has been run");
	if (!matches)
		return error_set(err, "there is no record '%s' in '%s'", id, folder);
	if (id && matches > 1)
		return error_set(err, "%zu records start with '%s'", matches, id);
	return 0;
}

int record_load(struct record *out, const char *id, struct error *err)
{
	auto_free char *path = NULL;
	auto_json json_t *json = NULL;

	if (find(&path, id, err) < 0 || json_read_file(&json, path, RECORD_LIMIT, err) < 0)
		return -1;
	if (json_get_integer(json, "format") > RECORD_FORMAT)
		return error_set(err, "'%s' was written by a newer repro", path);
	if (!json_is_array(json_object_get(json, "cells")))
		return error_set(err, "'%s' is not a record of a run", path);
	record_from_json(out, json);
	out->stored = TAKE(json);
	return 0;
}

static bool is_same_script_run(const struct recorded_case *one, const struct recorded_case *other)
{
	if (!one->script.data != !other->script.data ||
	    !streq(str_text(&one->script), str_text(&other->script)) ||
	    one->command.len != other->command.len)
		return false;
	/* The script may have been renamed, so only its arguments count. */
	for (size_t i = one->script.data ? 2 : 0; i < one->command.len; i++)
		if (!streq(one->command.items[i], other->command.items[i]))
			return false;
	return true;
}

/* The script may read other files by now, and have another bug. */
static bool has_same_bug(const struct record *record, const struct record *other)
{
	auto_free char *own = failure_family(cell_line(record_main_cell(record)));
	auto_free char *others = failure_family(cell_line(record_main_cell(other)));

	return other->verdict == VERDICT_REPRODUCED &&
	       (record->verdict != VERDICT_REPRODUCED || streq(own, others));
}

void record_find_companions(struct companions *out, const struct record *record)
{
	const struct recorded_case *shown = record_case_of(record, record_shown_cell(record));
	const struct recorded_case *original = record->minimized ? &record->first_case : shown;
	auto_error struct error ignored = { 0 };
	auto_strv struct strv ids = { 0 };

	*out = (struct companions){ 0 };
	record_list(&ids, &ignored);
	for (size_t i = ids.len; i && ids.len - i < MOST_SEARCHED; i--) {
		auto_record struct record other = { 0 };

		if (record_load(&other, ids.items[i - 1], &ignored) < 0 || other.case_count ||
		    out->of[other.command] || !has_same_bug(record, &other))
			continue;
		if (is_same_script_run(shown, &other.first_case) ||
		    is_same_script_run(original, &other.first_case)) {
			out->of[other.command] = xcalloc(1, sizeof(other));
			*out->of[other.command] = other;
			other = (struct record){ 0 };
		}
	}
}

void companions_clear(struct companions *companions)
{
	for (size_t i = 0; i < RECORD_COMMAND_COUNT; i++) {
		if (companions->of[i])
			record_clear(companions->of[i]);
		free(TAKE(companions->of[i]));
	}
}
