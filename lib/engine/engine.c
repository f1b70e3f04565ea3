/* What every engine shares. */
#include "engine/engine.h"

#include "base/file.h"

#define MOST_ATTEMPTS 3

void image_clear(struct image *image)
{
	free(image->id);
	free(image->digest);
	free(image->python);
	free(image->reference);
	strv_clear(&image->start.entrypoint);
	free(image->start.folder);
	*image = (struct image){ 0 };
}

void items_add(struct items *items, const char *name, int64_t bytes)
{
	*APPEND(items->items, items->count) =
		(struct item){ .name = xstrdup(name), .bytes = bytes };
}

int items_add_folder(struct items *items, const char *folder, const char *prefix, struct error *err)
{
	auto_strv struct strv names = { 0 };

	if (path_exists(folder) && list_folder(&names, folder, err) < 0)
		return -1;
	strv_foreach(name, &names)
		if (starts_with(*name, prefix))
			items_add(items, *name, -1);
	return 0;
}

void items_clear(struct items *items)
{
	for (size_t i = 0; i < items->count; i++)
		free(items->items[i].name);
	free(items->items);
	*items = (struct items){ 0 };
}

int64_t local_memory(void)
{
	return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

bool engine_retries(const struct error *failure, int attempts)
{
	return attempts < MOST_ATTEMPTS &&
	       (failure->cause == CAUSE_EVICTED || failure->cause == CAUSE_CONNECTION);
}

void engine_sweep(struct engine *engine)
{
	auto_error struct error ignored = { 0 };
	auto_items struct items left = { 0 };

	if (!engine->is_cluster)
		engine->ops->list(&left, engine, ITEM_CONTAINER, NULL, &ignored);
	for (size_t i = 0; i < left.count; i++)
		engine->ops->remove(engine, ITEM_CONTAINER, left.items[i].name, &ignored);
}

void engine_close(struct engine **engine)
{
	struct engine *closing = TAKE(*engine);

	if (!closing)
		return;
	free(closing->version);
	free(closing->address);
	free(closing->data_folder);
	free(closing->passed_over);
	free(closing->caveat);
	closing->ops->close(closing);
}

bool engine_is_lost(enum cause cause)
{
	return cause == CAUSE_ENGINE || cause == CAUSE_CONNECTION;
}
