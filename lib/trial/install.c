#include "trial/install.h"

#include "base/text.h"
#include "trial/installer.h"

/* A built wheel may depend on another source, or rule its own release out. */
#define MOST_BUILD_ROUNDS 6

/* The recipe's requirements, fit to show on one line. */
static char *brief_requirements(const struct recipe *recipe)
{
	auto_free char *list = strv_join(&recipe->requirements, " ");
	auto_free char *safe = without_credentials(list);

	return text_one_line(safe, 200);
}

/* A build runs a stranger's code, so its sandbox does not have the package store. */
static int build_and_install(json_t **answer, const struct installer_task *install,
			     struct error *err)
{
	const struct installer_task build = { .name = "build",
					      .installation = install->installation,
					      .store = install->store };

	if (installer_run(answer, &build, err) < 0)
		return -1;
	return installer_run(answer, install, err);
}

/*
 * Build what the installer ordered of the sources that frameworks.conf vouches for, until it has
 * all. With an empty recipe, a sandbox gets no network and none of pip's settings.
 */
static int fill_orders(json_t **answer, const struct installer_task *install, struct error *err)
{
	const struct recipe empty = { 0 };
	const struct installation offline = { .context = install->installation->context,
					      .image = install->installation->image,
					      .recipe = &empty };
	const struct installer_task build = { .name = "build-orders",
					      .installation = &offline,
					      .store = install->store };

	for (int round = 0; json_object_get(*answer, "has_orders"); round++) {
		if (round == MOST_BUILD_ROUNDS) {
			error_fill(err, ERROR_OTHER,
				   "none of the releases that were built from source will do");
			error_add_advice(err, "pin more of them with --with");
			return error_blame(err, CAUSE_INSTALL);
		}
		if (installer_run(answer, &build, err) < 0 ||
		    installer_run(answer, install, err) < 0)
			return -1;
	}
	return 0;
}

int install_layer(struct layer_contents *out, const struct installation *installation,
		  const struct layer *layer, struct error *err)
{
	auto_free char *wanted = brief_requirements(installation->recipe);
	auto_json json_t *answer = NULL;
	const struct installer_task task = { .name = "install",
					     .installation = installation,
					     .store = layer->store,
					     .tree_of = out->is_shared ? layer->store : NULL };

	if (*wanted)
		progress_notice(installation->context->progress, _("installing %s"), wanted);
	if (installer_run(&answer, &task, err) < 0 || fill_orders(&answer, &task, err) < 0 ||
	    (json_object_get(answer, "needs_build") && build_and_install(&answer, &task, err) < 0))
		return -1;
	map_set_from_json(&out->installed, json_object_get(answer, "installed"));
	map_set_from_json(&out->spares, json_object_get(answer, "spares"));
	json_get_texts(&out->notes, answer, "notes");
	out->bytes = json_get_integer(answer, "bytes");
	out->is_cpu_only = json_is_true(json_object_get(answer, "cpu_only"));
	return 0;
}

int install_remove_tree(const struct context *context, const struct image *image, const char *store,
			struct error *err)
{
	const struct recipe empty = { 0 };
	const struct installation nothing = { .context = context,
					      .image = image,
					      .recipe = &empty };
	const struct installer_task task = { .name = "remove",
					     .installation = &nothing,
					     .tree_of = store };
	auto_json json_t *answer = NULL;

	return installer_run(&answer, &task, err);
}

/* Files and URLs stay as they are; all else is the very versions that were installed. */
static int pin_recipe(struct recipe *out, const struct recipe *recipe, const struct map *installed,
		      struct error *err)
{
	recipe_copy(out, recipe);
	set_owned(&out->exclude_newer, NULL);
	out->no_deps = true;
	out->reinstall = false;
	strv_foreach(requirement, &recipe->requirements)
		if (requirement_is_plain(*requirement))
			recipe_drop_project(out, *requirement);
	map_foreach(name, installed) {
		auto_free char *pin = xformat("%s==%s", name, map_get(installed, name));

		if (!requirements_name_project(&out->requirements, name) &&
		    recipe_add(out, pin, err) < 0)
			return error_blame(err, CAUSE_INSTALL);
	}
	return 0;
}

static int check_same(const struct map *installed, const struct map *earlier, struct error *err)
{
	if (map_equals(installed, earlier))
		return 0;
	error_fill(err, ERROR_OTHER, "the packages are no longer those that were first installed");
	error_add_advice(err, "add --reinstall");
	return error_blame(err, CAUSE_INSTALL);
}

int install_same_layer(struct layer_contents *out, const struct installation *installation,
		       const struct layer *layer, const struct layer_contents *earlier,
		       struct error *err)
{
	CLEANUP(recipe_clear) struct recipe pinned = { 0 };
	const struct installation same = { .context = installation->context,
					   .image = installation->image,
					   .recipe = &pinned };

	if (pin_recipe(&pinned, installation->recipe, &earlier->installed, err) < 0 ||
	    install_layer(out, &same, layer, err) < 0)
		return -1;
	strv_clear(&out->notes);
	strv_add_all(&out->notes, &earlier->notes);
	out->is_cpu_only = earlier->is_cpu_only;
	return check_same(&out->installed, &earlier->installed, err);
}

static int install_again(const struct refill *refill, struct sandbox *sandbox, struct error *err)
{
	const struct reinstallation *again = (const struct reinstallation *)refill;
	const struct layer *layer = again->layer;
	CLEANUP(recipe_clear) struct recipe pinned = { 0 };
	struct installation same = again->installation;
	const struct installer_task task = {
		.name = "install",
		.installation = &same,
		.store = layer->store,
		.tree_of = layer->contents.is_shared ? layer->store : NULL,
		.borrowed = sandbox,
	};
	auto_map struct map reinstalled = { 0 };
	auto_json json_t *answer = NULL;

	same.recipe = &pinned;
	if (pin_recipe(&pinned, again->installation.recipe, &layer->contents.installed, err) < 0 ||
	    installer_run(&answer, &task, err) < 0)
		return -1;
	map_set_from_json(&reinstalled, json_object_get(answer, "installed"));
	return check_same(&reinstalled, &layer->contents.installed, err);
}

struct reinstallation install_refill(const struct context *context, const struct image *image,
				     const struct layer *layer, const struct recipe *recipe)
{
	return (struct reinstallation){
		.refill = { install_again },
		.installation = { .context = context, .image = image, .recipe = recipe },
		.layer = layer,
	};
}

/* Run a task that only asks the index. Takes `subject`, which goes into the request under `name`.
 */
static int ask(json_t **answer, const char *name, json_t *subject, const struct context *context,
	       const struct image *image, const struct recipe *recipe, struct error *err)
{
	auto_json json_t *details = must(json_pack("{so}", name, subject));
	const struct installation about = { .context = context, .image = image, .recipe = recipe };
	const struct installer_task task = { .name = name,
					     .details = details,
					     .installation = &about };

	return installer_run(answer, &task, err);
}

int install_rank_pythons(struct strv *out, const struct context *context, const struct image *image,
			 const struct recipe *recipe, const struct strv *versions,
			 struct error *err)
{
	auto_free char *wanted = brief_requirements(recipe);
	auto_json json_t *answer = NULL;

	if (*wanted)
		progress_notice(context->progress, _("choosing a Python for %s"), wanted);
	if (ask(&answer, "rank", json_texts(versions), context, image, recipe, err) < 0)
		return -1;
	json_get_texts(out, answer, "pythons");
	return 0;
}

static void read_releases(struct releases *out, const json_t *list)
{
	const json_t *release;
	size_t i;

	json_array_foreach(list, i, release)
		*APPEND(out->items, out->count) = (struct release){
			.pin = xstrdup(json_get_text(release, "pin")),
			.version = xstrdup(json_get_text(release, "version")),
			.day = xstrdup(json_get_text(release, "day")),
			.bytes = json_get_integer(release, "bytes"),
		};
}

int install_find_releases(struct release_lists *out, struct strv *notes,
			  const struct context *context, const struct image *image,
			  const struct recipe *recipe, struct release_extras extras,
			  struct error *err)
{
	auto_free char *wanted = brief_requirements(recipe);
	auto_strv struct strv also = { 0 };
	auto_json json_t *answer = NULL;
	const json_t *releases;
	size_t i;

	if (extras.previews)
		strv_add(&also, "pre");
	if (extras.yanked)
		strv_add(&also, "yanked");
	if (extras.days)
		strv_add(&also, "days");
	if (*wanted)
		progress_notice(context->progress, _("listing the releases of %s"), wanted);
	if (ask(&answer, "list", json_texts(&also), context, image, recipe, err) < 0)
		return -1;
	json_array_foreach(json_object_get(answer, "projects"), i, releases)
		read_releases(APPEND(out->items, out->count), releases);
	json_get_texts(notes, answer, "notes");
	return 0;
}
