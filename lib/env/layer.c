#include "env/layer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"

#define LAYER_FORMAT 1
#define RETRY_MS 100

/* Made once. Containers from one image can share an engine, a machine id and a home folder's name.
 */
static void add_owner(struct str *out)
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
static char *store_prefix(const struct engine *engine)
{
	auto_free char *cache = user_path(FOLDER_CACHE, "");
	auto_str struct str owner = { 0 };

	if (!engine->has_images)
		return xstrdup("repro-");
	add_owner(&owner);
	str_add_text(&owner, cache);
	return xformat("repro-%.8s-", hash_text(owner.data).hex);
}

static char *layer_file(const char *store, const char *ending)
{
	auto_free char *name = xformat("layers/%s.%s", store, ending);

	return user_path(FOLDER_CACHE, name);
}

/* Returns 1 with the lock in *fd, or 0 if someone else has it. */
static int try_lock(int *fd, const char *store, int kind, struct error *err)
{
	auto_free char *path = layer_file(store, "lock"), *folder = path_parent(path);
	struct stat held, named;

	close_fd(fd);
	if (make_folders(folder, 0700, err) < 0)
		return -1;
	if ((*fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
		return error_errno(err, "cannot write '%s'", path);
	if (flock(*fd, kind | LOCK_NB) < 0 && errno != EWOULDBLOCK)
		return error_errno(err, "cannot lock '%s'", path);
	/* Removing a layer unlinks its lock, and a lock on that file would exclude nobody. */
	if (flock(*fd, kind | LOCK_NB) == 0 && fstat(*fd, &held) == 0 && stat(path, &named) == 0 &&
	    held.st_ino == named.st_ino)
		return 1;
	close_fd(fd);
	return 0;
}

static json_t *read_manifest(const char *store)
{
	auto_free char *path = layer_file(store, "json");
	auto_error struct error ignored = { 0 };
	auto_json json_t *manifest = NULL;

	json_read_file(&manifest, path, 4 * MIB, &ignored);
	return json_get_integer(manifest, "format") == LAYER_FORMAT ? TAKE(manifest) : NULL;
}

/* Returns 1 if the layer is whole. `docker volume prune` removes stores behind our back. */
static int load(struct layer *layer, struct engine *engine, struct error *err)
{
	auto_json json_t *manifest = read_manifest(layer->store);
	auto_items struct items found = { 0 };

	if (manifest && engine->ops->list(&found, engine, ITEM_STORE, layer->store, err) < 0)
		return -1;
	if (found.count)
		layer->manifest = TAKE(manifest);
	return found.count > 0;
}

static int discard(struct engine *engine, const char *store, struct error *err)
{
	auto_free char *manifest = layer_file(store, "json");

	return remove_tree(manifest, err) < 0 ? -1
					      : engine->ops->remove(engine, ITEM_STORE, store, err);
}

/* The container of a builder that was killed takes a moment to let go of the store. */
static int discard_patiently(struct engine *engine, const char *store, struct error *err)
{
	for (int attempt = 0; discard(engine, store, err) < 0; attempt++)
		if (err->code != ERROR_PASSING || attempt == 100 ||
		    pause_for(RETRY_MS, engine->cancel, err) < 0)
			return -1;
	return 0;
}

static int build(struct layer *layer, struct engine *engine, const struct layer_request *request,
		 struct error *err)
{
	auto_free char *path = layer_file(layer->store, "json"), *now = timestamp_now();
	auto_free char *id = xformat("%s %s %d", layer->store, now, gettid());
	auto_json json_t *manifest = json_pack("{si ss}", "format", LAYER_FORMAT, "id", id);
	auto_error struct error ignored = { 0 };

	if (discard_patiently(engine, layer->store, err) < 0)
		return -1;
	if (request->build(manifest, layer, request->context, err) == 0 &&
	    json_write_file(path, manifest, 0, 0644, err) == 0)
		return 0;
	discard(engine, layer->store, &ignored);
	return -1;
}

/* Returns 1 with the lock held, shared, if the layer is there to use. */
static int try_to_use(struct layer *layer, struct engine *engine, struct error *err)
{
	int locked = try_lock(&layer->lock, layer->store, LOCK_SH, err);

	return locked > 0 ? load(layer, engine, err) : locked;
}

/* Returns 1 if we built it, and 0 if another process holds it or has just built it. */
static int try_to_build(struct layer *layer, struct engine *engine,
			const struct layer_request *request, struct error *err)
{
	int locked = try_lock(&layer->lock, layer->store, LOCK_EX, err);
	int whole = locked > 0 && !request->rebuild ? load(layer, engine, err) : 0;

	json_decref(TAKE(layer->manifest));
	if (locked < 0 || whole < 0)
		return -1;
	if (!locked || whole)
		return 0;
	return build(layer, engine, request, err) < 0 ? -1 : 1;
}

/* This polls, since whoever builds a layer goes on to hold its lock, shared, for their whole run.
 */
int layer_obtain(struct layer *out, struct engine *engine, const struct layer_request *request,
		 struct progress *progress, struct error *err)
{
	auto_free char *identity = xformat("%s\n%s", engine->address, request->identity);
	auto_free char *prefix = store_prefix(engine);
	int built = 0;

	*out = (struct layer){ .store = xformat("%s%.24s", prefix, hash_text(identity).hex),
			       .lock = -1 };
	for (int round = 0; built >= 0; round++) {
		int usable = request->rebuild && !built ? 0 : try_to_use(out, engine, err);

		out->is_new = built > 0;
		if (usable)
			return usable < 0 ? -1 : 0;
		if (!request->build) {
			layer_clear(out);
			return 0;
		}
		if (built && out->lock >= 0)
			return error_set(err,
					 "the engine has lost the environment that was just built");
		if (!built && (built = try_to_build(out, engine, request, err)))
			continue;
		close_fd(&out->lock);
		if (round == 5)
			progress->notice(
				progress,
				"waiting for another repro that is building or using this environment");
		if (pause_for(RETRY_MS + gettid() % RETRY_MS, engine->cancel, err) < 0)
			return -1;
	}
	return -1;
}

bool layer_has_package(const struct layer *layer, const char *prefix)
{
	const char *name;
	json_t *version;

	json_object_foreach(json_object_get(layer ? layer->manifest : NULL, "installed"), name,
			    version)
		if (starts_with(name, prefix))
			return true;
	return false;
}

void layer_clear(struct layer *layer)
{
	if (layer->store)
		close_fd(&layer->lock);
	free(layer->store);
	json_decref(layer->manifest);
	*layer = (struct layer){ 0 };
}

int layer_list(struct items *out, struct engine *engine, struct error *err)
{
	auto_free char *prefix = store_prefix(engine);

	if (engine->ops->list(out, engine, ITEM_STORE, prefix, err) < 0)
		return -1;
	for (size_t i = 0; i < out->count; i++) {
		auto_json json_t *manifest = read_manifest(out->items[i].name);

		if (manifest)
			out->items[i].bytes = json_get_integer(manifest, "bytes");
	}
	return 0;
}

int layer_remove(struct engine *engine, const char *store, struct error *err)
{
	auto_free char *path = layer_file(store, "lock");
	auto_close int lock = -1;
	int state = try_lock(&lock, store, LOCK_EX, err);

	if (state <= 0)
		return state < 0 ? -1 : error_set_code(err, ERROR_PASSING, "it is in use");
	return discard(engine, store, err) < 0 ? -1 : remove_tree(path, err);
}
