#include "env/pulled.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/reference.h"

/* A folder for each engine, with a file for each reference. */
static char *note_path(const struct engine *engine, const char *reference)
{
	auto_free char *name =
		xformat("pulled/%.16s/%.*s", hash_text(engine->address).hex, reference ? 32 : 0,
			hash_text(reference ? reference : "").hex);

	return user_path(FOLDER_DATA, name);
}

void pulled_remember(const struct engine *engine, const char *reference)
{
	auto_free char *path = note_path(engine, reference);
	auto_error struct error ignored = { 0 };

	file_replace(path, reference, strlen(reference), 0644, &ignored);
}

int pulled_list(struct items *out, struct engine *engine, struct error *err)
{
	auto_free char *folder = note_path(engine, NULL);
	auto_strv struct strv names = { 0 };

	if (path_exists(folder) && list_folder(&names, folder, err) < 0)
		return -1;
	strv_foreach(name, &names) {
		auto_free char *path = path_join(folder, *name);
		auto_reference struct reference valid = { 0 };
		auto_str struct str reference = { 0 };
		size_t had = out->count;

		if (file_read(&reference, path, KIB, err) < 0 ||
		    reference_parse(&valid, str_text(&reference), err) < 0)
			continue;
		if (engine->ops->list(out, engine, ITEM_IMAGE, reference.data, err) < 0)
			return -1;
		/* If it comes back, it will be because the user pulled it. */
		if (out->count == had)
			unlink(path);
	}
	return 0;
}

int pulled_remove(struct engine *engine, const char *reference, struct error *err)
{
	auto_free char *path = note_path(engine, reference);

	return engine->ops->remove(engine, ITEM_IMAGE, reference, err) < 0 ? -1
									   : remove_tree(path, err);
}
