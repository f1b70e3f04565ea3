#include "trial/choose.h"

#include "base/file.h"
#include "base/hash.h"
#include "trial/absent_release.h"
#include "trial/install.h"

/* Among Pythons with the same wheels, those that most frameworks and users are on come first. */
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
	if (!entry && may_pull)
		return error_set_code(err, ERROR_NOT_FOUND, "the catalog has no '%s'", name);
	if (!entry)
		return 0;
	pin_clear(pin);
	if (pin_load(pin, catalog, entry, err) < 0)
		return -1;
	if (may_pull)
		return pin_obtain(out, pin, engine, context->progress, err);
	return pin_find(out, pin, engine, err);
}

int obtain_any_python(struct image *out, const struct context *context,
		      const struct catalog *catalog, const struct catalog_entry *entry,
		      struct error *err)
{
	auto_strv struct strv versions = { 0 };
	auto_pin struct pin pin = { 0 };

	if (entry_with_image(entry) && context->engine->has_images) {
		if (pin_load(&pin, catalog, entry, err) < 0)
			return -1;
		return pin_obtain(out, &pin, context->engine, context->progress, err);
	}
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
static bool take_second_choice(struct recipe *recipe, const struct env_spec *spec)
{
	const struct catalog_entry *entry = spec->entry;

	/* An alias such as NAME-2.6.0-cpu names the release exactly. */
	if (!entry || !entry->pip_otherwise || !entry->pip.len ||
	    !streq(env_spec_image_name(spec), entry->name) || !recipe->requirements.len ||
	    !streq(recipe->requirements.items[0], entry->pip.items[0]))
		return false;
	strv_add_format(&recipe->notes,
			_("the index has no wheel for %s, the image's release, so this is %s"),
			entry->pip.items[0], entry->pip_otherwise);
	set_owned(&recipe->requirements.items[0], xstrdup(entry->pip_otherwise));
	return true;
}

/* What the index said of a recipe. */
struct choice {
	struct strv pythons; /* that have its wheels, best first */
	bool is_second;	     /* they are those of the entry's second choice */
};

static void choice_clear(struct choice *choice)
{
	strv_clear(&choice->pythons);
}

static char *choice_path(const struct recipe *recipe, const struct env_spec *spec)
{
	auto_free char *requirements = recipe_identity(recipe);
	auto_free char *identity =
		xformat("%s\n%s\n%s", requirements, recipe->python ? recipe->python : "",
			spec->entry ? env_spec_image_name(spec) : "");
	auto_free char *name = xformat("choices/%.32s", hash_text(identity).hex);

	return user_path(FOLDER_CACHE, name);
}

/* Returns whether there is a cached choice. */
static bool read_choice(struct choice *out, const char *path)
{
	auto_error struct error ignored = { 0 };
	auto_json json_t *cached = NULL;

	if (json_read_file(&cached, path, MIB, &ignored) < 0)
		return false;
	out->is_second = json_is_true(json_object_get(cached, "second"));
	json_get_texts(&out->pythons, cached, "pythons");
	return true;
}

static void write_choice(const char *path, const struct choice *choice)
{
	auto_error struct error ignored = { 0 };
	auto_json json_t *cached = must(json_pack("{so}", "pythons", json_texts(&choice->pythons)));

	/* Released versions go by whether the member is there. */
	if (choice->is_second)
		json_object_set_new(cached, "second", json_true());
	json_write_file(path, cached, 0, 0644, &ignored);
}

static int ask_index(struct choice *out, struct recipe *recipe, const struct context *context,
		     const struct env_spec *spec, struct error *err)
{
	auto_image struct image image = { 0 };
	auto_strv struct strv versions = { 0 };

	strv_add_split(&versions, USUAL_ORDER, " ");
	if (obtain_any_python(&image, context, spec->catalog, NULL, err) < 0 ||
	    install_rank_pythons(&out->pythons, context, &image, recipe, &versions, err) < 0)
		return -1;
	out->is_second = !out->pythons.len && take_second_choice(recipe, spec);
	if (out->is_second &&
	    install_rank_pythons(&out->pythons, context, &image, recipe, &versions, err) < 0)
		return -1;
	if (out->pythons.len || !spec->entry)
		return 0;
	return refuse_absent_release(context, &image, spec, recipe, err);
}

int choose_pythons(struct strv *out, struct recipe *recipe, const struct context *context,
		   const struct env_spec *spec, struct error *err)
{
	auto_free char *cache = choice_path(recipe, spec);
	CLEANUP(choice_clear) struct choice choice = { 0 };

	if (!recipe->reinstall && read_choice(&choice, cache)) {
		if (choice.is_second)
			take_second_choice(recipe, spec);
	} else {
		if (ask_index(&choice, recipe, context, spec, err) < 0)
			return -1;
		if (choice.pythons.len)
			write_choice(cache, &choice);
	}
	strv_add_all(out, &choice.pythons);
	/* With no wheels anywhere, let the installer try, and say what is missing. */
	if (!choice.pythons.len)
		strv_add_split(out, USUAL_ORDER, " ");
	return 0;
}
