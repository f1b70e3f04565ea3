#include "survey/sites.h"

#include "base/suggest.h"
#include "trial/install.h"

#define MOST_SITES 2000

void sites_clear(struct sites *sites)
{
	for (size_t i = 0; i < sites->count; i++) {
		free(sites->items[i].name);
		strv_clear(&sites->items[i].pins);
	}
	free(sites->items);
	strv_clear(&sites->notes);
	*sites = (struct sites){ 0 };
}

static bool has_site(const struct sites *sites, const char *name)
{
	for (size_t i = 0; i < sites->count; i++)
		if (streq(sites->items[i].name, name))
			return true;
	return false;
}

static int add_images(struct sites *sites, struct catalog *catalog, const char *given,
		      struct error *err)
{
	auto_selection struct selection chosen = { 0 };

	if (catalog_select(&chosen, catalog, given, err) < 0)
		return -1;
	for (size_t i = 0; i < chosen.count; i++) {
		const char *name = catalog_find(catalog, given) ? given : chosen.items[i]->name;

		if (!has_site(sites, name))
			*APPEND(sites->items, sites->count) =
				(struct site){ xstrdup(name), chosen.items[i], .image = name };
	}
	return 0;
}

/* Each site gives way to one for each release. The name of an only image is left out of theirs. */
static int multiply(struct sites *sites, const json_t *releases, struct error *err)
{
	CLEANUP(sites_clear) struct sites old = { sites->items, sites->count, .axes = 0 };
	const json_t *release;
	size_t i;

	sites->items = NULL;
	sites->count = 0;
	sites->axes += json_array_size(releases) > 1;
	if (old.count * json_array_size(releases) > MOST_SITES)
		return error_usage(err, "that makes more than %d environments; narrow --across",
				   MOST_SITES);
	for (const struct site *base = old.items; base < old.items + old.count; base++) {
		json_array_foreach(releases, i, release) {
			struct site *site = APPEND(sites->items, sites->count);
			const char *pin = json_get_text(release, "pin");

			*site = (struct site){ .entry = base->entry,
					       .image = base->image,
					       .download = base->download +
							   json_get_integer(release, "bytes") };
			site->name = old.count > 1 || base->pins.len
					     ? xformat("%s,%s", base->name, pin)
					     : xstrdup(pin);
			strv_add_all(&site->pins, &base->pins);
			strv_add(&site->pins, pin);
		}
	}
	return 0;
}

static int add_releases(struct sites *sites, const struct site_choice *choice,
			const struct catalog *catalog, const struct recipe *recipe,
			const struct trial_plan *plan, struct error *err)
{
	const struct recipe question = { .requirements = choice->across,
					 .exclude_newer = recipe->exclude_newer,
					 .allow_source = recipe->allow_source };
	auto_engine struct engine *engine = NULL;
	auto_image struct image helper = { 0 };
	auto_json json_t *projects = NULL;
	const json_t *releases;
	size_t i;

	if (engine_open(&engine, plan->settings->engine, plan->cancel, err) < 0)
		return -1;

	const struct context context = { engine, plan->guest, plan->progress };
	if (obtain_any_python(&helper, &context, catalog, sites->items[0].entry, err) < 0 ||
	    install_list_releases(&projects, &sites->notes, &context, &helper, &question,
				  &choice->also, err) < 0)
		return -1;
	json_array_foreach(projects, i, releases)
		if (multiply(sites, releases, err) < 0)
			return -1;
	return sites->count ? 0 : error_set(err, "the index listed no release");
}

int sites_choose(struct sites *out, const struct site_choice *choice, struct catalog *catalog,
		 const struct recipe *recipe, const struct trial_plan *plan, struct error *err)
{
	*out = (struct sites){ 0 };
	strv_foreach(requirement, &choice->across)
		if (requirements_name_project(&recipe->chosen, *requirement))
			return error_usage(err, "--with and --across both name the project of '%s'",
					   *requirement);
	strv_foreach(image, &choice->images)
		if (add_images(out, catalog, *image, err) < 0)
			return -1;
	out->axes = out->count > 1;
	if (!out->count)
		APPEND(out->items, out->count)->name = NULL;
	return choice->across.len ? add_releases(out, choice, catalog, recipe, plan, err) : 0;
}

static bool is_called(const struct site *site, const char *name)
{
	auto_free char *longer = xformat("%s.0", name);

	strv_foreach(pin, &site->pins)
		if (streq(*pin, name) || streq(strrchr(*pin, '=') + 1, name) ||
		    streq(strrchr(*pin, '=') + 1, longer))
			return true;

	const char *tag = site->pins.len || !site->image ? NULL : strrchr(site->image, ':');
	return (tag && streq(tag + 1, name)) || streq(site->name, name) ||
	       streq(site->image, name) ||
	       (site->entry &&
		(streq(site->entry->name, name) || strv_has(&site->entry->aliases, name)));
}

int sites_find(size_t *out, const struct sites *sites, const char *name, struct error *err)
{
	struct suggestion nearest = { .typed = name };
	size_t matches = 0;

	for (size_t i = 0; i < sites->count; i++) {
		if (is_called(&sites->items[i], name)) {
			*out = i;
			matches++;
		}
		suggestion_offer(&nearest, sites->items[i].name);
	}
	if (matches)
		return matches == 1 ? 0
				    : error_usage(err, "'%s' could mean %zu of the environments",
						  name, matches);

	auto_free char *hint = suggestion_text(&nearest, "");
	return error_usage(err, "'%s' is not one of the environments, which go from %s to %s%s",
			   name, sites->items[0].name, sites->items[sites->count - 1].name, hint);
}
