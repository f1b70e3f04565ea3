#include "runner/identity.h"

#include "record/case.h"

/* Each part says how long it is, so that no two lists of parts make the same text. */
static void add_text(struct str *out, const char *text)
{
	if (text)
		str_add_format(out, "%zu:%s\n", strlen(text), text);
	else
		str_add_text(out, "none\n");
}

static void add_number(struct str *out, int64_t number)
{
	str_add_format(out, "%lld\n", (long long)number);
}

static void add_list(struct str *out, const struct strv *list)
{
	add_number(out, (int64_t)list->len);
	strv_foreach(text, list)
		add_text(out, *text);
}

static void add_map(struct str *out, const struct map *map)
{
	add_number(out, (int64_t)map_size(map));
	map_foreach(name, map) {
		add_text(out, name);
		add_text(out, map_get(map, name));
	}
}

static void add_entry(struct str *out, const struct catalog_entry *entry)
{
	add_text(out, entry->name);
	add_text(out, entry->image);
	add_number(out, entry->gpu);
	add_list(out, &entry->with);
	add_list(out, &entry->pip);
	add_text(out, entry->pip_otherwise);
	add_text(out, entry->python);
}

struct hash identity_of_environment(const struct env_spec *environment)
{
	auto_free char *packages = recipe_identity(&environment->recipe);
	auto_str struct str text = { 0 };

	if (environment->entry)
		add_entry(&text, environment->entry);
	add_text(&text, packages);
	add_text(&text, environment->recipe.python);
	add_text(&text, environment->recipe.project.archive);
	add_text(&text, environment->wished_python);
	add_text(&text, environment->required_python);
	add_text(&text, environment->image_id);
	add_text(&text, environment->digest);
	add_map(&text, &environment->installed);
	return hash_bytes(text.data, text.len);
}

struct hash identity_of_case(const struct cell_request *request)
{
	struct bug_case bug = *request->bug;
	auto_str struct str text = { 0 };

	if (request->folder_digest)
		bug.folder = (char *)request->folder_digest;

	CLEANUP(recorded_case_clear) struct recorded_case recorded = { 0 };

	recorded_case_init(&recorded, &bug);

	auto_json json_t *described = value_to_json(&recorded_case_type, &recorded);
	auto_free char *description = must(json_dumps(described, 0));

	add_text(&text, description);
	/* The description has lost any bytes that are not UTF-8. */
	add_text(&text, hash_bytes(str_text(&bug.text), bug.text.len).hex);
	add_list(&text, &bug.command);
	add_text(&text, bug.folder);
	add_map(&text, &bug.changed_files);
	add_number(&text, bug.is_unpacked);
	add_number(&text, bug.may_be_misread);
	add_list(&text, &bug.notes);
	for (size_t i = 0; i < bug.expect.log_count; i++)
		add_number(&text, bug.expect.logs[i].items[0].is_of_same_script);
	return hash_bytes(text.data, text.len);
}

struct hash identity_of_request(const struct cell_request *request, const struct hash *bug,
				const struct hash *environment, bool cold)
{
	auto_free char *settings = settings_identity(request->settings);
	auto_str struct str text = { 0 };

	add_text(&text, bug->hex);
	add_text(&text, environment->hex);
	add_text(&text, request->environment->alias);
	add_text(&text, request->environment->label);
	add_text(&text, settings);
	add_map(&text, request->vary);
	add_number(&text, request->seeds.first);
	add_number(&text, request->seeds.count);
	add_number(&text, request->seeds_for_now);
	add_number(&text, request->until_reproduced);
	add_number(&text, request->time_limit_ms);
	add_number(&text, request->traces_nan);
	add_number(&text, cold);
	add_number(&text, messages_language()); /* of the cell's sentences */
	return hash_bytes(text.data, text.len);
}
