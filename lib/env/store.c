#include "env/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"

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

int store_try_lock(int *fd, const char *store, int kind, struct error *err)
{
	auto_free char *path = store_file(store, "lock"), *folder = path_parent(path);
	struct stat held, named;

	close_fd(fd);
	if (make_folders(folder, 0700, err) < 0)
		return -1;
	if ((*fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
		return error_errno(err, "cannot write '%s'", path);
	if (flock(*fd, kind | LOCK_NB) < 0 && errno != EWOULDBLOCK)
		return error_errno(err, "cannot lock '%s'", path);
	/* Removing a store unlinks its lock, and a lock on that file would exclude nobody. */
	if (flock(*fd, kind | LOCK_NB) == 0 && fstat(*fd, &held) == 0 && stat(path, &named) == 0 &&
	    held.st_ino == named.st_ino)
		return 1;
	close_fd(fd);
	return 0;
}

int store_lock_to_remove(int *fd, const char *store, struct error *err)
{
	int locked = store_try_lock(fd, store, LOCK_EX, err);

	if (!locked)
		return error_set_code(err, ERROR_PASSING, "it is in use");
	return locked < 0 ? -1 : 0;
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
	auto_free char *lock = store_file(store, "lock");

	if (store_discard(engine, store, err) < 0)
		return -1;
	return remove_tree(lock, err);
}
