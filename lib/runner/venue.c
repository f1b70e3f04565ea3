#include "runner/venue.h"

#include "env/version.h"
#include "record/old.h"
#include "trial/install.h"

void venue_clear(struct venue *venue)
{
	free(venue->label);
	free(venue->python);
	free(venue->image_id);
	free(venue->digest);
	recipe_clear(&venue->recipe);
	*venue = (struct venue){ 0 };
}

const struct catalog_entry *release_image(const struct catalog *catalog,
					  const struct project *project, const char *version,
					  bool gpu)
{
	for (size_t i = 0; i < catalog->count; i++) {
		const struct catalog_entry *entry = catalog->entries[i];
		const char *own = entry_release(entry, project);

		if (own && entry->gpu == gpu && version_compare(own, version) == 0)
			return entry;
	}
	return NULL;
}

void venue_require(struct venue *venue, const char *requirement)
{
	auto_error struct error ignored = { 0 };

	if (!requirement_is_plain(requirement))
		return;
	recipe_drop_project(&venue->recipe, requirement);
	recipe_add(&venue->recipe, requirement, &ignored);
}

void venue_pin(struct venue *venue, const char *package, const char *version)
{
	auto_free char *pin = xformat("%s==%s", package, version);

	venue_require(venue, pin);
}

bool venue_add_release(struct venue *venue, const struct catalog *catalog, const char *package,
		       const char *version)
{
	const struct project *project = project_of_package(package);
	auto_free char *minor = version_minor(version);
	const struct catalog_entry *kin = NULL;
	bool is_known = false;

	venue_pin(venue, package, version);
	for (size_t i = 0; project && i < catalog->count; i++) {
		const char *own = entry_release(catalog->entries[i], project);
		auto_free char *own_minor = own ? version_minor(own) : NULL;

		/* Past either end of the catalog, a framework still wants the likes of NumPy. */
		if (own && (!kin || version_compare(own_minor, minor) <= 0))
			kin = catalog->entries[i];
		is_known |= streq(own_minor, minor);
	}
	for (size_t i = 1; kin && i < kin->pip.len; i++)
		if (!requirements_name_project(&venue->recipe.requirements, kin->pip.items[i]))
			strv_add(&venue->recipe.requirements, kin->pip.items[i]);
	/* Paddle imports it without saying so, and a new virtual environment lacks it. */
	if (project && streq(project->module, "paddle") &&
	    !requirements_name_project(&venue->recipe.requirements, "setuptools"))
		strv_add(&venue->recipe.requirements, SETUPTOOLS_WITH_PKG_RESOURCES);
	return is_known;
}

void venue_add_newest(struct venue *venue, const struct catalog *catalog, const char *package,
		      const char *above, const char *newest)
{
	auto_free char *later = xformat("%s%s%s%s<=%s", package, above ? ">" : "",
					above ? above : "", above ? "," : "", newest);

	/* With the upper bound, the next release is another environment. */
	venue_add_release(venue, catalog, package, newest);
	venue_require(venue, later);
}

void venue_add_installed(struct venue *venue, const json_t *cell)
{
	const json_t *pip = json_object_get(json_object_get(cell, "environment"), "pip");
	json_t *installed = json_object_get(pip, "installed"), *version;
	const char *name;

	json_object_foreach(installed, name, version)
		venue_pin(venue, name, json_get_text(installed, name));
	venue->recipe.no_deps = true;
}

struct environment_request venue_request(const struct venue *venue, const struct catalog *catalog)
{
	return (struct environment_request){ .catalog = catalog,
					     .entry = venue->entry,
					     .name = venue->entry ? venue->entry->name : NULL,
					     .label = venue->label,
					     .recipe = &venue->recipe,
					     .image_id = venue->image_id,
					     .digest = venue->digest,
					     .wished_python = venue->python };
}

json_t *venue_run(const struct venue *venue, const struct catalog *catalog,
		  const struct trial_plan *like, struct seeds seeds, bool until_reproduced)
{
	const struct environment_request request = venue_request(venue, catalog);
	struct trial_plan plan = *like;
	CLEANUP(sweep_clear) struct sweep sweep = { .plan = &plan, .seeds = seeds };

	plan.environment = &request;
	sweep_run(&sweep, seeds.count, until_reproduced);
	return sweep_cell(&sweep);
}

void venue_drop(const struct venue *venue, const struct catalog *catalog,
		const struct trial_plan *like)
{
	const struct environment_request request = venue_request(venue, catalog);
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
