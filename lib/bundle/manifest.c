/* repro.json. It has nothing of the time or of this machine, so one run always gives the same
 * bytes. */
#include "base/hash.h"
#include "bundle/packing.h"

/* `keys` are separated by spaces. */
static json_t *pick(const json_t *object, const char *keys)
{
	auto_strv struct strv names = { 0 };
	json_t *copy = must(json_object());

	strv_add_split(&names, keys, " ");
	strv_foreach(name, &names)
		json_object_set_new(copy, *name, json_deep_copy(json_object_get(object, *name)));
	return copy;
}

/* A logged failure is compared by the ends of its paths, and by which of them are in a library. */
static void shorten_paths(json_t *logs)
{
	static struct pattern own_part = {
		.source =
			"^.*(?=[/\\\\](?:site|dist)-packages[/\\\\])|^.*(?=/lib(?:64)?/python\\d)|^(?!.*\\.pyx$).*[/\\\\]"
	};
	json_t *log, *failure, *frame;
	size_t i, j, k;

	json_array_foreach(logs, i, log) {
		json_array_foreach(log, j, failure) {
			json_array_foreach(json_object_get(failure, "frames"), k, frame) {
				auto_free char *file = pattern_replace(
					&own_part, json_get_text(frame, "file"), "");

				json_object_set_new(frame, "file", json_text(file));
			}
		}
	}
}

/* A wheel's path would name a folder of this machine; its version is among those installed. */
static void name_wheels(json_t *pip, const char *list)
{
	auto_strv struct strv all = { 0 }, plain = { 0 };

	json_get_texts(&all, pip, list);
	strv_foreach(requirement, &all) {
		if (requirement_is_plain(*requirement))
			strv_add(&plain, *requirement);
		else
			strv_add_owned(&plain, requirement_name(*requirement));
	}
	json_object_set_new(pip, list, json_texts(&plain));
}

static json_t *describe_environment(const json_t *whole)
{
	json_t *environment =
		pick(whole,
		     "name base engine image digest image_id local_only python packages cuda pip");

	name_wheels(json_object_get(environment, "pip"), "requirements");
	name_wheels(json_object_get(environment, "pip"), "chosen");
	return environment;
}

/* A variable that --vary had unset is left out, or it would pass for one that was withheld. */
static void drop_unset_variables(json_t *env, const json_t *vary)
{
	const char *name;
	json_t *value;

	json_object_foreach((json_t *)vary, name, value)
		if (streq(json_string_value(value), ""))
			json_object_del(env, name);
}

json_t *manifest_describe(const struct old_public_record *public, const json_t *environment)
{
	const json_t *cell = old_record_shown_cell(public->json);
	json_t *manifest =
		pick(cell, "seed env verdict runs reproduced failure stdout stderr truncated");
	json_t *bug = pick(old_record_case_of(public->json, cell), "path command expect");
	auto_strv struct strv lacking = { 0 };

	drop_unset_variables(json_object_get(manifest, "env"), json_object_get(cell, "vary"));
	shorten_paths(json_object_get(json_object_get(bug, "expect"), "log"));
	old_record_cell_list_unrecorded(&lacking, cell);
	json_object_set_new(manifest, "format", json_integer(BUNDLE_FORMAT));
	json_object_set_new(manifest, "environment", describe_environment(environment));
	json_object_set_new(manifest, "case", bug);
	json_object_set_new(manifest, "seeding",
			    pick(json_object_get(cell, "seeding"), "deterministic"));
	json_object_set_new(manifest, "sandbox",
			    pick(json_object_get(cell, "sandbox"),
				 "gpus network timeout_ms chosen_open_files"));
	json_object_set_new(manifest, "lacks", json_texts(&lacking));
	return manifest;
}

void manifest_add_files(json_t *manifest, const struct packing *packing)
{
	json_t *hashes = must(json_object());

	for (size_t i = 0; i < packing->files.count; i++) {
		const struct packed *file = &packing->files.items[i];
		struct hash hash = hash_bytes(str_text(&file->content), file->content.len);

		json_object_set_new(hashes, file->path, json_string(hash.hex));
	}
	json_object_set_new(manifest, "files", hashes);
	json_object_set_new(manifest, "notes", json_texts(&packing->notes));
}
