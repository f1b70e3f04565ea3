#include "engine/engine.h"

#include "base/file.h"
#include "base/suggest.h"
#include "engine/bwrap/bwrap.h"
#include "engine/docker/docker.h"
#include "engine/kube/kube.h"

#define MOST_ATTEMPTS 3

static const struct kind {
	const char *name;
	int (*open)(struct engine **out, int cancel, struct error *);
} kinds[] = { { "docker", docker_open }, { "bwrap", bwrap_open }, { "kubernetes", kube_open } };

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
	*APPEND(items->items, items->count) = (struct item){ xstrdup(name), bytes };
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

static int find_kind(const struct kind **out, const char *name, struct error *err)
{
	struct suggestion nearest = { .typed = name };

	for (*out = kinds; *out < kinds + COUNT(kinds); ++*out) {
		if (streq(name, (*out)->name))
			return 0;
		suggestion_offer(&nearest, (*out)->name);
	}

	auto_free char *hint = suggestion_text(&nearest, "");
	return error_usage(err, "unknown engine '%s'%s", name,
			   *hint ? hint : "; use docker (also for Podman), bwrap or kubernetes");
}

int engine_check_name(const char *name, struct error *err)
{
	const struct kind *kind;

	return find_kind(&kind, name, err);
}

const char *engine_default(void)
{
	/* An engine that is remote, or there and unwell, was meant. */
	return docker_is_absent() ? ENGINE_FALLBACK : "docker";
}

/* bwrap, with the reason why it is not Docker. */
static int open_fallback(struct engine **out, int cancel, struct error *err)
{
	auto_engine struct engine *docker = NULL;
	auto_error struct error second = { 0 };

	if (docker_open(&docker, cancel, err) == 0) {
		error_fill(err, ERROR_OTHER, "no Docker engine answered when this command began");
		error_add_advice(err, "run it again");
	}
	if (bwrap_open(out, cancel, &second) < 0) {
		error_add_advice(err, "%s; or, to do without Docker, %s",
				 err->advice ? err->advice : "start Docker",
				 second.advice ? second.advice : "run 'repro doctor'");
		set_owned(&err->message, xformat("%s; and %s", err->message, second.message));
		return -1;
	}
	(*out)->passed_over = TAKE(err->message);
	error_clear(err);
	return 0;
}

int engine_open(struct engine **out, const char *name, int cancel, struct error *err)
{
	static const struct kind fallback = { ENGINE_FALLBACK, open_fallback };
	const struct kind *kind = &fallback;

	if (!name)
		name = engine_default();
	if (!streq(name, ENGINE_FALLBACK) && find_kind(&kind, name, err) < 0)
		return -1;
	return kind->open(out, cancel, err) < 0 ? error_blame(err, CAUSE_ENGINE) : 0;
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
