#include "env/spec.h"

#include "env/release_name.h"
#include "env/version.h"

const char *env_spec_image_name(const struct env_spec *spec)
{
	if (spec->alias)
		return spec->alias;
	return spec->entry ? spec->entry->name : NULL;
}

bool env_spec_is_unlisted(const struct env_spec *spec)
{
	return spec->entry && !spec->entry->image;
}

const struct catalog_entry *env_spec_image_of_run(const struct env_spec *spec, const char *name,
						  const char *python)
{
	if (entry_with_image(spec->entry))
		return spec->entry;
	/* A Python that was chosen is named after its entry, unless a release gave its own name. */
	if (!spec->entry)
		return catalog_find(spec->catalog, name ? name : "");

	auto_free char *series = version_minor(python ? python : "");
	auto_free char *chosen = xformat("python-%s", series);

	return catalog_find(spec->catalog, chosen);
}

void env_spec_copy(struct env_spec *out, const struct env_spec *spec)
{
	*out = (struct env_spec){
		.catalog = spec->catalog,
		.entry = spec->entry,
		.alias = copy_or_null(spec->alias),
		.label = copy_or_null(spec->label),
		.wished_python = copy_or_null(spec->wished_python),
		.required_python = copy_or_null(spec->required_python),
		.image_id = copy_or_null(spec->image_id),
		.digest = copy_or_null(spec->digest),
	};
	recipe_copy(&out->recipe, &spec->recipe);
	map_set_all(&out->installed, &spec->installed);
}

void env_spec_clear(struct env_spec *spec)
{
	free(spec->alias);
	free(spec->label);
	free(spec->wished_python);
	free(spec->required_python);
	free(spec->image_id);
	free(spec->digest);
	recipe_clear(&spec->recipe);
	map_clear(&spec->installed);
	*spec = (struct env_spec){ 0 };
}

const struct catalog_entry *release_image(const struct catalog *catalog,
					  const struct project *project, const char *version,
					  bool gpu)
{
	for (size_t i = 0; i < catalog->count; i++) {
		const struct catalog_entry *entry = catalog->entries[i];
		const char *own = entry_release(entry, project);

		/* A -devel image is twice the size, for tools that only a GPU needs. */
		if (own && entry->gpu == gpu && version_compare(own, version) == 0 &&
		    (gpu || !strstr(entry->image, "-devel")))
			return entry;
	}
	return NULL;
}

void env_spec_require(struct env_spec *spec, const char *requirement)
{
	auto_error struct error ignored = { 0 };

	if (!requirement_is_plain(requirement))
		return;
	recipe_drop_project(&spec->recipe, requirement);
	recipe_add(&spec->recipe, requirement, &ignored);
}

void env_spec_pin(struct env_spec *spec, const char *package, const char *version)
{
	auto_free char *pin = xformat("%s==%s", package, version);

	env_spec_require(spec, pin);
}

/* Add what an entry's image has besides its framework, unless the recipe names that project. */
static void add_companions(struct recipe *recipe, const struct catalog_entry *entry)
{
	for (size_t i = 1; i < entry->pip.len; i++)
		if (!requirements_name_project(&recipe->requirements, entry->pip.items[i]))
			strv_add(&recipe->requirements, entry->pip.items[i]);
}

bool env_spec_add_release(struct env_spec *spec, const struct catalog *catalog, const char *package,
			  const char *version)
{
	const struct project *project = project_of_package(package);

	env_spec_pin(spec, package, version);
	if (!project)
		return false;

	/* Past either end of the catalog, a framework still wants the likes of NumPy. */
	const struct catalog_entry *nearest =
		catalog_nearest_release(catalog, project, version, false);

	if (!nearest)
		return false;
	add_companions(&spec->recipe, nearest);

	auto_free char *series = version_minor(version);
	auto_free char *listed_series = version_minor(entry_release(nearest, project));

	return streq(series, listed_series);
}

void env_spec_add_newest(struct env_spec *spec, const struct catalog *catalog, const char *package,
			 const char *above, const char *newest)
{
	auto_free char *later = xformat("%s%s%s%s<=%s", package, above ? ">" : "",
					above ? above : "", above ? "," : "", newest);

	/* With the upper bound, the next release is another environment. */
	env_spec_add_release(spec, catalog, package, newest);
	env_spec_require(spec, later);
}

void env_spec_pin_exactly(struct env_spec *spec, const struct map *versions)
{
	map_foreach(package, versions)
		if (map_get(versions, package))
			env_spec_pin(spec, package, map_get(versions, package));
	spec->recipe.no_deps = true;
}
