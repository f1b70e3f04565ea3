#include "trial/absent_release.h"

#include "env/version.h"
#include "trial/install.h"

#define NEIGHBOURS 2 /* to name on each side */

/* The requirement in `recipe` that stands for the entry's image; NULL if another displaced it. */
static const char *own_wheel(const struct catalog_entry *entry, const struct recipe *recipe)
{
	if (entry->pip_otherwise && strv_has(&recipe->requirements, entry->pip_otherwise))
		return entry->pip_otherwise;
	if (entry->pip.len && strv_has(&recipe->requirements, entry->pip.items[0]))
		return entry->pip.items[0];
	return NULL;
}

/* `wanted` is a version, or a series such as "2.7.*". */
static bool has_release(const struct releases *releases, const char *wanted)
{
	auto_free char *clause = xformat("==%s", wanted);

	for (size_t i = 0; i < releases->count; i++) {
		const char *version = releases->items[i].version;

		if (ends_with(wanted, ".*") ? version_is_allowed(version, clause)
					    : version_compare(version, wanted) == 0)
			return true;
	}
	return false;
}

/* The few versions on each side of `wanted`. Pre-releases are named only beside a pre-release. */
static char *list_nearest(const struct releases *releases, const char *wanted)
{
	auto_strv struct strv versions = { 0 }, nearest = { 0 };
	size_t earlier = 0;

	for (size_t i = 0; i < releases->count; i++) {
		const char *version = releases->items[i].version;
		bool is_newest = i + 1 == releases->count;

		if (version_is_preview(version) && !version_is_preview(wanted) && !is_newest)
			continue;
		strv_add(&versions, version);
		earlier += version_compare(version, wanted) < 0;
	}
	for (size_t i = 0; i < versions.len; i++)
		if (i + NEIGHBOURS >= earlier && i < earlier + NEIGHBOURS)
			strv_add(&nearest, versions.items[i]);
	return strv_join(&nearest, ", ");
}

int refuse_absent_release(const struct context *context, const struct image *image,
			  const struct env_spec *spec, const struct recipe *recipe,
			  struct error *err)
{
	const char *wheel = own_wheel(spec->entry, recipe);
	const char *pin = wheel ? strstr(wheel, "==") : NULL;

	if (!pin)
		return 0;

	CLEANUP(recipe_clear)
	struct recipe question = { .exclude_newer = copy_or_null(recipe->exclude_newer),
				   .allow_source = recipe->allow_source };
	const struct release_extras extras = { .previews = true };
	auto_release_lists struct release_lists lists = { 0 };
	auto_strv struct strv notes = { 0 };
	const char *wanted = pin + strlen("==");

	strv_add_owned(&question.requirements, requirement_name(wheel));
	if (install_find_releases(&lists, &notes, context, image, &question, extras, err) < 0)
		return -1;
	/* If the release is there, some other requirement is at fault, and the installer says
	 * which. */
	if (!lists.count || has_release(&lists.items[0], wanted))
		return 0;

	auto_free char *nearest = list_nearest(&lists.items[0], wanted);

	error_fill(
		err, ERROR_OTHER,
		"'%s' stands for %s, and the index has no wheel of that for this machine; the nearest releases are %s",
		env_spec_image_name(spec), wheel, nearest);
	if (recipe->exclude_newer)
		error_add_advice(err, "name one of those, or give a later day to --exclude-newer");
	else
		error_add_advice(err, "name one of those, or use an index that has this release");
	return error_blame(err, CAUSE_INSTALL);
}
