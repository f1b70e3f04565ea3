#include "runner/venue.h"

#include "env/version.h"
#include "record/old.h"
#include "trial/install.h"

void venue_add_installed(struct env_spec *venue, const json_t *cell)
{
	const json_t *pip = json_object_get(json_object_get(cell, "environment"), "pip");
	json_t *installed = json_object_get(pip, "installed"), *version;
	const char *name;

	json_object_foreach(installed, name, version)
		env_spec_pin(venue, name, json_get_text(installed, name));
	venue->recipe.no_deps = true;
}

struct env_spec venue_request(const struct env_spec *venue, const struct catalog *catalog)
{
	struct env_spec borrowed = *venue;

	borrowed.catalog = catalog;
	return borrowed;
}

json_t *venue_run(const struct env_spec *venue, const struct catalog *catalog,
		  const struct trial_plan *like, struct seeds seeds, bool until_reproduced)
{
	const struct env_spec request = venue_request(venue, catalog);
	struct trial_plan plan = *like;
	CLEANUP(sweep_clear)
	struct sweep sweep = { .plan = &plan, .seeds = seeds, .time_limit_ms = plan.sweep_ms };

	plan.environment = &request;
	sweep_run(&sweep, seeds.count, until_reproduced);
	return sweep_cell(&sweep);
}

void venue_drop(const struct env_spec *venue, const struct catalog *catalog,
		const struct trial_plan *like)
{
	const struct env_spec request = venue_request(venue, catalog);
	CLEANUP(trial_clear) struct trial trial = { 0 };
	auto_error struct error ignored = { 0 }; /* `repro gc` will find it */
	struct trial_plan plan = *like;

	plan.environment = &request;
	trial_init(&trial, &plan);
	if (trial_prepare(&trial, &plan, &ignored) < 0 || !trial.environment.layer.store)
		return;

	auto_free char *store = xstrdup(trial.environment.layer.store);

	layer_clear(&trial.environment.layer);
	layer_remove(trial.engine, store, &ignored);
}

int venue_list_releases(json_t **out, const struct catalog *catalog,
			const struct catalog_entry *entry, const char *package, bool allow_source,
			const struct trial_plan *like, struct error *err)
{
	CLEANUP(recipe_clear) struct recipe question = { .allow_source = allow_source };
	auto_engine struct engine *engine = NULL;
	auto_image struct image helper = { 0 };
	auto_strv struct strv also = { 0 }, notes = { 0 };
	auto_json json_t *lists = NULL;

	if (recipe_add_plain(&question, package, err) < 0 ||
	    engine_open(&engine, like->settings->engine, like->cancel, err) < 0)
		return -1;

	const struct context context = { engine, like->guest, like->progress };

	strv_add(&also, "days");
	if (obtain_any_python(&helper, &context, catalog, entry, err) < 0 ||
	    install_list_releases(&lists, &notes, &context, &helper, &question, &also, err) < 0)
		return -1;
	*out = json_incref(json_array_get(lists, 0));
	return json_array_size(*out) ? 0 : error_set(err, "the index lists no %s", package);
}
