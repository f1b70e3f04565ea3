#include "env/package_store.h"

#include <sys/file.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"
#include "env/shared_build.h"
#include "env/store.h"

#define MOST_IMAGES 20

char *package_store_name(const struct engine *engine)
{
	auto_free char *prefix = store_prefix(engine);

	/* The locks and notes of all engines are in one folder. */
	return xformat("%spackages-%.8s", prefix, hash_text(engine->address).hex);
}

char *package_store_folder(const struct engine *engine, const char *layer_store)
{
	auto_str struct str text = { 0 };

	str_add_format(&text, "folder of %s ", layer_store ? layer_store : "packages");
	/* Other engines show a script only its own tree, and a cluster's users share packages. */
	if (engine->has_images && !engine->is_cluster)
		store_add_owner(&text);
	return xformat("%.24s", hash_text(text.data).hex);
}

int package_store_hold(int *lock, const struct engine *engine, struct error *err)
{
	auto_free char *name = package_store_name(engine);
	int locked;

	while (!(locked = store_try_lock(lock, name, LOCK_SH, err)))
		if (pause_for(LOCK_RETRY_MS, engine->cancel, err) < 0)
			return -1;
	return locked < 0 ? -1 : 0;
}

void package_store_read_notes(struct package_store_notes *out, const struct engine *engine)
{
	auto_free char *name = package_store_name(engine), *path = store_manifest_path(name);
	auto_error struct error ignored = { 0 };
	auto_json json_t *notes = NULL;

	*out = (struct package_store_notes){ .bytes = -1 };
	if (json_read_file(&notes, path, MIB, &ignored) < 0)
		return;
	out->bytes = json_get_integer(notes, "bytes");
	json_get_texts(&out->images, notes, "images");
}

void package_store_note(const struct engine *engine, int64_t bytes, const char *image)
{
	auto_free char *name = package_store_name(engine), *path = store_manifest_path(name);
	auto_package_store_notes struct package_store_notes old = { 0 };
	auto_error struct error ignored = { 0 };
	auto_strv struct strv images = { 0 };

	package_store_read_notes(&old, engine);
	strv_add(&images, image);
	strv_foreach(other, &old.images)
		if (!streq(*other, image) && images.len < MOST_IMAGES)
			strv_add(&images, *other);

	auto_json json_t *notes = must(
		json_pack("{sI so}", "bytes", (json_int_t)bytes, "images", json_texts(&images)));
	json_write_file(path, notes, 0, 0644, &ignored);
}

void package_store_notes_clear(struct package_store_notes *notes)
{
	strv_clear(&notes->images);
}
