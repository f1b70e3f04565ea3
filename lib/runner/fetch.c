#include "runner/fetch.h"

#include "env/pulled.h"
#include "runner/identity.h"
#include "trial/removal.h"

void holdings_add_trial(struct holdings *holdings, const struct trial *trial)
{
	const struct environment *environment = &trial->environment;
	struct holdings found = { .store_is_new = environment->layer.is_new };

	if (environment->layer.store)
		found.store = xstrdup(environment->layer.store);
	if (environment->image.id && environment->pin.pulled)
		found.new_image = xstrdup(environment->pin.pulled);
	if (environment->system.copy.is_new)
		found.new_copy = xstrdup(environment->system.copy.reference);
	holdings_merge(holdings, &found);
}

void holdings_merge(struct holdings *holdings, struct holdings *more)
{
	if (more->store && (more->store_is_new || !holdings->store_is_new)) {
		set_owned(&holdings->store, TAKE(more->store));
		holdings->store_is_new = more->store_is_new;
	}
	if (more->new_image)
		set_owned(&holdings->new_image, TAKE(more->new_image));
	if (more->new_copy)
		set_owned(&holdings->new_copy, TAKE(more->new_copy));
	holdings_clear(more);
}

void holdings_clear(struct holdings *holdings)
{
	free(holdings->store);
	free(holdings->new_image);
	free(holdings->new_copy);
	*holdings = (struct holdings){ 0 };
}

static struct fetch *find_identity(const struct fetches *fetches, const struct hash *identity)
{
	for (size_t i = 0; i < fetches->count; i++)
		if (streq(fetches->items[i]->identity.hex, identity->hex))
			return fetches->items[i];
	return NULL;
}

struct fetch *fetches_find(const struct fetches *fetches, const struct env_spec *environment)
{
	const struct hash identity = identity_of_environment(environment);

	return find_identity(fetches, &identity);
}

struct fetch *fetches_add(struct fetches *fetches, const struct env_spec *environment,
			  const char *engine)
{
	const struct hash identity = identity_of_environment(environment);
	struct fetch *fetch = find_identity(fetches, &identity);

	if (!fetch) {
		fetch = xcalloc(1, sizeof(*fetch));
		*fetch = (struct fetch){ .identity = identity,
					 .entry = entry_with_image(environment->entry) };
		*APPEND(fetches->items, fetches->count) = fetch;
	}
	set_owned(&fetch->engine, copy_or_null(engine));
	fetch->is_released = false;
	return fetch;
}

void fetches_end_batch(struct fetches *fetches)
{
	for (size_t i = 0; i < fetches->count; i++) {
		struct fetch *fetch = fetches->items[i];

		if (fetch->failure.message)
			fetch->state = FETCH_NEEDED;
		error_clear(&fetch->failure);
	}
}

void fetches_clear(struct fetches *fetches)
{
	for (size_t i = 0; i < fetches->count; i++) {
		free(fetches->items[i]->engine);
		holdings_clear(&fetches->items[i]->holdings);
		free(fetches->items[i]);
	}
	free(fetches->items);
}

void fetch_run(struct holdings *out, const struct trial_plan *plan, struct error *failure)
{
	CLEANUP(trial_clear) struct trial trial = { 0 };

	trial_init(&trial, plan);
	/* What is wrong with one script's folder, or one cell's GPU, is for each cell to find. */
	if (trial_prepare(&trial, plan, failure) == 0 || failure->cause == CAUSE_WORKSPACE ||
	    failure->cause == CAUSE_GPU)
		error_clear(failure);
	holdings_add_trial(out, &trial);
}

void fetch_hold(struct fetch *fetch, struct holdings *found)
{
	fetch->was_installed |= found->store != NULL;
	holdings_merge(&fetch->holdings, found);
}

typedef int item_remover(const struct context *context, const char *name, struct error *err);

static int remove_copy(const struct context *context, const char *name, struct error *err)
{
	return system_image_remove(context->engine, name, err);
}

static int remove_pulled(const struct context *context, const char *name, struct error *err)
{
	return pulled_remove(context->engine, name, err);
}

static int remove_item(const struct fetches *fetches, struct fetch *fetch, item_remover *remover,
		       const char *name, struct error *err)
{
	auto_engine struct engine *engine = NULL;

	fetch->state = FETCH_NEEDED;
	if (engine_open(&engine, fetch->engine, fetches->cancel, err) < 0)
		return -1;

	const struct context context = { .engine = engine,
					 .guest = fetches->guest,
					 .progress = fetches->progress };
	return remover(&context, name, err);
}

int fetch_remove_packages(const struct fetches *fetches, struct fetch *fetch, struct error *err)
{
	auto_free char *store = TAKE(fetch->holdings.store);

	fetch->holdings.store_is_new = false;
	return store ? remove_item(fetches, fetch, removal_remove_layer, store, err) : 0;
}

/* Takes the name, which may be NULL. */
static void drop_item(const struct fetches *fetches, struct fetch *fetch, item_remover *remover,
		      char *owned_name)
{
	auto_free char *name = owned_name;
	auto_error struct error err = { 0 };

	if (name && remove_item(fetches, fetch, remover, name, &err) < 0)
		progress_notice(fetches->progress, _("%s was not dropped: %s"), name, err.message);
}

static bool is_image_needed(const struct fetches *fetches, const struct catalog_entry *entry)
{
	for (size_t i = 0; i < fetches->count; i++)
		if (fetches->items[i]->entry == entry && !fetches->items[i]->is_released)
			return true;
	return false;
}

void fetch_drop(const struct fetches *fetches, struct fetch *fetch, bool keep_image)
{
	fetch->is_released = true;
	if (fetch->holdings.store_is_new)
		drop_item(fetches, fetch, removal_remove_layer, TAKE(fetch->holdings.store));
	fetch->holdings.store_is_new = false;
	if (keep_image || is_image_needed(fetches, fetch->entry))
		return;
	/* Any one of the environments on that image may have copied or pulled it. Copies go first.
	 */
	for (size_t i = 0; i < fetches->count; i++) {
		struct fetch *other = fetches->items[i];

		if (other->entry == fetch->entry)
			drop_item(fetches, other, remove_copy, TAKE(other->holdings.new_copy));
	}
	for (size_t i = 0; i < fetches->count; i++) {
		struct fetch *other = fetches->items[i];

		if (other->entry == fetch->entry)
			drop_item(fetches, other, remove_pulled, TAKE(other->holdings.new_image));
	}
}
