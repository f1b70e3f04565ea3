#include "bundle/environment.h"

#include "base/reference.h"
#include "env/lock.h"
#include "env/system_names.h"
#include "env/version.h"
#include "framework/framework.h"

/* The catalog's entry for an image; the one called `name` if there are several. */
static const struct catalog_entry *entry_of_image(const struct catalog *catalog, const char *image,
						  const char *name)
{
	const struct catalog_entry *found = NULL;

	for (size_t i = 0; i < catalog->count; i++) {
		const struct catalog_entry *entry = catalog->entries[i];
		auto_error struct error ignored = { 0 };
		auto_reference struct reference ref = { 0 };

		if (!entry->origin || reference_parse(&ref, entry->image, &ignored) < 0)
			continue;

		auto_free char *key = reference_text(&ref);

		if (streq(key, image) && (!found || catalog_find(catalog, name) == entry))
			found = entry;
	}
	return found;
}

/* Returns 1 if the engine has the image. Its ID stays in `wanted` only if its digest does not find
 * it. */
static int is_present(struct env_spec *wanted, const struct catalog *catalog, struct engine *engine,
		      struct error *err)
{
	auto_image struct image image = { 0 };
	auto_pin struct pin pin = { 0 };

	if (wanted->digest) {
		if (pin_load(&pin, catalog, wanted->entry, err) < 0)
			return -1;
		set_owned(&pin.ref.digest, xstrdup(wanted->digest));
		if (pin_find(&image, &pin, engine, err) < 0)
			return -1;
	}
	if (image.id)
		set_owned(&wanted->image_id, NULL);
	if (wanted->image_id &&
	    engine->ops->resolve(&image, engine, wanted->image_id, RESOLVE_LOCAL, NULL, err) < 0)
		return -1;
	return image.id != NULL;
}

/*
 * Whether the bundle's digest is the catalog image's: the one that a lock has, or that the tag
 * points to now. Any other in that repository may be anything that was ever pushed there.
 */
static int is_catalogs_digest(const struct env_spec *wanted, const struct replay_spec *spec,
			      struct engine *engine, struct error *err)
{
	auto_free char *user_lock = lock_user_path(), *users_digest = NULL;
	auto_image struct image tagged = { 0 };
	auto_pin struct pin pin = { 0 };

	if (pin_load(&pin, spec->catalog, wanted->entry, err) < 0 ||
	    lock_get(&users_digest, user_lock, pin.key, err) < 0)
		return -1;
	if (streq(pin.ref.digest, wanted->digest) || streq(users_digest, wanted->digest))
		return 1;
	if (pin_is_fixed(&pin))
		return 0;
	if (pin_resolve_tag(&tagged, &pin, engine, spec->progress, err) < 0)
		return error_blame(err, CAUSE_PULL);
	return streq(tagged.digest, wanted->digest);
}

/* Whether the bundle's ID is the catalog image's: any image on the engine has one, and the verdict
 * would name the catalog's. */
static int is_catalogs_image(const struct env_spec *wanted, const struct catalog *catalog,
			     struct engine *engine, struct error *err)
{
	auto_image struct image named = { 0 }, own = { 0 };
	auto_pin struct pin pin = { 0 };

	if (engine->ops->resolve(&named, engine, wanted->image_id, RESOLVE_LOCAL, NULL, err) < 0 ||
	    pin_load(&pin, catalog, wanted->entry, err) < 0 ||
	    pin_find(&own, &pin, engine, err) < 0)
		return -1;
	return streq(named.id, own.id);
}

/* Whether the bundle's image of a catalog's name may be used with no word from the operator. */
static int needs_no_consent(struct env_spec *wanted, const struct replay_spec *spec,
			    struct engine *engine, struct error *err)
{
	int is_same = wanted->image_id ? is_catalogs_image(wanted, spec->catalog, engine, err) : 0;

	set_owned(&wanted->image_id, NULL);
	/* The catalog's own pin then finds it, and the record gets that digest and not a bare id.
	 */
	if (is_same > 0)
		set_owned(&wanted->digest, NULL);
	if (is_same)
		return is_same;

	int present = is_present(wanted, spec->catalog, engine, err);

	if (present || !wanted->digest)
		return present;
	return is_catalogs_digest(wanted, spec, engine, err);
}

/* Refuse an image that a registry has. `is_known` says that the catalog has one of that name. */
static int refuse_pull(const char *image, const char *digest, bool is_known, struct error *err)
{
	if (is_known)
		error_fill(
			err, ERROR_OTHER,
			"the bundle pins %s to %.19s, which is neither your pin nor what that tag is now, and was not pulled",
			image, digest);
	else
		error_fill(err, ERROR_OTHER,
			   "the bundle's image %s is not in the catalog, and was not pulled",
			   image);
	error_add_advice(err, "if you trust it, add --allow-pull; or name another with --image");
	return error_blame(err, CAUSE_PULL);
}

/* Refuse an image that only the reporter has. Under a catalog's name it needs consent too. */
static int refuse_local_image(const char *image, const char *id, bool is_known, struct error *err)
{
	error_fill(
		err, ERROR_OTHER,
		is_known
			? N_("the bundle's image %s came from no registry, and its ID %.19s is not that of yours")
			: N_("the bundle's image %s came from no registry, and this engine has none with its ID %.19s"),
		image, id ? id : "");
	error_add_advice(
		err,
		is_known
			? N_("get it from the reporter with 'docker save' and 'docker load', and add --allow-pull if you trust it; or name another with --image")
			: N_("get it from the reporter with 'docker save' and 'docker load', or name another with --image"));
	return error_blame(err, CAUSE_PULL);
}

static int choose_recorded_image(struct env_spec *out, const struct recorded_environment *recorded,
				 const struct replay_spec *spec, struct engine *engine,
				 struct error *err)
{
	const struct catalog_entry *known =
		entry_of_image(spec->catalog, recorded->image, recorded->base);
	auto_reference struct reference ref = { 0 };
	auto_selection struct selection chosen = { 0 };

	if (reference_parse(&ref, recorded->image, err) < 0)
		return error_wrap(err, "the bundle's image");

	auto_free char *whole = reference_text(&ref);

	if (!known && catalog_select(&chosen, spec->catalog, whole, err) < 0)
		return -1;
	out->entry = known ? known : chosen.items[0];
	if (is_digest(recorded->image_id))
		out->image_id = xstrdup(recorded->image_id);
	if (is_digest(recorded->digest) && !recorded->local_only)
		out->digest = xstrdup(recorded->digest);

	int is_usable;

	if (known && !spec->may_pull)
		is_usable = needs_no_consent(out, spec, engine, err);
	else
		is_usable = is_present(out, spec->catalog, engine, err);
	if (is_usable < 0)
		return -1;
	if (is_usable || (out->digest && spec->may_pull))
		return 0;
	if (out->digest)
		return refuse_pull(recorded->image, out->digest, known != NULL, err);
	return refuse_local_image(recorded->image, recorded->image_id, known != NULL, err);
}

/* Whether a script with those imports and command words uses a package. */
static bool uses_package(const struct strv *modules, const char *package)
{
	/* A project's older releases break on the newest release of these. */
	static struct pattern touchy = { .source = "^(?:numpy|protobuf|setuptools)$" };
	const struct project *project = project_of_package(package);

	strv_foreach(module, modules) {
		auto_free char *name = requirement_name(*module);

		if (streq(name, package))
			return true;
	}
	return (project && strv_has(modules, project->module)) ||
	       (project_leading(modules) && pattern_matches(&touchy, package));
}

/* Pin the image's own releases: all of them, or those that the script uses, for pip to complete. */
static void add_images_wheels(struct env_spec *out, const struct bundle *bundle, bool all)
{
	static struct pattern tooling = {
		.source = "^(?:pip|wheel|conda.*|libmamba.*|pycosat|menuinst)$"
	};
	const struct map *packages = &bundle->manifest->run.environment.packages;
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, str_text(&bundle->bug.text));
	strv_add_all(&modules, &bundle->bug.command);
	map_foreach(name, packages) {
		const char *version = map_get(packages, name);

		if (!version || (!all && !uses_package(&modules, name)) ||
		    pattern_matches(&tooling, name) ||
		    requirements_name_project(&out->recipe.requirements, name))
			continue;

		auto_free char *public = version_public(version);

		env_spec_pin(out, name, public);
	}
	out->recipe.no_deps = all;
}

/* With no word of a plain archive's environment, the script's imports are all there is to go by. */
static void choose_for_plain_archive(struct env_spec *out, struct strv *notes,
				     const struct bundle *bundle, const struct replay_spec *spec)
{
	struct strv *requirements = &out->recipe.requirements;
	auto_strv struct strv modules = { 0 };

	recipe_copy(&out->recipe, &bundle->recipe);
	if (spec->entry || spec->recipe->requirements.len || requirements->len)
		return;
	python_imports(&modules, str_text(&bundle->bug.text));
	strv_foreach(module, &modules) {
		const struct project *project = project_of_module(*module);

		if (project)
			strv_add(requirements, project->package);
	}
	if (requirements->len)
		strv_add(
			notes,
			_("the archive names no versions, so these are the newest; give the reporter's with --image or --with"));
}

/* Ask for what the recorded run had added to its image. */
static void add_recorded_packages(struct env_spec *out, const struct recorded_packages *recorded,
				  bool operator_adds_more)
{
	if (operator_adds_more && !recorded->requirements.len)
		return;
	/* pip chooses what the operator's packages need, so only what was asked for is kept. */
	if (operator_adds_more && !recorded->no_deps)
		strv_foreach(requirement, &recorded->requirements)
			env_spec_require(out, *requirement);
	if (!out->recipe.requirements.len)
		env_spec_pin_exactly(out, &recorded->installed);
}

static int choose_as_recorded(struct env_spec *out, struct strv *notes, const struct bundle *bundle,
			      const struct replay_spec *spec, struct error *err)
{
	const struct recorded_environment *recorded = &bundle->manifest->run.environment;
	auto_engine struct engine *engine = NULL;

	if (engine_open(&engine, spec->settings->engine, spec->cancel, err) < 0)
		return -1;
	out->wished_python = version_minor(recorded->python ? recorded->python : "");
	add_recorded_packages(out, &recorded->pip, spec->recipe->requirements.len > 0);
	if (!recorded->image)
		return 0;
	if (engine->has_images)
		return choose_recorded_image(out, recorded, spec, engine, err);
	add_images_wheels(out, bundle, false);
	strv_add(
		notes,
		_("the bundle was packed from an image, and this engine has none: these are the same releases from the index"));
	return 0;
}

/* The operator's packages take the place of the bundle's releases of them. */
static void add_operators_packages(struct env_spec *out, const struct recipe *recipe)
{
	bool no_deps = out->recipe.no_deps;

	strv_foreach(requirement, &recipe->requirements)
		recipe_drop_project(&out->recipe, *requirement);
	recipe_copy(&out->recipe, recipe);
	out->recipe.no_deps = no_deps;
}

int replay_choose_environment(struct env_spec *out, struct strv *notes, const struct bundle *bundle,
			      const struct replay_spec *spec, struct error *err)
{
	out->entry = spec->entry;
	/* Like a wheel's name, these can only choose among what the operator's own sources have. */
	if (bundle->manifest &&
	    system_names_add_all(&out->recipe.system,
				 &bundle->manifest->run.environment.system.chosen, err) < 0) {
		error_add_context(err, "the bundle's system packages");
		set_owned(&err->advice, NULL);
		err->code = ERROR_OTHER;
		return -1;
	}
	if (!bundle->manifest)
		choose_for_plain_archive(out, notes, bundle, spec);
	else if (!spec->entry && choose_as_recorded(out, notes, bundle, spec, err) < 0)
		return -1;
	add_operators_packages(out, spec->recipe);
	return 0;
}

/* Ask for each package that the recorded run added and the cell lacks. Returns whether any is. */
static bool add_missing_helpers(struct env_spec *environment,
				const struct recorded_packages *recorded, const struct cell *cell)
{
	bool added = false;

	strv_foreach(requirement, &recorded->requirements) {
		auto_free char *name = requirement_name(*requirement);

		if (requirement_is_plain(name) &&
		    !package_version(&cell->environment.packages, name)) {
			strv_add(&environment->recipe.requirements, name);
			added = true;
		}
	}
	return added;
}

bool replay_mend_environment(struct env_spec *environment, const struct cell *cell,
			     const struct bundle *bundle, const struct replay_spec *spec)
{
	enum cause cause = cell_cause(cell);

	if (!bundle->manifest)
		return false;

	const struct recorded_environment *recorded = &bundle->manifest->run.environment;

	/* The operator's image lacks a helper that the bundle had added to its own. */
	if (spec->entry && cause == CAUSE_MISSING_MODULE)
		return add_missing_helpers(environment, &recorded->pip, cell);
	/* Wheels stood in for the image, and they conflict or lack one of its modules. */
	if (environment->entry || !recorded->image ||
	    (cause != CAUSE_INSTALL && cause != CAUSE_MISSING_MODULE && cause != CAUSE_IMPORT))
		return false;
	add_images_wheels(environment, bundle, true);
	return true;
}
