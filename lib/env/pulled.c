#include "env/pulled.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/reference.h"

/* Each engine has a folder of notes. */
static char *notes_folder(const struct engine *engine)
{
	auto_free char *name = xformat("pulled/%.16s", hash_text(engine->address).hex);

	return user_path(FOLDER_DATA, name);
}

/* Each reference has a file there, which holds the reference and the image's id. */
static char *note_path(const struct engine *engine, const char *reference)
{
	auto_free char *folder = notes_folder(engine);

	return xformat("%s/%.32s", folder, hash_text(reference).hex);
}

void pulled_remember(const struct engine *engine, const char *reference, const char *id)
{
	auto_free char *path = note_path(engine, reference),
		       *text = xformat("%s %s", reference, id);
	auto_error struct error ignored = { 0 };

	file_replace(path, text, strlen(text), 0644, &ignored);
}

int pulled_list(struct items *out, struct engine *engine, struct error *err)
{
	auto_free char *folder = notes_folder(engine);
	auto_strv struct strv names = { 0 };

	if (path_exists(folder) && list_folder(&names, folder, err) < 0)
		return -1;
	strv_foreach(name, &names) {
		auto_free char *path = path_join(folder, *name);
		auto_reference struct reference valid = { 0 };
		auto_str struct str text = { 0 };
		auto_strv struct strv words = { 0 };
		auto_image struct image now = { 0 };

		if (file_read(&text, path, KIB, err) == 0)
			strv_add_split(&words, str_text(&text), " ");
		if (words.len != 2 || reference_parse(&valid, words.items[0], err) < 0)
			continue;
		if (engine->ops->resolve(&now, engine, words.items[0], RESOLVE_LOCAL, NULL, err) <
		    0)
			return -1;
		/* Whatever has that name now or later is the user's. */
		if (!streq(now.id, words.items[1]))
			unlink(path);
		else if (engine->ops->list(out, engine, ITEM_IMAGE, words.items[0], err) < 0)
			return -1;
	}
	return 0;
}

int pulled_remove(struct engine *engine, const char *reference, struct error *err)
{
	auto_free char *path = note_path(engine, reference);

	if (engine->ops->remove(engine, ITEM_IMAGE, reference, err) < 0)
		return -1;
	return remove_tree(path, err);
}
