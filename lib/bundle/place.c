#include "bundle/bundle.h"

#include "base/reference.h"
#include "env/lock.h"
#include "env/version.h"

static const json_t *recorded_environment(const struct bundle *bundle)
{
	return json_object_get(bundle->manifest, "environment");
}

static const struct catalog_entry *entry_of_image(const struct catalog *catalog, const char *image,
						  const char *name)
{
	const struct catalog_entry *found = NULL;

	for (size_t i = 0; i < catalog->count; i++) {
		const struct catalog_entry *entry = catalog->entries[i];
		auto_error struct error ignored = { 0 };
		auto_reference struct reference ref = { 0 };
		auto_free char *key =
			entry->origin && reference_parse(&ref, entry->image, &ignored) == 0
				? reference_text(&ref)
				: NULL;

		if (streq(key, image) && (!found || catalog_find(catalog, name) == entry))
			found = entry;
	}
	return found;
}

/* Its ID stays in the venue only if nothing else finds it. */
static int is_present(struct env_spec *venue, const struct catalog *catalog, struct engine *engine,
		      struct error *err)
{
	auto_image struct image image = { 0 };
	auto_pin struct pin pin = { 0 };

	if (venue->digest) {
		if (pin_load(&pin, catalog, venue->entry, err) < 0)
			return -1;
		set_owned(&pin.ref.digest, xstrdup(venue->digest));
		if (pin_find(&image, &pin, engine, err) < 0)
			return -1;
	}
	if (image.id)
		set_owned(&venue->image_id, NULL);
	if (venue->image_id &&
	    engine->ops->resolve(&image, engine, venue->image_id, RESOLVE_LOCAL, NULL, err) < 0)
		return -1;
	return image.id != NULL;
}

/*
 * Whether the bundle's digest is the catalog image's: the one that a lock has, or that the tag
 * points to now. Any other in that repository may be anything that was ever pushed there.
 */
static int is_catalogs_digest(const struct env_spec *venue, const struct replay_spec *spec,
			      struct engine *engine, struct error *err)
{
	auto_free char *user_lock = lock_user_path(), *users_digest = NULL;
	auto_image struct image tagged = { 0 };
	auto_pin struct pin pin = { 0 };

	if (pin_load(&pin, spec->catalog, venue->entry, err) < 0 ||
	    lock_get(&users_digest, user_lock, pin.key, err) < 0)
		return -1;
	if (streq(pin.ref.digest, venue->digest) || streq(users_digest, venue->digest))
		return 1;
	if (pin_is_fixed(&pin))
		return 0;
	if (pin_resolve_tag(&tagged, &pin, engine, spec->plan->progress, err) < 0)
		return error_blame(err, CAUSE_PULL);
	return streq(tagged.digest, venue->digest);
}

/* The same for an ID: any image on the engine has one, and the verdict would name the catalog's. */
static int is_catalogs_image(const struct env_spec *venue, const struct catalog *catalog,
			     struct engine *engine, struct error *err)
{
	auto_image struct image named = { 0 }, own = { 0 };
	auto_pin struct pin pin = { 0 };

	if (engine->ops->resolve(&named, engine, venue->image_id, RESOLVE_LOCAL, NULL, err) < 0 ||
	    pin_load(&pin, catalog, venue->entry, err) < 0 || pin_find(&own, &pin, engine, err) < 0)
		return -1;
	return streq(named.id, own.id);
}

/* Whether the bundle's image of a catalog's name may be used with no word from the operator. */
static int needs_no_consent(struct env_spec *venue, const struct replay_spec *spec,
			    struct engine *engine, struct error *err)
{
	int is_same = venue->image_id ? is_catalogs_image(venue, spec->catalog, engine, err) : 0;

	if (is_same)
		return is_same;
	set_owned(&venue->image_id, NULL);

	int present = is_present(venue, spec->catalog, engine, err);

	if (present || !venue->digest)
		return present;
	return is_catalogs_digest(venue, spec, engine, err);
}

static int refuse_image(const char *image, const char *digest, const char *id, bool is_known,
			struct error *err)
{
	if (!digest && is_known) {
		error_fill(
			err, ERROR_OTHER,
			"the bundle's image %s came from no registry, and its ID %.19s is not that of yours",
			image, id ? id : "");
		error_add_advice(
			err,
			"get it from the reporter with 'docker save' and 'docker load', and add --allow-pull if you trust it; or name another with --image");
		return error_blame(err, CAUSE_PULL);
	}
	if (!digest) {
		error_fill(
			err, ERROR_OTHER,
			"the bundle's image %s came from no registry, and this engine has none with its ID %.19s",
			image, id ? id : "");
		error_add_advice(
			err,
			"get it from the reporter with 'docker save' and 'docker load', or name another with --image");
		return error_blame(err, CAUSE_PULL);
	}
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

static int place_in_image(struct env_spec *out, const json_t *environment,
			  const struct replay_spec *spec, struct engine *engine, struct error *err)
{
	const char *image = json_get_text(environment, "image"),
		   *digest = json_get_string(environment, "digest"),
		   *id = json_get_string(environment, "image_id");
	const struct catalog_entry *known =
		entry_of_image(spec->catalog, image, json_get_text(environment, "base"));
	auto_reference struct reference ref = { 0 };
	auto_selection struct selection chosen = { 0 };

	if (reference_parse(&ref, image, err) < 0)
		return error_wrap(err, "the bundle's image");

	auto_free char *whole = reference_text(&ref);

	if (!known && catalog_select(&chosen, spec->catalog, whole, err) < 0)
		return -1;
	out->entry = known ? known : chosen.items[0];
	out->image_id = is_digest(id) ? xstrdup(id) : NULL;
	out->digest = is_digest(digest) && !json_is_true(json_object_get(environment, "local_only"))
			      ? xstrdup(digest)
			      : NULL;

	int is_usable;

	if (known && !spec->may_pull)
		is_usable = needs_no_consent(out, spec, engine, err);
	else
		is_usable = is_present(out, spec->catalog, engine, err);
	if (is_usable < 0)
		return -1;
	if (is_usable || (out->digest && spec->may_pull))
		return 0;
	return refuse_image(image, out->digest, id, known != NULL, err);
}

/* The image's own releases of what the script uses; pip adds what those need. */
static void add_images_wheels(struct env_spec *out, const struct bundle *bundle, bool all)
{
	json_t *packages = json_object_get(recorded_environment(bundle), "packages"), *version;
	auto_strv struct strv modules = { 0 }, wanted = { 0 };
	const char *name;

	python_imports(&modules, str_text(&bundle->bug.text));
	strv_add_all(&modules, &bundle->bug.command);
	strv_foreach(module, &modules)
		strv_add_owned(&wanted, requirement_name(*module));
	json_object_foreach(packages, name, version) {
		static struct pattern of_the_image = {
			.source = "^(?:pip|wheel|conda.*|libmamba.*|pycosat|menuinst)$"
		};
		static struct pattern touchy = { .source = "^(?:numpy|protobuf|setuptools)$" };
		auto_free char *public = version_public(json_get_text(packages, name));
		const struct project *project = project_of_package(name);
		bool used = strv_has(&wanted, name) ||
			    (project_leading(&modules) && pattern_matches(&touchy, name)) ||
			    (project && strv_has(&modules, project->module));

		if ((all || used) && !pattern_matches(&of_the_image, name) &&
		    !requirements_name_project(&out->recipe.requirements, name))
			env_spec_pin(out, name, public);
	}
	out->recipe.no_deps = all;
}

static void add_operators(struct env_spec *out, const struct recipe *recipe)
{
	strv_foreach(requirement, &recipe->requirements)
		recipe_drop_project(&out->recipe, *requirement);
	recipe_copy(&out->recipe, recipe);
}

/* With no word of its environment, the script's imports are all there is to go by. */
static void place_plain(struct env_spec *out, struct strv *notes, const struct bundle *bundle,
			const struct replay_spec *spec)
{
	auto_strv struct strv modules = { 0 };

	recipe_copy(&out->recipe, &bundle->recipe);
	if (!spec->entry && !spec->recipe->requirements.len && !out->recipe.requirements.len)
		python_imports(&modules, str_text(&bundle->bug.text));
	strv_foreach(module, &modules)
		if (project_of_module(*module))
			strv_add(&out->recipe.requirements, project_of_module(*module)->package);
	if (modules.len && out->recipe.requirements.len)
		strv_add(
			notes,
			"the archive names no versions, so these are the newest; give the reporter's with --image or --with");
	if (strv_has(&modules, "paddle"))
		strv_add(&out->recipe.requirements, SETUPTOOLS_WITH_PKG_RESOURCES);
}

static int place_as_recorded(struct env_spec *out, struct strv *notes, const struct bundle *bundle,
			     const struct replay_spec *spec, struct error *err)
{
	const json_t *environment = recorded_environment(bundle);
	auto_engine struct engine *engine = NULL;
	auto_strv struct strv asked = { 0 };

	if (engine_open(&engine, spec->plan->settings->engine, spec->plan->cancel, err) < 0)
		return -1;
	out->wished_python = version_minor(json_get_text(environment, "python"));
	if (spec->recipe->requirements.len) {
		/* What the new packages need is pip's to choose. */
		json_get_texts(&asked, json_object_get(environment, "pip"), "requirements");
		strv_foreach(requirement, &asked)
			if (!json_is_true(json_object_get(json_object_get(environment, "pip"),
							  "no_deps")))
				env_spec_require(out, *requirement);
	}
	if (!out->recipe.requirements.len && (!spec->recipe->requirements.len || asked.len))
		venue_add_installed(out, bundle->manifest);
	if (!json_get_string(environment, "image"))
		return 0;
	if (engine->has_images)
		return place_in_image(out, environment, spec, engine, err);
	add_images_wheels(out, bundle, false);
	strv_add(
		notes,
		"the bundle was packed from an image, and this engine has none: these are the same releases from the index");
	return 0;
}

int replay_place(struct env_spec *out, struct strv *notes, const struct bundle *bundle,
		 const struct replay_spec *spec, struct error *err)
{
	out->entry = spec->entry;
	if (!bundle->manifest)
		place_plain(out, notes, bundle, spec);
	else if (!spec->entry && place_as_recorded(out, notes, bundle, spec, err) < 0)
		return -1;

	bool no_deps = out->recipe.no_deps;

	add_operators(out, spec->recipe);
	out->recipe.no_deps = no_deps;

	return 0;
}

bool replay_place_again(struct env_spec *venue, const json_t *cell, const struct bundle *bundle,
			const struct replay_spec *spec)
{
	const json_t *environment = recorded_environment(bundle),
		     *pip = json_object_get(environment, "pip");
	enum cause cause = old_record_cell_cause(cell);
	size_t had = venue->recipe.requirements.len;
	auto_strv struct strv asked = { 0 };

	/* The operator's image lacks a helper that the bundle had added to its own. */
	if (spec->entry && cause == CAUSE_MISSING_MODULE) {
		json_get_texts(&asked, pip, "requirements");
		strv_foreach(requirement, &asked) {
			auto_free char *name = requirement_name(*requirement);

			if (requirement_is_plain(name) &&
			    !package_version(old_record_cell_packages(cell), name))
				strv_add(&venue->recipe.requirements, name);
		}
		return venue->recipe.requirements.len > had;
	}
	/* Versions that conflict, or a module that only the image had. */
	if (venue->entry || !json_get_string(environment, "image") ||
	    (cause != CAUSE_INSTALL && cause != CAUSE_MISSING_MODULE))
		return false;
	add_images_wheels(venue, bundle, true);
	return true;
}
