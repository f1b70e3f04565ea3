#include "env/layer.h"

#include "base/file.h"
#include "base/hash.h"
#include "env/package_store.h"
#include "env/shared_build.h"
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

/* One call of layer_obtain(). */
struct search {
	struct layer *layer;
	struct engine *engine;
	const struct layer_request *request;
};

/* Returns 1, and fills the layer's contents, if the layer is whole. */
static int find(void *context, struct error *err)
{
	const struct search *search = context;
	struct layer *layer = search->layer;
	auto_layer_contents struct layer_contents contents = { 0 };

	layer_contents_clear(&layer->contents);
	if ((search->request->rebuild && !layer->is_new) || !read_manifest(&contents, layer->store))
		return 0;

	int whole = is_whole(&contents, layer->store, search->engine, err);

	if (whole > 0) {
		layer->contents = contents;
		contents = (struct layer_contents){ 0 };
	}
	return whole;
}

/* The container of a builder that was killed takes a moment to let go of the store. */
static int discard_patiently(struct engine *engine, const char *store, struct error *err)
{
	for (int attempt = 0; store_discard(engine, store, err) < 0; attempt++)
		if (err->code != ERROR_PASSING || attempt == 100 ||
		    pause_for(LOCK_RETRY_MS, engine->cancel, err) < 0)
			return -1;
	return 0;
}

static int build(void *context, struct error *err)
{
	const struct search *search = context;
	const struct layer_request *request = search->request;
	struct engine *engine = search->engine;
	struct layer *layer = search->layer;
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
	    write_manifest(layer->store, &contents, err) == 0) {
		layer->is_new = true;
		return 0;
	}
	store_discard(engine, layer->store, &ignored);
	/* The next attempt is to get the same versions too. */
	if (repairs)
		write_manifest(layer->store, &old, &ignored);
	return -1;
}

int layer_obtain(struct layer *out, struct engine *engine, const struct layer_request *request,
		 struct progress *progress, struct error *err)
{
	auto_free char *identity = xformat("%s\n%s", engine->address, request->identity);
	auto_free char *prefix = store_prefix(engine);

	*out = (struct layer){ .store = xformat("%s%.24s", prefix, hash_text(identity).hex),
			       .lock = -1,
			       .packages_lock = -1 };
	if (package_store_hold(&out->packages_lock, engine, err) < 0)
		return -1;

	auto_free char *lock_path = store_lock_path(out->store);
	struct search search = { .layer = out, .engine = engine, .request = request };
	const struct shared_build thing = {
		.lock_path = lock_path,
		.waiting =
			_("waiting for another repro that is building or using this environment"),
		.find = find,
		.build = request->build ? build : NULL,
		.context = &search,
	};
	int found = shared_build_obtain(&out->lock, &thing, engine, progress, err);

	if (found < 0)
		return -1;
	if (!found)
		layer_clear(out);
	else if (engine->forgets_stores)
		/* Each pod installs again, and the cluster's settings may have changed. */
		out->contents.is_shared = request->may_share;
	return 0;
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
