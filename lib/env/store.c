#include "env/store.h"

#include <inttypes.h>
#include <sys/random.h>

#include "base/file.h"
#include "base/hash.h"
#include "env/shared_build.h"

/* Containers from one image can share an engine, a machine id and a home folder's name. */
void store_add_owner(struct str *out)
{
	auto_free char *path = user_path(FOLDER_DATA, "owner"), *folder = path_parent(path);
	auto_error struct error ignored = { 0 };
	char text[64] = { 0 };
	uint64_t number = 0;

	if (readlink(path, text, 1) < 0 && getrandom(&number, sizeof(number), 0) > 0 &&
	    make_folders(folder, 0700, &ignored) == 0) {
		auto_free char *fresh = xformat("%016" PRIx64, number);

		/* A link comes into being whole, and only the first one does. */
		if (symlink(fresh, path) < 0 && errno != EEXIST)
			return;
	}
	if (readlink(path, text, sizeof(text) - 1) > 0)
		str_add_text(out, text);
}

/* Several people can share an engine, and each knows only their own manifests. */
char *store_prefix(const struct engine *engine)
{
	auto_free char *cache = user_path(FOLDER_CACHE, "");
	auto_str struct str owner = { 0 };

	if (!engine->has_images)
		return xstrdup("repro-");
	store_add_owner(&owner);
	str_add_text(&owner, cache);
	return xformat("repro-%.8s-", hash_text(owner.data).hex);
}

static char *store_file(const char *store, const char *ending)
{
	auto_free char *name = xformat("layers/%s.%s", store, ending);

	return user_path(FOLDER_CACHE, name);
}

char *store_manifest_path(const char *store)
{
	return store_file(store, "json");
}

char *store_lock_path(const char *store)
{
	return store_file(store, "lock");
}

int store_try_lock(int *fd, const char *store, int kind, struct error *err)
{
	auto_free char *path = store_lock_path(store);

	return shared_build_try_lock(fd, path, kind, err);
}

int store_lock_to_remove(int *fd, const char *store, struct error *err)
{
	auto_free char *path = store_lock_path(store);

	return shared_build_lock_to_remove(fd, path, err);
}

int store_exists(struct engine *engine, const char *store, struct error *err)
{
	auto_items struct items found = { 0 };

	if (engine->ops->list(&found, engine, ITEM_STORE, store, err) < 0)
		return -1;
	return found.count > 0;
}

int store_discard(struct engine *engine, const char *store, struct error *err)
{
	auto_free char *manifest = store_manifest_path(store);

	if (remove_tree(manifest, err) < 0)
		return -1;
	return engine->ops->remove(engine, ITEM_STORE, store, err);
}

int store_remove(struct engine *engine, const char *store, struct error *err)
{
	auto_free char *lock = store_lock_path(store);

	if (store_discard(engine, store, err) < 0)
		return -1;
	return remove_tree(lock, err);
}
