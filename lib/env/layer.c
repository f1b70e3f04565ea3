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

/*
 * Append a random name for this user, which is made once. Containers from one image can share an
 * engine, a machine id and a home folder's name.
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

void layer_contents_clear(struct layer_contents *contents)
{
	free(contents->id);
	map_clear(&contents->installed);
	map_clear(&contents->spares);
	strv_clear(&contents->notes);
	*contents = (struct layer_contents){ 0 };
}

/* Returns false, with `out` untouched, if the store has no manifest that can be read. */
static bool read_manifest(struct layer_contents *out, const char *store)
{
	auto_free char *path = layer_file(store, "json");
	auto_error struct error ignored = { 0 };
	auto_json json_t *manifest = NULL;

	json_read_file(&manifest, path, 4 * MIB, &ignored);
	if (json_get_integer(manifest, "format") != LAYER_FORMAT)
		return false;
	out->id = xstrdup(json_get_text(manifest, "id"));
	out->bytes = json_get_integer(manifest, "bytes");
	map_set_from_json(&out->installed, json_object_get(manifest, "installed"));
	map_set_from_json(&out->spares, json_object_get(manifest, "spares"));
	json_get_texts(&out->notes, manifest, "notes");
	return true;
}

static int write_manifest(const char *store, const struct layer_contents *contents,
			  struct error *err)
{
	auto_free char *path = layer_file(store, "json");
	auto_json json_t *manifest = must(json_pack(
		"{si ss so so sI so}", "format", LAYER_FORMAT, "id", contents->id, "installed",
		map_as_json(&contents->installed), "notes", json_texts(&contents->notes), "bytes",
		(json_int_t)contents->bytes, "spares", map_as_json(&contents->spares)));

	return json_write_file(path, manifest, 0, 0644, err);
}

/* Returns 1, and fills `out`, if the layer is whole. `docker volume prune` removes stores. */
static int load(struct layer_contents *out, const char *store, struct engine *engine,
		struct error *err)
{
	auto_layer_contents struct layer_contents contents = { 0 };
	auto_items struct items found = { 0 };

	if (!read_manifest(&contents, store))
		return 0;
	if (engine->ops->list(&found, engine, ITEM_STORE, store, err) < 0)
		return -1;
	if (!found.count)
		return 0;
	*out = contents;
	contents = (struct layer_contents){ 0 };
	return 1;
}

static int discard(struct engine *engine, const char *store, struct error *err)
{
	auto_free char *manifest = layer_file(store, "json");

	if (remove_tree(manifest, err) < 0)
		return -1;
	return engine->ops->remove(engine, ITEM_STORE, store, err);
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
	auto_free char *now = timestamp_now();
	auto_layer_contents struct layer_contents contents = {
		.id = xformat("%s %s %d", layer->store, now, gettid())
	};
	auto_error struct error ignored = { 0 };

	if (discard_patiently(engine, layer->store, err) < 0)
		return -1;
	if (request->build(&contents, layer, request->context, err) == 0 &&
	    write_manifest(layer->store, &contents, err) == 0)
		return 0;
	discard(engine, layer->store, &ignored);
	return -1;
}

/* Returns 1 with the lock held, shared, if the layer is there to use. */
static int try_to_use(struct layer *layer, struct engine *engine, struct error *err)
{
	int locked = try_lock(&layer->lock, layer->store, LOCK_SH, err);

	if (locked <= 0)
		return locked;
	return load(&layer->contents, layer->store, engine, err);
}

/* Returns 1 if we built it, and 0 if another process holds it or has just built it. */
static int try_to_build(struct layer *layer, struct engine *engine,
			const struct layer_request *request, struct error *err)
{
	auto_layer_contents struct layer_contents existing = { 0 };
	int locked = try_lock(&layer->lock, layer->store, LOCK_EX, err);

	if (locked <= 0)
		return locked;

	int whole = request->rebuild ? 0 : load(&existing, layer->store, engine, err);
	if (whole)
		return whole < 0 ? -1 : 0;
	return build(layer, engine, request, err) < 0 ? -1 : 1;
}

/* This polls, since whoever builds a layer then holds its lock, shared, for their whole run. */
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
				_("waiting for another repro that is building or using this environment"));
		if (pause_for(RETRY_MS + gettid() % RETRY_MS, engine->cancel, err) < 0)
			return -1;
	}
	return -1;
}

bool layer_is_finished(const struct layer *layer)
{
	return layer && layer->contents.id;
}

bool layer_has_package(const struct layer *layer, const char *prefix)
{
	if (!layer)
		return false;
	map_foreach(name, &layer->contents.installed)
		if (starts_with(name, prefix))
			return true;
	return false;
}

void layer_clear(struct layer *layer)
{
	if (layer->store)
		close_fd(&layer->lock);
	free(layer->store);
	layer_contents_clear(&layer->contents);
	*layer = (struct layer){ 0 };
}

int layer_list(struct items *out, struct engine *engine, struct error *err)
{
	auto_free char *prefix = store_prefix(engine);

	if (engine->ops->list(out, engine, ITEM_STORE, prefix, err) < 0)
		return -1;
	for (size_t i = 0; i < out->count; i++) {
		auto_layer_contents struct layer_contents contents = { 0 };

		if (read_manifest(&contents, out->items[i].name))
			out->items[i].bytes = contents.bytes;
	}
	return 0;
}

int layer_remove(struct engine *engine, const char *store, struct error *err)
{
	auto_free char *path = layer_file(store, "lock");
	auto_close int lock = -1;
	int state = try_lock(&lock, store, LOCK_EX, err);

	if (state < 0)
		return -1;
	if (!state)
		return error_set_code(err, ERROR_PASSING, "it is in use");
	if (discard(engine, store, err) < 0)
		return -1;
	return remove_tree(path, err);
}
