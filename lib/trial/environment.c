#include "trial/environment.h"

#include "base/pattern.h"
#include "trial/install.h"

int environment_check(const struct env_spec *spec, struct error *err)
{
	if (spec->entry || spec->recipe.requirements.len || spec->recipe.python ||
	    spec->recipe.project.archive)
		return recipe_check(&spec->recipe, err);
	error_fill(
		err, ERROR_USAGE,
		"an image is needed, such as '--image %s', or packages, such as '--with numpy==2.0.0'",
		frameworks_example(EXAMPLE_IMAGE));
	return error_advise(err, "'repro images' lists the images");
}

int environment_init(struct environment *out, const struct env_spec *spec, struct error *err)
{
	const struct catalog_entry *entry = entry_with_image(spec->entry);
	const char *name = env_spec_image_name(spec);

	*out = (struct environment){ .name = xstrdup(name ? name : "python") };
	if (entry && entry->redefined)
		strv_add_format(&out->notes, _("%s changes what this image name means"),
				entry->origin);
	if (entry && pin_load(&out->pin, spec->catalog, entry, err) < 0)
		return -1;
	if (entry && spec->digest) {
		set_owned(&out->pin.ref.digest, xstrdup(spec->digest));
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
static int add_entrys_wheels(struct environment *env, const struct env_spec *spec,
			     const struct engine *engine, struct error *err)
{
	const struct catalog_entry *entry = spec->entry;

	if (!entry->pip.len && !entry->python) {
		error_fill(
			err, ERROR_OTHER,
			"'%s' is an image with no pip equivalent, which the %s engine cannot run",
			env->name, engine->name);
		if (engine->passed_over)
			set_owned(&err->message,
				  xformat("%s; %s", err->message, engine->passed_over));
		error_add_advice(
			err, "start Docker, or name the packages with --with instead of --image");
		return error_blame(err, CAUSE_ENGINE);
	}
	strv_foreach(wheel, &entry->pip) {
		if (strv_has(&spec->recipe.requirements, *wheel))
			continue;
		if (!is_displaced(*wheel, wheel == entry->pip.items, &spec->recipe))
			strv_add(&env->recipe.requirements, *wheel);
		else
			strv_add_format(&env->notes, _("as asked, this is not the image's own %s"),
					*wheel);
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
		strv_add_format(&env->notes, _("the catalog adds %s, which the image lacks"),
				*requirement);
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
				const struct env_spec *spec, struct error *err)
{
	auto_strv struct strv versions = { 0 };
	auto_error struct error later = { 0 };

	if (choose_pythons(&versions, &env->recipe, context, spec, err) < 0)
		return -1;
	put_first(&versions, spec->wished_python);
	strv_foreach(version, &versions) {
		/* If none is to be had, the error is that of the best one. */
		struct error *reason = version == versions.items ? err : &later;

		if (spec->required_python && !streq(*version, spec->required_python))
			continue;
		if (obtain_python(&env->image, &env->pin, context, spec->catalog, *version, true,
				  reason) == 0) {
			if (!spec->entry)
				set_owned(&env->name, xformat("python-%s", *version));
			error_clear(err);
			return 0;
		}
		if (reason->code != ERROR_NOT_FOUND)
			return reason == err ? -1 : error_move(err, reason);
	}

	auto_free char *list = strv_join(&versions, ", ");
	if (err->message)
		return error_wrap(err, "these packages have wheels for Python %s", list);
	if (later.message)
		return error_move(err, &later);
	return error_set(err, "Python %s has no wheels for this", spec->required_python);
}

static int obtain_base(struct environment *env, const struct context *context,
		       const struct env_spec *spec, struct error *err)
{
	const struct catalog_entry *entry = spec->entry;
	struct engine *engine = context->engine;

	/* It may be there under a mirror's name, or under none. */
	if (spec->image_id && engine->has_images &&
	    engine->ops->resolve(&env->image, engine, spec->image_id, RESOLVE_LOCAL, NULL, err) < 0)
		return -1;
	if (env->image.id)
		return 0;
	if (entry_with_image(entry) && engine->has_images)
		return pin_obtain(&env->image, &env->pin, context->engine, context->progress, err);
	if (entry && entry->python)
		return obtain_python(&env->image, &env->pin, context, spec->catalog, entry->python,
				     true, err);
	return obtain_chosen_python(env, context, spec, err);
}

static int build_layer(struct layer_contents *out, const struct layer *layer,
		       const struct layer_contents *damaged, void *installation, struct error *err)
{
	if (damaged)
		return install_same_layer(out, installation, layer, damaged, err);
	return install_layer(out, installation, layer, err);
}

/* What obtain_layer() may do if the layer is not there. */
enum building {
	ONLY_LOOK,
	BUILD_AS_ASKED,
	BUILD_FOR_CPU, /* with the builds that have no GPU libraries, where there are such */
};

/* A cluster installs in each pod's one init step, so it cannot keep a build apart from the claim.
 */
static bool may_share(const struct recipe *recipe, const struct engine *engine)
{
	if (engine->lacks_package_store || (engine->forgets_stores && recipe->allow_source))
		return false;
	return recipe->requirements.len || recipe->spares.len;
}

/* `variant` tells apart layers of the same recipe, and may be empty. */
static int obtain_variant(struct environment *env, const struct context *context,
			  enum building building, const char *variant, struct error *err)
{
	auto_free char *requirements = recipe_identity(&env->recipe);
	auto_str struct str identity = { 0 };
	struct installation installation = { .context = context,
					     .image = &env->image,
					     .recipe = &env->recipe,
					     .prefers_cpu = building == BUILD_FOR_CPU };

	str_add_format(&identity, "%s\n%s%s", env->image.id, requirements, variant);
	/* The installer treats frameworks specially, and the user's file may name more. */
	if (*frameworks_identity())
		str_add_format(&identity, "\n%s", frameworks_identity());

	const struct layer_request request = {
		.identity = str_text(&identity),
		.rebuild = env->recipe.reinstall,
		.may_share = may_share(&env->recipe, context->engine),
		.build = building == ONLY_LOOK ? NULL : build_layer,
		.context = &installation,
	};

	layer_clear(&env->layer);
	if (layer_obtain(&env->layer, context->engine, &request, context->progress, err) < 0)
		return error_blame(err, CAUSE_INSTALL);
	return 0;
}

/* Any layer will do for the CPU. One that was built for the CPU alone will not do for a GPU. */
static int obtain_layer(struct environment *env, const struct context *context,
			enum building building, struct error *err)
{
	if (obtain_variant(env, context, building, "", err) < 0)
		return -1;
	if (env->is_for_gpu && env->layer.contents.is_cpu_only)
		return obtain_variant(env, context, building, "\nfor a GPU", err);
	return 0;
}

/* Get an earlier run's layer: itself if it is still there, or else one with the same versions. */
static int obtain_recorded_layer(struct environment *env, const struct context *context,
				 const struct map *installed, struct error *err)
{
	if (obtain_layer(env, context, ONLY_LOOK, err) < 0)
		return -1;
	if (map_equals(&env->layer.contents.installed, installed))
		return 0;
	map_foreach(name, installed) {
		const char *version = map_get(installed, name);
		auto_free char *pin = xformat("%s==%s", name, version ? version : "");

		if (recipe_add(&env->recipe, pin, err) < 0)
			return -1;
	}
	return obtain_layer(env, context, BUILD_AS_ASKED, err);
}

/* Say which release an unlisted name came to mean. */
static void note_unlisted(struct environment *env, const struct catalog_entry *entry)
{
	auto_free char *package = requirement_name(entry->pip.items[0]);
	const char *version = map_get(&env->layer.contents.installed, package);

	if (version)
		strv_add_format(
			&env->notes,
			_("the catalog lists no image for %s, so this is the wheel of %s %s on plain Python"),
			entry->name, package, version);
}

static int add_layer(struct environment *env, const struct context *context,
		     const struct env_spec *spec, struct error *err)
{
	int result;

	if (map_size(&spec->installed))
		result = obtain_recorded_layer(env, context, &spec->installed, err);
	else if (env->is_for_gpu || env->recipe.no_deps)
		result = obtain_layer(env, context, BUILD_AS_ASKED, err);
	else
		result = obtain_layer(env, context, BUILD_FOR_CPU, err);
	if (result < 0)
		return -1;
	if (spec->entry && !spec->entry->image)
		note_unlisted(env, spec->entry);
	strv_add_all(&env->notes, &env->layer.contents.notes);
	if (env->layer.contents.is_cpu_only)
		strv_add(&env->notes, _("with no GPU, this is the framework's build for the CPU"));
	return 0;
}

/* Get the image, and then its system packages, which a build from source may need. */
static int obtain_image(struct environment *env, const struct context *context,
			const struct env_spec *spec, struct error *err)
{
	/* The choice of a Python and the layer depend on those only through the image. */
	strv_clear(&env->recipe.system);
	if (system_check(&spec->recipe, context->engine, err) < 0 ||
	    obtain_base(env, context, spec, err) < 0)
		return -1;
	return system_prepare(&env->system, &env->image, &env->notes, context, &spec->recipe.system,
			      &env->recipe, err);
}

static int prepare_on_image(struct environment *env, const struct context *context,
			    const struct env_spec *spec, struct error *err)
{
	if (env_spec_is_unlisted(spec) && add_entrys_wheels(env, spec, context->engine, err) < 0)
		return -1;
	recipe_copy(&env->recipe, &spec->recipe);
	if (spec->entry)
		add_what_image_lacks(env, spec->entry);
	if (obtain_image(env, context, spec, err) < 0)
		return -1;
	if (env->recipe.requirements.len || env->recipe.spares.len)
		return add_layer(env, context, spec, err);
	if (env->recipe.exclude_newer)
		strv_add(&env->notes,
			 _("the date changed nothing: it bounds only the packages that are added"));
	return 0;
}

/* The host's Python always gets a layer, which hides the host's packages. */
static int prepare_on_host(struct environment *env, const struct context *context,
			   const struct env_spec *spec, struct error *err)
{
	pin_clear(&env->pin);
	if (spec->entry && add_entrys_wheels(env, spec, context->engine, err) < 0)
		return -1;
	recipe_copy(&env->recipe, &spec->recipe);
	if (obtain_image(env, context, spec, err) < 0 || add_layer(env, context, spec, err) < 0)
		return -1;
	if (env->recipe.requirements.len)
		strv_add(
			&env->notes,
			_("this was the wheels on this machine's system libraries, not the official image"));
	else
		strv_add(
			&env->notes,
			_("this was your Python on this machine's system libraries, not the official image"));
	return 0;
}

int environment_prepare(struct environment *env, const struct context *context,
			const struct env_spec *spec, struct error *err)
{
	if (context->engine->has_images)
		return prepare_on_image(env, context, spec, err);
	return prepare_on_host(env, context, spec, err);
}

int environment_choose_python(struct environment *env, const struct context *context,
			      const struct env_spec *spec, struct error *err)
{
	if (add_entrys_wheels(env, spec, context->engine, err) < 0)
		return -1;
	return obtain_chosen_python(env, context, spec, err);
}

const char *environment_base_id(const struct environment *environment)
{
	return environment->system.base_id ? environment->system.base_id : environment->image.id;
}

void environment_clear(struct environment *environment)
{
	free(environment->name);
	pin_clear(&environment->pin);
	image_clear(&environment->image);
	system_packages_clear(&environment->system);
	recipe_clear(&environment->recipe);
	layer_clear(&environment->layer);
	strv_clear(&environment->notes);
}
