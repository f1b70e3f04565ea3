/* Choosing a Python that has wheels for a recipe. The index's answer is cached. */
#include "trial/environment.h"

#include "base/file.h"
#include "base/hash.h"
#include "trial/install.h"

/* Among Pythons with the same wheels, those that most frameworks and their users are on come first.
 */
#define USUAL_ORDER "3.11 3.12 3.10 3.13 3.9 3.14 3.8 3.7"

int obtain_python(struct image *out, struct pin *pin, const struct context *context,
		  const struct catalog *catalog, const char *version, bool may_pull,
		  struct error *err)
{
	struct engine *engine = context->engine;
	auto_free char *name =
		xformat(engine->has_images ? "python-%s" : HOST_PYTHON "%s", version);
	const struct catalog_entry *entry = catalog_find(catalog, name);

	if (!engine->has_images)
		return engine->ops->resolve(out, engine, name,
					    may_pull ? RESOLVE_PULL : RESOLVE_LOCAL,
					    context->progress, err);
	image_clear(out);
	if (!entry)
		return may_pull ? error_set_code(err, ERROR_NOT_FOUND, "the catalog has no '%s'",
						 name)
				: 0;
	pin_clear(pin);
	if (pin_load(pin, catalog, entry, err) < 0)
		return -1;
	return may_pull ? pin_obtain(out, pin, engine, context->progress, err)
			: pin_find(out, pin, engine, err);
}

int obtain_any_python(struct image *out, const struct context *context,
		      const struct catalog *catalog, const struct catalog_entry *entry,
		      struct error *err)
{
	auto_strv struct strv versions = { 0 };
	auto_pin struct pin pin = { 0 };

	if (entry && context->engine->has_images)
		return pin_load(&pin, catalog, entry, err) < 0
			       ? -1
			       : pin_obtain(out, &pin, context->engine, context->progress, err);
	strv_add_split(&versions, USUAL_ORDER, " ");
	strv_foreach(version, &versions) {
		if (obtain_python(out, &pin, context, catalog, *version, false, err) < 0)
			return -1;
		if (out->id)
			return 0;
	}
	return obtain_python(out, &pin, context, catalog, versions.items[0], true, err);
}

/* The entry's own wheel comes first in the recipe, unless the user has named that project. */
static bool take_second_choice(struct recipe *recipe, const struct env_spec *request)
{
	const struct catalog_entry *entry = request->entry;

	/* An alias such as paddle-2.6.0-cpu names the release exactly. */
	if (!entry || !entry->pip_otherwise || !entry->pip.len ||
	    !streq(env_spec_image_name(request), entry->name) || !recipe->requirements.len ||
	    !streq(recipe->requirements.items[0], entry->pip.items[0]))
		return false;
	strv_add_owned(&recipe->notes,
		       xformat("the index has no wheel for %s, the image's release, so this is %s",
			       entry->pip.items[0], entry->pip_otherwise));
	set_owned(&recipe->requirements.items[0], xstrdup(entry->pip_otherwise));
	return true;
}

static int ask_index(json_t *choice, struct recipe *recipe, const struct context *context,
		     const struct env_spec *request, const struct strv *versions, struct error *err)
{
	auto_image struct image helper = { 0 };
	auto_strv struct strv ranked = { 0 };

	if (obtain_any_python(&helper, context, request->catalog, NULL, err) < 0 ||
	    install_rank_pythons(&ranked, context, &helper, recipe, versions, err) < 0)
		return -1;
	if (!ranked.len && take_second_choice(recipe, request)) {
		json_object_set_new(choice, "second", json_true());
		if (install_rank_pythons(&ranked, context, &helper, recipe, versions, err) < 0)
			return -1;
	}
	json_object_set_new(choice, "pythons", json_texts(&ranked));
	return 0;
}

int choose_pythons(struct strv *out, struct recipe *recipe, const struct context *context,
		   const struct env_spec *request, struct error *err)
{
	auto_free char *requirements = recipe_identity(recipe);
	auto_free char *identity =
		xformat("%s\n%s\n%s", requirements, recipe->python ? recipe->python : "",
			request->entry ? env_spec_image_name(request) : "");
	auto_free char *name = xformat("choices/%.32s", hash_text(identity).hex);
	auto_free char *cache = user_path(FOLDER_CACHE, name);
	auto_error struct error ignored = { 0 };
	auto_strv struct strv versions = { 0 };
	auto_json json_t *choice = NULL;

	strv_add_split(&versions, USUAL_ORDER, " ");
	if (!recipe->reinstall && json_read_file(&choice, cache, MIB, &ignored) == 0) {
		if (json_object_get(choice, "second"))
			take_second_choice(recipe, request);
	} else if (ask_index(choice = must(json_object()), recipe, context, request, &versions,
			     err) < 0) {
		return -1;
	} else if (json_array_size(json_object_get(choice, "pythons"))) {
		json_write_file(cache, choice, 0, 0644, &ignored);
	}
	json_get_texts(out, choice, "pythons");
	/* With no wheels anywhere, let the installer try, and say what is missing. */
	if (!out->len)
		strv_add_all(out, &versions);
	return 0;
}
