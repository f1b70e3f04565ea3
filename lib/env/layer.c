#include "env/layer.h"

#include <sys/file.h>

#include "base/file.h"
#include "base/hash.h"
#include "env/package_store.h"
#include "env/store.h"

/* Format 1 is a layer with its files in its own store. Format 2 has them in the package store. */
#define OWN_FORMAT 1
#define SHARED_FORMAT 2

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
	auto_free char *path = store_manifest_path(store);
	auto_error struct error ignored = { 0 };
	auto_json json_t *manifest = NULL;

	json_read_file(&manifest, path, 4 * MIB, &ignored);

	int64_t format = json_get_integer(manifest, "format");
	if (format != OWN_FORMAT && format != SHARED_FORMAT)
		return false;
	out->id = xstrdup(json_get_text(manifest, "id"));
	out->bytes = json_get_integer(manifest, "bytes");
	out->is_shared = format == SHARED_FORMAT;
	out->is_cpu_only = json_is_true(json_object_get(manifest, "cpu_only"));
	out->is_damaged = json_is_true(json_object_get(manifest, "damaged"));
	map_set_from_json(&out->installed, json_object_get(manifest, "installed"));
	map_set_from_json(&out->spares, json_object_get(manifest, "spares"));
	json_get_texts(&out->notes, manifest, "notes");
	return true;
}

static int write_manifest(const char *store, const struct layer_contents *contents,
			  struct error *err)
{
	auto_free char *path = store_manifest_path(store);
	auto_json json_t *manifest = must(json_pack(
		"{si ss so so sI so sb sb}", "format",
		contents->is_shared ? SHARED_FORMAT : OWN_FORMAT, "id", contents->id, "installed",
		map_as_json(&contents->installed), "notes", json_texts(&contents->notes), "bytes",
		(json_int_t)contents->bytes, "spares", map_as_json(&contents->spares), "cpu_only",
		contents->is_cpu_only, "damaged", contents->is_damaged));

	return json_write_file(path, manifest, 0, 0644, err);
}

/* Returns 1 if the engine has all that the manifest speaks of. */
static int is_whole(const struct layer_contents *contents, const char *store, struct engine *engine,
		    struct error *err)
{
	auto_free char *packages = package_store_name(engine);

	if (contents->is_damaged)
		return 0;

	int exists = store_exists(engine, store, err);
	if (exists <= 0 || !contents->is_shared || engine->forgets_stores)
		return exists;
	return store_exists(engine, packages, err);
}

/* Returns 1, and fills `out`, if the layer is whole. */
static int load(struct layer_contents *out, const char *store, struct engine *engine,
		struct error *err)
{
	auto_layer_contents struct layer_contents contents = { 0 };
	int whole = read_manifest(&contents, store) ? is_whole(&contents, store, engine, err) : 0;

	if (whole > 0) {
		*out = contents;
		contents = (struct layer_contents){ 0 };
	}
	return whole;
}

/* The container of a builder that was killed takes a moment to let go of the store. */
static int discard_patiently(struct engine *engine, const char *store, struct error *err)
{
	for (int attempt = 0; store_discard(engine, store, err) < 0; attempt++)
		if (err->code != ERROR_PASSING || attempt == 100 ||
		    pause_for(STORE_RETRY_MS, engine->cancel, err) < 0)
			return -1;
	return 0;
}

static int build(struct layer *layer, struct engine *engine, const struct layer_request *request,
		 struct error *err)
{
	auto_free char *now = timestamp_now();
	auto_layer_contents struct layer_contents contents = {
		.id = xformat("%s %s %d", layer->store, now, gettid()),
		.is_shared = request->may_share
	};
	auto_layer_contents struct layer_contents old = { 0 };
	auto_error struct error ignored = { 0 };
	bool repairs = !request->rebuild && read_manifest(&old, layer->store) && old.is_damaged;

	if (discard_patiently(engine, layer->store, err) < 0)
		return -1;
	if (request->build(&contents, layer, repairs ? &old : NULL, request->context, err) == 0 &&
	    write_manifest(layer->store, &contents, err) == 0)
		return 0;
	store_discard(engine, layer->store, &ignored);
	/* The next attempt is to get the same versions too. */
	if (repairs)
		write_manifest(layer->store, &old, &ignored);
	return -1;
}

/* Returns 1 with the lock held, shared, if the layer is there to use. */
static int try_to_use(struct layer *layer, struct engine *engine, struct error *err)
{
	int locked = store_try_lock(&layer->lock, layer->store, LOCK_SH, err);

	if (locked <= 0)
		return locked;
	return load(&layer->contents, layer->store, engine, err);
}

/* Returns 1 if we built it, and 0 if another process holds it or has just built it. */
static int try_to_build(struct layer *layer, struct engine *engine,
			const struct layer_request *request, struct error *err)
{
	auto_layer_contents struct layer_contents existing = { 0 };
	int locked = store_try_lock(&layer->lock, layer->store, LOCK_EX, err);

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
			       .lock = -1,
			       .packages_lock = -1 };
	if (package_store_hold(&out->packages_lock, engine, err) < 0)
		return -1;
	for (int round = 0; built >= 0; round++) {
		int usable = request->rebuild && !built ? 0 : try_to_use(out, engine, err);

		out->is_new = built > 0;
		/* Each pod installs again, and the cluster's settings may have changed. */
		if (engine->forgets_stores)
			out->contents.is_shared = request->may_share;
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
		if (pause_for(STORE_RETRY_MS + gettid() % STORE_RETRY_MS, engine->cancel, err) < 0)
			return -1;
	}
	return -1;
}

void layer_mark_damaged(const struct layer *layer)
{
	struct layer_contents marked = layer->contents;
	auto_error struct error ignored = { 0 }; /* then the next run finds the damage again */

	marked.is_damaged = true;
	write_manifest(layer->store, &marked, &ignored);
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
	if (layer->store) {
		close_fd(&layer->lock);
		close_fd(&layer->packages_lock);
	}
	free(layer->store);
	layer_contents_clear(&layer->contents);
	*layer = (struct layer){ 0 };
}

int layer_list(struct items *out, struct engine *engine, struct error *err)
{
	auto_free char *prefix = store_prefix(engine), *packages = package_store_name(engine);
	auto_items struct items stores = { 0 };

	if (engine->ops->list(&stores, engine, ITEM_STORE, prefix, err) < 0)
		return -1;
	for (size_t i = 0; i < stores.count; i++) {
		auto_layer_contents struct layer_contents contents = { .bytes = -1 };

		read_manifest(&contents, stores.items[i].name);
		if (!streq(stores.items[i].name, packages))
			items_add(out, stores.items[i].name, contents.bytes);
	}
	return 0;
}
