#include "survey/environments.h"

#include "base/suggest.h"
#include "env/version.h"
#include "runner/releases.h"

#define MOST_ENVIRONMENTS 2000

void env_list_clear(struct env_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		env_spec_clear(&list->items[i]);
	free(list->items);
	strv_clear(&list->notes);
	*list = (struct env_list){ 0 };
}

static bool has_label(const struct env_list *list, const char *label)
{
	for (size_t i = 0; i < list->count; i++)
		if (streq(list->items[i].label, label))
			return true;
	return false;
}

static int add_images(struct env_list *list, struct catalog *catalog, const char *given,
		      struct error *err)
{
	auto_selection struct selection chosen = { 0 };

	if (catalog_select(&chosen, catalog, given, err) < 0)
		return -1;
	for (size_t i = 0; i < chosen.count; i++) {
		const char *name = catalog_find(catalog, given) ? given : chosen.items[i]->name;

		if (has_label(list, name))
			continue;
		*APPEND(list->items, list->count) = (struct env_spec){ .catalog = catalog,
								       .entry = chosen.items[i],
								       .alias = xstrdup(name),
								       .label = xstrdup(name) };
	}
	return 0;
}

/*
 * Each environment gives way to one for each release. Without `keeps_label`, the pin is its name.
 */
static int multiply(struct env_list *list, const struct releases *releases, bool keeps_label,
		    struct error *err)
{
	auto_env_list struct env_list bases = { .items = TAKE(list->items), .count = list->count };

	list->count = 0;
	list->axes += releases->count > 1;
	list->download *= (int64_t)releases->count;
	if (bases.count * releases->count > MOST_ENVIRONMENTS)
		return error_usage(err, "that makes more than %d environments; narrow --across",
				   MOST_ENVIRONMENTS);
	for (size_t i = 0; i < bases.count * releases->count; i++) {
		const struct env_spec *base = &bases.items[i / releases->count];
		const struct release *release = &releases->items[i % releases->count];
		struct env_spec *environment = APPEND(list->items, list->count);

		env_spec_copy(environment, base);
		if (keeps_label)
			set_owned(&environment->label, xformat("%s,%s", base->label, release->pin));
		else
			set_owned(&environment->label, xstrdup(release->pin));
		list->download += release->bytes;
		if (recipe_add(&environment->recipe, release->pin, err) < 0)
			return -1;
	}
	return 0;
}

static int add_releases(struct env_list *list, const struct env_choice *choice,
			struct runner *runner, const struct trial_settings *settings,
			struct error *err)
{
	const struct env_spec *first = &list->items[0];
	const struct env_spec question = { .catalog = first->catalog,
					   .entry = first->entry,
					   .recipe = { .requirements = choice->across,
						       .system = first->recipe.system,
						       .indexes = first->recipe.indexes,
						       .exclude_newer = first->recipe.exclude_newer,
						       .allow_source =
							       first->recipe.allow_source } };
	const struct release_extras extras = { .previews = choice->with_previews,
					       .yanked = choice->with_yanked };
	auto_release_lists struct release_lists projects = { 0 };

	if (runner_find_releases(&projects, &list->notes, runner, &question, extras, settings,
				 err) < 0)
		return -1;
	/* An only image is left out of the names. */
	for (size_t i = 0; i < projects.count; i++)
		if (multiply(list, &projects.items[i], i > 0 || list->count > 1, err) < 0)
			return -1;
	return list->count ? 0 : error_set(err, "the index listed no release");
}

int env_list_choose(struct env_list *out, const struct env_choice *choice, struct catalog *catalog,
		    const struct recipe *recipe, struct runner *runner,
		    const struct trial_settings *settings, struct error *err)
{
	*out = (struct env_list){ 0 };
	strv_foreach(requirement, &choice->across)
		if (requirements_name_project(&recipe->chosen, *requirement))
			return error_usage(err, "--with and --across both name the project of '%s'",
					   *requirement);
	strv_foreach(image, &choice->images)
		if (add_images(out, catalog, *image, err) < 0)
			return -1;
	out->axes = out->count > 1;
	if (!out->count)
		APPEND(out->items, out->count)->catalog = catalog;
	for (size_t i = 0; i < out->count; i++)
		recipe_copy(&out->items[i].recipe, recipe);
	if (choice->across.len && add_releases(out, choice, runner, settings, err) < 0)
		return -1;
	for (size_t i = 0; i < out->count; i++)
		recipe_prefer_chosen(&out->items[i].recipe);
	return 0;
}

/* "numpy==2.0.0" is also called "2.0.0" and "2.0". */
static bool pin_is_called(const char *pin, const char *name)
{
	auto_free char *longer = xformat("%s.0", name);
	const char *version = strrchr(pin, '=') + 1;

	return streq(pin, name) || streq(version, name) || streq(version, longer);
}

static bool is_called(const struct env_spec *environment, const char *name)
{
	const struct catalog_entry *entry = environment->entry;
	const char *tag = environment->alias ? strrchr(environment->alias, ':') : NULL;
	auto_strv struct strv parts = { 0 };

	strv_add_split(&parts, environment->label ? environment->label : "", ",");
	strv_foreach(part, &parts) {
		if (!strstr(*part, "=="))
			continue;
		if (pin_is_called(*part, name))
			return true;
		tag = NULL; /* a bare version is the pin's, and not the image's */
	}
	if (streq(environment->label, name) || streq(environment->alias, name))
		return true;
	return (tag && streq(tag + 1, name)) ||
	       (entry && (streq(entry->name, name) || strv_has(&entry->aliases, name)));
}

int env_list_find(size_t *out, const struct env_list *list, const char *name, struct error *err)
{
	struct suggestion nearest = { .typed = name };
	size_t matches = 0;

	for (size_t i = 0; i < list->count; i++) {
		if (is_called(&list->items[i], name)) {
			*out = i;
			matches++;
		}
		suggestion_offer(&nearest, list->items[i].label);
	}
	if (matches == 1)
		return 0;
	if (matches)
		return error_usage(err, "'%s' could mean %zu of the environments", name, matches);

	auto_free char *hint = suggestion_text(&nearest, "");

	return error_usage(err, "'%s' is not one of the environments, which go from %s to %s%s",
			   name, list->items[0].label, list->items[list->count - 1].label, hint);
}

bool env_list_find_nearest_build(size_t *out, struct env_list *list, const char *name)
{
	const char *version = strrchr(name, '=') ? strrchr(name, '=') + 1 : name;

	if (!strstr(version, ".dev") || !strrchr(list->items[0].label, '='))
		return false;
	for (*out = 0; *out < list->count - 1; ++*out)
		if (version_compare(strrchr(list->items[*out].label, '=') + 1, version) >= 0)
			break;
	strv_add_format(&list->notes, _("%s is no longer on the index; the nearest build is %s"),
			name, list->items[*out].label);
	return true;
}

int env_spec_for_case(struct env_spec *out, const struct env_spec *environment,
		      const struct bug_case *bug, struct error *err)
{
	env_spec_copy(out, environment);
	if (case_runs_python(bug) &&
	    recipe_add_script_header(&out->recipe, str_text(&bug->text), err) < 0)
		return -1;
	return environment_check(out, err);
}
