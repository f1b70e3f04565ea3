#include "trial/removal.h"

#include <sys/file.h>

#include "base/file.h"
#include "env/package_store.h"
#include "env/store.h"
#include "trial/install.h"

int removal_claim_packages(int *fd, const struct engine *engine, struct error *err)
{
	auto_free char *name = package_store_name(engine);

	/* A cluster's claim is the operator's, and other people use it. */
	if (engine->is_cluster)
		return 0;
	return store_try_lock(fd, name, LOCK_EX, err);
}

int removal_remove_store(struct engine *engine, const char *store, struct error *err)
{
	auto_close int lock = -1;

	if (store_lock_to_remove(&lock, store, err) < 0)
		return -1;
	return store_remove(engine, store, err);
}

/* Returns 1 if that layer was the last, and the package store is now gone. */
static int remove_with_last_layer(struct engine *engine, struct error *err)
{
	auto_free char *name = package_store_name(engine);
	auto_items struct items layers = { 0 };
	auto_close int lock = -1;
	int claimed = removal_claim_packages(&lock, engine, err);

	if (claimed <= 0)
		return claimed;
	if (layer_list(&layers, engine, err) < 0)
		return -1;
	if (layers.count)
		return 0;
	return store_remove(engine, name, err) < 0 ? -1 : 1;
}

/* With no image left to run on, the tree stays until the whole package store goes. */
static int remove_tree_of(const struct context *context, const char *store, struct error *err)
{
	auto_package_store_notes struct package_store_notes notes = { 0 };
	struct engine *engine = context->engine;
	auto_close int lock = -1;

	if (package_store_hold(&lock, engine, err) < 0)
		return -1;
	package_store_read_notes(&notes, engine);
	strv_foreach(name, &notes.images) {
		auto_image struct image image = { 0 };

		if (engine->ops->resolve(&image, engine, *name, RESOLVE_LOCAL, NULL, err) < 0)
			return -1;
		if (image.id)
			return install_remove_tree(context, &image, store, err);
	}
	return 0;
}

int removal_remove_layer(const struct context *context, const char *store, struct error *err)
{
	struct engine *engine = context->engine;
	auto_close int lock = -1;

	if (store_lock_to_remove(&lock, store, err) < 0 || store_discard(engine, store, err) < 0)
		return -1;

	int is_done = engine->lacks_package_store ? 1 : remove_with_last_layer(engine, err);
	if (is_done < 0 || (!is_done && remove_tree_of(context, store, err) < 0))
		return -1;
	return store_remove(engine, store, err);
}
