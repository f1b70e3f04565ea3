#include "trial/environment.h"

#include "base/pattern.h"
#include "trial/install.h"

int environment_check(const struct env_spec *request, struct error *err)
{
	if (request->entry || request->recipe.requirements.len || request->recipe.python)
		return recipe_check(&request->recipe, err);
	error_fill(
		err, ERROR_USAGE,
		"an image is needed, such as '--image paddle-2.6-cpu', or packages, such as '--with numpy==2.0.0'");
	return error_advise(err, "'repro images' lists the images");
}

int environment_init(struct environment *out, const struct env_spec *request, struct error *err)
{
	const struct catalog_entry *entry = request->entry;

	*out = (struct environment){ .name = xstrdup(env_spec_image_name(request)
							     ? env_spec_image_name(request)
							     : "python") };
	if (entry && entry->redefined)
		strv_add_owned(&out->notes,
			       xformat("%s changes what this image name means", entry->origin));
	if (entry && pin_load(&out->pin, request->catalog, entry, err) < 0)
		return -1;
	if (entry && request->digest) {
		set_owned(&out->pin.ref.digest, xstrdup(request->digest));
		set_owned(&out->pin.lock, NULL);
	}
	return 0;
}

/*
 * As in an image, naming a package changes nothing unless that asks for another version,
 * and only the operator can replace the framework.
 */
static bool is_displaced(const char *wheel, bool is_framework, const struct recipe *recipe)
{
	static struct pattern exact = { .source = "^/|^[^;]*(?:[=~]=|@)" };
	static struct pattern bounded = { .source = "^[^;]*[<>]" };
	auto_free char *name = requirement_name(wheel);

	strv_foreach(requirement, is_framework ? &recipe->chosen : &recipe->requirements) {
		auto_free char *other = requirement_name(*requirement);

		if (streq(name, other) &&
		    (pattern_matches(&exact, *requirement) ||
		     (!is_framework && strv_has(&recipe->chosen, *requirement) &&
		      pattern_matches(&bounded, *requirement))))
			return true;
	}
	return false;
}

/* The entry's wheels stand in for its image. */
static int add_entrys_wheels(struct environment *env, const struct env_spec *request,
			     const struct engine *engine, struct error *err)
{
	const struct catalog_entry *entry = request->entry;

	if (!entry->pip.len && !entry->python) {
		error_fill(
			err, ERROR_OTHER,
			"'%s' is an image with no pip equivalent, which the %s engine cannot run%s%s",
			env->name, engine->name, engine->passed_over ? "; " : "",
			engine->passed_over ? engine->passed_over : "");
		error_add_advice(
			err, "start Docker, or name the packages with --with instead of --image");
		return error_blame(err, CAUSE_ENGINE);
	}
	strv_foreach(wheel, &entry->pip) {
		if (!is_displaced(*wheel, wheel == entry->pip.items, &request->recipe))
			strv_add(&env->recipe.requirements, *wheel);
		else
			strv_add_owned(&env->notes,
				       xformat("as asked, this is not the image's own %s", *wheel));
	}
	return 0;
}

/* Some official images lack a package that their own framework needs. */
static void add_what_image_lacks(struct environment *env, const struct catalog_entry *entry)
{
	strv_foreach(requirement, &entry->with) {
		if (requirements_name_project(&env->recipe.requirements, *requirement))
			continue;
		strv_add(&env->recipe.requirements, *requirement);
		strv_add_owned(&env->notes,
			       xformat("the catalog adds %s, which the image lacks", *requirement));
	}
}

static void put_first(struct strv *versions, const char *wished)
{
	for (size_t i = versions->len; i-- > 1;) {
		char *version = versions->items[i];

		if (streq(version, wished)) {
			versions->items[i] = versions->items[i - 1];
			versions->items[i - 1] = version;
		}
	}
}

/* Take the best of the Pythons that is to be had. */
static int obtain_chosen_python(struct environment *env, const struct context *context,
				const struct env_spec *request, struct error *err)
{
	auto_strv struct strv versions = { 0 };
	auto_error struct error later = { 0 };

	if (choose_pythons(&versions, &env->recipe, context, request, err) < 0)
		return -1;
	put_first(&versions, request->wished_python);
	strv_foreach(version, &versions) {
		struct error *reason = version == versions.items ? err : &later;

		if (request->required_python && !streq(*version, request->required_python))
			continue;
		if (obtain_python(&env->image, &env->pin, context, request->catalog, *version, true,
				  reason) == 0) {
			if (!request->entry)
				set_owned(&env->name, xformat("python-%s", *version));
			error_clear(err);
			return 0;
		}
		if (reason->code != ERROR_NOT_FOUND)
			return reason == err ? -1 : error_move(err, reason);
	}

	auto_free char *list = strv_join(&versions, ", ");
	if (!err->message)
		return later.message ? error_move(err, &later)
				     : error_set(err, "Python %s has no wheels for this",
						 request->required_python);
	return error_wrap(err, "these packages have wheels for Python %s", list);
}

static int obtain_base(struct environment *env, const struct context *context,
		       const struct env_spec *request, struct error *err)
{
	const struct catalog_entry *entry = request->entry;
	struct engine *engine = context->engine;

	/* It may be there under a mirror's name, or under none. */
	if (request->image_id && engine->has_images &&
	    engine->ops->resolve(&env->image, engine, request->image_id, RESOLVE_LOCAL, NULL, err) <
		    0)
		return -1;
	if (env->image.id)
		return 0;
	if (entry && engine->has_images)
		return pin_obtain(&env->image, &env->pin, context->engine, context->progress, err);
	if (entry && entry->python)
		return obtain_python(&env->image, &env->pin, context, request->catalog,
				     entry->python, true, err);
	return obtain_chosen_python(env, context, request, err);
}

struct building {
	const struct context *context;
	const struct image *image;
	const struct recipe *recipe;
};

static int build_layer(struct layer_contents *out, const struct layer *layer, void *context,
		       struct error *err)
{
	const struct building *building = context;

	return install_layer(out, building->context, building->image, layer, building->recipe, err);
}

static int obtain_layer(struct environment *env, const struct context *context, bool may_build,
			struct error *err)
{
	auto_free char *requirements = recipe_identity(&env->recipe);
	auto_free char *identity = xformat("%s\n%s", env->image.id, requirements);
	struct building building = { context, &env->image, &env->recipe };
	const struct layer_request request = { identity, env->recipe.reinstall,
					       may_build ? build_layer : NULL, &building };

	layer_clear(&env->layer);
	return layer_obtain(&env->layer, context->engine, &request, context->progress, err) < 0
		       ? error_blame(err, CAUSE_INSTALL)
		       : 0;
}

/* The layer of an earlier run: itself if it is still there, or else one with the very same
 * versions. */
static int obtain_recorded_layer(struct environment *env, const struct context *context,
				 const json_t *installed, struct error *err)
{
	const char *name;
	json_t *version;

	if (obtain_layer(env, context, false, err) < 0)
		return -1;
	if (json_equal(json_object_get(env->layer.manifest, "installed"), installed))
		return 0;
	json_object_foreach((json_t *)installed, name, version) {
		auto_free char *pin = xformat("%s==%s", name, json_get_text(installed, name));

		if (recipe_add(&env->recipe, pin, err) < 0)
			return -1;
	}
	return obtain_layer(env, context, true, err);
}

int environment_prepare(struct environment *env, const struct context *context,
			const struct env_spec *request, struct error *err)
{
	const struct engine *engine = context->engine;

	if (!engine->has_images) {
		pin_clear(&env->pin);
		if (request->entry && add_entrys_wheels(env, request, engine, err) < 0)
			return -1;
	}
	recipe_copy(&env->recipe, &request->recipe);
	if (request->entry && engine->has_images)
		add_what_image_lacks(env, request->entry);
	if (obtain_base(env, context, request, err) < 0)
		return -1;
	/* The host's Python always gets a layer, which hides the host's packages. */
	if (engine->has_images && !env->recipe.requirements.len && !env->recipe.spares.len) {
		if (env->recipe.exclude_newer)
			strv_add(
				&env->notes,
				"the date changed nothing: it bounds only the packages that are added");
		return 0;
	}
	if ((json_object_size(request->installed.table)
		     ? obtain_recorded_layer(env, context, request->installed.table, err)
		     : obtain_layer(env, context, true, err)) < 0)
		return -1;
	strv_add_all(&env->notes, &env->layer.contents.notes);
	if (!engine->has_images)
		strv_add_owned(
			&env->notes,
			xformat("this was %s on this machine's system libraries, not the official image",
				env->recipe.requirements.len ? "the wheels" : "your Python"));
	return 0;
}

void environment_clear(struct environment *environment)
{
	free(environment->name);
	pin_clear(&environment->pin);
	image_clear(&environment->image);
	recipe_clear(&environment->recipe);
	layer_clear(&environment->layer);
	strv_clear(&environment->notes);
}
