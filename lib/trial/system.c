#include "trial/system.h"

#include "base/file.h"
#include "env/system_names.h"
#include "trial/apt_download.h"
#include "trial/apt_install.h"

enum system_source system_source_of(const struct engine *engine)
{
	if (!engine->has_images)
		return SYSTEM_OF_HOST;
	return engine->ops->commit ? SYSTEM_INSTALLABLE : SYSTEM_FIXED;
}

int system_check(const struct recipe *recipe, const struct engine *engine, struct error *err)
{
	if (!recipe->system.len || system_source_of(engine) != SYSTEM_FIXED)
		return 0;

	auto_free char *list = strv_join(&recipe->system, " ");

	error_fill(err, ERROR_OTHER, "the %s engine cannot add system packages to an image: %s",
		   engine->name, list);
	error_add_advice(
		err,
		"push an image that has them and name it with --image, or run with --engine docker");
	return error_blame(err, CAUSE_INSTALL);
}

/* The sandbox sees this machine's /usr, and nothing is installed there for it. */
static int find_on_host(struct system_packages *system, struct strv *notes, int cancel,
			struct error *err)
{
	auto_dpkg_listing struct dpkg_listing host = { 0 };
	auto_strv struct strv lacking = { 0 };
	auto_free char *list = strv_join(&system->chosen, " ");

	if (dpkg_list_host(&host, cancel, err) < 0) {
		if (err->code == ERROR_CANCELLED)
			return -1;
		strv_add_format(
			notes,
			_("dpkg does not list this machine's packages, so it may lack these: %s"),
			list);
		error_clear(err);
		return 0;
	}
	dpkg_look_up(&system->installed, &lacking, &host, &system->chosen);
	if (!lacking.len)
		return 0;

	auto_free char *suggestion = system_names_suggest(lacking.items[0], &(struct strv){ 0 });

	set_owned(&list, strv_join(&lacking, " "));
	error_fill(err, ERROR_OTHER,
		   "without Docker, system packages are this machine's, and it lacks %s%s", list,
		   suggestion);
	error_add_advice(err, "run 'sudo apt-get install %s', or use Docker", list);
	return error_blame(err, CAUSE_INSTALL);
}

struct building {
	const struct context *context;
	const struct image *base;
	const struct strv *names;
};

/* Set the version of each package that is new in `after`, or was upgraded. */
static void add_changes(struct map *out, const struct dpkg_listing *before,
			const struct dpkg_listing *after)
{
	map_foreach(name, &after->versions) {
		const char *version = map_get(&after->versions, name);

		if (!streq(version, map_get(&before->versions, name)))
			map_set(out, name, version);
	}
}

static int build_copy(struct system_contents *out, const char *reference,
		      const struct building *building, struct error *err)
{
	auto_dpkg_listing struct dpkg_listing before = { 0 }, after = { 0 };
	auto_strv struct strv lacking = { 0 };
	auto_image struct image copy = { 0 };
	auto_scratch char *folder = NULL;

	if (scratch_folder_make(&folder, err) < 0 ||
	    apt_download(&before, folder, building->context, building->base, building->names, err) <
		    0)
		return -1;
	dpkg_look_up(&out->installed, &lacking, &before, building->names);
	if (!lacking.len)
		return 0;
	if (apt_install(&copy, &after, reference, folder, building->context, building->base, err) <
	    0)
		return -1;
	strv_clear(&lacking);
	dpkg_look_up(&out->installed, &lacking, &after, building->names);
	if (lacking.len)
		return error_set(err, "apt did not install '%s'", lacking.items[0]);
	add_changes(&out->installed, &before, &after);
	out->image_id = TAKE(copy.id);
	return 0;
}

static int build(struct system_contents *out, const char *reference, void *building,
		 struct error *err)
{
	return build_copy(out, reference, building, err) < 0 ? error_blame(err, CAUSE_INSTALL) : 0;
}

/* Say what came without being asked for, or should have. */
static void note_implied(struct strv *notes, const struct system_packages *system)
{
	const struct system_contents *contents = &system->copy.contents;
	auto_strv struct strv implied = { 0 };

	strv_foreach(name, &system->names)
		if (!strv_has(&system->chosen, *name))
			strv_add(&implied, *name);

	auto_free char *list = strv_join(&implied, " ");

	if (contents->failure)
		strv_add_format(notes,
				_("the pip packages may need %s, which could not be added: %s"),
				list, contents->failure);
	else if (implied.len && contents->image_id)
		strv_add_format(notes, _("these system packages come with the pip packages: %s"),
				list);
}

static int add_to_image(struct system_packages *system, struct image *image,
			const struct context *context, bool rebuild, struct error *err)
{
	struct building building = { .context = context, .base = image, .names = &system->names };
	const struct system_request request = { .base_id = image->id,
						.packages = &system->names,
						.rebuild = rebuild,
						.is_optional = !system->chosen.len,
						.build = build,
						.context = &building };
	const struct system_contents *contents = &system->copy.contents;

	if (system_image_obtain(&system->copy, context->engine, &request, context->progress, err) <
	    0) {
		error_add_context(err, "cannot install the system packages");
		return error_blame(err, CAUSE_INSTALL);
	}
	map_set_all(&system->installed, &contents->installed);
	/* All else that is known of the image, such as its digest and entrypoint, stays the base's.
	 */
	if (contents->image_id) {
		system->base_id = TAKE(image->id);
		image->id = xstrdup(contents->image_id);
	}
	return 0;
}

int system_prepare(struct system_packages *out, struct image *image, struct strv *notes,
		   const struct context *context, const struct strv *chosen,
		   const struct recipe *recipe, struct error *err)
{
	enum system_source source = system_source_of(context->engine);

	strv_add_all(&out->chosen, chosen);
	strv_add_all(&out->names, chosen);
	/* Where nothing can be added, the run itself names what it misses. */
	if (source == SYSTEM_INSTALLABLE)
		system_names_add_implied(&out->names, &recipe->requirements);
	if (!out->names.len)
		return 0;
	if (source == SYSTEM_OF_HOST)
		return find_on_host(out, notes, context->engine->cancel, err);
	if (add_to_image(out, image, context, recipe->reinstall, err) < 0)
		return -1;
	note_implied(notes, out);
	return 0;
}

void system_packages_clear(struct system_packages *system)
{
	strv_clear(&system->chosen);
	strv_clear(&system->names);
	map_clear(&system->installed);
	system_image_clear(&system->copy);
	free(TAKE(system->base_id));
}
