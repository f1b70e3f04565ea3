/* repro gc: show and free what repro made, and nothing else. */
#include <signal.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "console.h"
#include "embedded.h"
#include "engine/delivery.h"
#include "env/package_store.h"
#include "env/pulled.h"
#include "env/store.h"
#include "env/system_image.h"
#include "option_values.h"
#include "report/terminal.h"
#include "trial/removal.h"

#define KIND_WIDTH 11
#define OUTCOME_WIDTH 22

struct gc_options {
	struct command_line line;
	const char *engine; /* may be NULL */
	bool dry_run, images, records;
};

/* clang-format off */
static const struct cli_option own_options[] = {
	{ "dry-run", 'n', NULL, HEADING_FREEING, N_("only show it"),
	  FLAG(struct gc_options, dry_run) },
	{ "images", 0, NULL, HEADING_FREEING, N_("also the images that repro pulled"),
	  FLAG(struct gc_options, images) },
	{ "records", 0, NULL, HEADING_FREEING, N_("also the records of runs"),
	  FLAG(struct gc_options, records) },
	{ 0 },
};
/* clang-format on */

/* Made again as they are needed. */
static const char *const caches[] = { "probes",	 "choices",  "engines",	 "matrices",
				      "triaged", "pictures", "projects", "downloads" };

enum fate {
	REMOVED_NOW,
	WOULD_BE_REMOVED,
	KEPT_WITHOUT_IMAGES,
	KEPT_WITHOUT_RECORDS,
	IN_USE,
	FAILED,
};

/* In English, these are also the ids that --json gives. */
static const char *const outcome_names[] = {
	[REMOVED_NOW] = N_("removed"),
	[WOULD_BE_REMOVED] = N_("would be removed"),
	[KEPT_WITHOUT_IMAGES] = N_("kept without --images"),
	[KEPT_WITHOUT_RECORDS] = N_("kept without --records"),
	[IN_USE] = N_("in use"),
	[FAILED] = N_("failed"),
};

enum kind {
	KIND_CONTAINER,
	KIND_ENVIRONMENT,
	KIND_PACKAGES,
	KIND_SYSTEM,
	KIND_IMAGE,
	KIND_CACHE,
	KIND_RECORDS,
};

static const char *const kind_names[] = {
	[KIND_CONTAINER] = N_("container"), [KIND_ENVIRONMENT] = N_("environment"),
	[KIND_IMAGE] = N_("image"),	    [KIND_CACHE] = N_("cache"),
	[KIND_RECORDS] = N_("records"),	    [KIND_SYSTEM] = N_("system"),
	[KIND_PACKAGES] = N_("packages"),
};

/* One thing that repro made. */
struct row {
	enum kind kind;
	char *name;
	int64_t bytes; /* negative if unknown */
	enum fate outcome;
};

struct tidying {
	struct row *rows;
	size_t count;
	bool dry_run, with_images, with_records;
	bool has_all_packages; /* nobody uses this engine's package store, so it goes whole */
	bool troubled;	       /* something failed, and the operator has been told */
};

static void tidying_clear(struct tidying *tidying)
{
	for (size_t i = 0; i < tidying->count; i++)
		free(tidying->rows[i].name);
	free(tidying->rows);
}

static enum fate planned_outcome(const struct tidying *tidying, enum kind kind)
{
	if (kind == KIND_IMAGE && !tidying->with_images)
		return KEPT_WITHOUT_IMAGES;
	if (kind == KIND_RECORDS && !tidying->with_records)
		return KEPT_WITHOUT_RECORDS;
	return tidying->dry_run ? WOULD_BE_REMOVED : REMOVED_NOW;
}

static int remove_environment(const struct tidying *tidying, struct engine *engine,
			      const char *name, struct error *err)
{
	const struct guest_kit guest = embedded_guest();
	const struct context context = { .engine = engine,
					 .guest = &guest,
					 .progress = console_progress() };

	if (tidying->has_all_packages)
		return removal_remove_store(engine, name, err);
	return removal_remove_layer(&context, name, err);
}

static int remove_item(const struct tidying *tidying, struct engine *engine, enum kind kind,
		       const char *name, struct error *err)
{
	switch (kind) {
	case KIND_CONTAINER:
		return engine->ops->remove(engine, ITEM_CONTAINER, name, err);
	case KIND_ENVIRONMENT:
		return remove_environment(tidying, engine, name, err);
	case KIND_PACKAGES:
		return store_remove(engine, name, err);
	case KIND_SYSTEM:
		return system_image_remove(engine, name, err);
	case KIND_IMAGE:
		return pulled_remove(engine, name, err);
	default:
		return remove_tree(name, err);
	}
}

static struct row *add_row(struct tidying *tidying, enum kind kind, const char *name, int64_t bytes,
			   enum fate outcome)
{
	struct row *row = APPEND(tidying->rows, tidying->count);

	*row = (struct row){ kind, xstrdup(name), bytes, outcome };
	return row;
}

/* Add a row for the item, and remove it if the options say so. `engine` is NULL for a folder. */
static void tidy_item(struct tidying *tidying, struct engine *engine, enum kind kind,
		      const struct item *item)
{
	struct row *row =
		add_row(tidying, kind, item->name, item->bytes, planned_outcome(tidying, kind));
	auto_error struct error err = { 0 };

	if (row->outcome != REMOVED_NOW ||
	    remove_item(tidying, engine, kind, item->name, &err) == 0)
		return;
	if (err.code == ERROR_PASSING) {
		row->outcome = IN_USE;
		return;
	}
	row->outcome = FAILED;
	console_report(&err);
	tidying->troubled = true;
}

static int64_t packages_size(const struct engine *engine)
{
	auto_package_store_notes struct package_store_notes notes = { 0 };

	package_store_read_notes(&notes, engine);
	return notes.bytes;
}

/* Files that environments share are counted here, once. `before` is the size that they had. */
static void tidy_packages(struct tidying *tidying, struct engine *engine, char *name,
			  int64_t before)
{
	int64_t left = packages_size(engine);

	if (tidying->has_all_packages) {
		tidy_item(tidying, engine, KIND_PACKAGES, &(struct item){ name, before });
		return;
	}
	if (left < before)
		add_row(tidying, KIND_PACKAGES, name, before - MAX(left, 0), REMOVED_NOW);
	if (left >= 0)
		add_row(tidying, KIND_PACKAGES, name, left, IN_USE);
}

static int tidy_environments(struct tidying *tidying, struct engine *engine, struct error *err)
{
	auto_free char *packages = package_store_name(engine);
	auto_items struct items layers = { 0 };
	auto_close int lock = -1;
	int exists = engine->is_cluster ? !engine->lacks_package_store
					: store_exists(engine, packages, err);
	int claimed = exists > 0 ? removal_claim_packages(&lock, engine, err) : exists;
	int64_t before = packages_size(engine);

	if (claimed < 0 || layer_list(&layers, engine, err) < 0)
		return -1;
	tidying->has_all_packages = claimed;
	for (size_t i = 0; i < layers.count; i++)
		tidy_item(tidying, engine, KIND_ENVIRONMENT, &layers.items[i]);
	if (exists)
		tidy_packages(tidying, engine, packages, before);
	return 0;
}

static int tidy_engine(struct tidying *tidying, struct engine *engine, struct error *err)
{
	auto_items struct items containers = { 0 }, copies = { 0 }, images = { 0 };

	if (engine->ops->list(&containers, engine, ITEM_CONTAINER, NULL, err) < 0 ||
	    system_image_list(&copies, engine, err) < 0 || pulled_list(&images, engine, err) < 0)
		return -1;
	for (size_t i = 0; i < containers.count; i++)
		tidy_item(tidying, engine, KIND_CONTAINER, &containers.items[i]);
	if (tidy_environments(tidying, engine, err) < 0)
		return -1;
	for (size_t i = 0; i < copies.count; i++)
		tidy_item(tidying, engine, KIND_SYSTEM, &copies.items[i]);
	for (size_t i = 0; i < images.count; i++)
		tidy_item(tidying, engine, KIND_IMAGE, &images.items[i]);
	return 0;
}

/* Unless it `must_exist`, an engine that this machine does not have has nothing of ours. */
static void tidy_engine_named(struct tidying *tidying, const char *name, bool must_exist)
{
	auto_engine struct engine *engine = NULL;
	auto_error struct error err = { 0 };
	int result = engine_open(&engine, name, interrupts_fd(), &err);

	if (result < 0 && !must_exist && err.code == ERROR_NOT_FOUND)
		return;
	if (result < 0 || tidy_engine(tidying, engine, &err) < 0) {
		console_report(&err);
		tidying->troubled = true;
	}
}

static void tidy_folder(struct tidying *tidying, enum kind kind, char *owned_path)
{
	auto_free char *path = owned_path;

	if (path_exists(path))
		tidy_item(tidying, NULL, kind,
			  &(struct item){ .name = path, .bytes = tree_size(path) });
}

/* A sandbox that is starting needs the guest's files. */
static void tidy_guest(struct tidying *tidying)
{
	auto_free char *path = user_path(FOLDER_CACHE, "guest");
	auto_close int lock = -1;

	if (!path_exists(path))
		return;
	if (delivery_claim(&lock))
		tidy_folder(tidying, KIND_CACHE, TAKE(path));
	else
		add_row(tidying, KIND_CACHE, path, tree_size(path), IN_USE);
}

/* Each scratch folder is named for the process that made it. */
static void tidy_scratch(struct tidying *tidying)
{
	auto_free char *folder = user_path(FOLDER_CACHE, "scratch");
	auto_error struct error ignored = { 0 };
	auto_strv struct strv names = { 0 };

	list_folder(&names, folder, &ignored);
	strv_foreach(name, &names)
		if (kill((pid_t)strtol(*name, NULL, 10), 0) < 0 && errno == ESRCH)
			tidy_folder(tidying, KIND_CACHE, path_join(folder, *name));
}

static int print_json(const struct tidying *tidying, struct error *err)
{
	auto_json json_t *list = must(json_array());

	for (size_t i = 0; i < tidying->count; i++) {
		const struct row *row = &tidying->rows[i];
		json_t *bytes = row->bytes < 0 ? json_null() : json_integer(row->bytes);

		json_array_append_new(list,
				      json_pack("{ss so so ss}", "kind", kind_names[row->kind],
						"name", json_text(row->name), "bytes", bytes,
						"outcome", outcome_names[row->outcome]));
	}
	return console_print_json(list, err);
}

static int print_table(const struct tidying *tidying, struct error *err)
{
	auto_str struct str text = { 0 };
	int64_t freed = 0;

	for (size_t i = 0; i < tidying->count; i++) {
		const struct row *row = &tidying->rows[i];
		auto_free char *name = text_one_line(row->name, 300);

		if (row->bytes > 0 &&
		    (row->outcome == REMOVED_NOW || row->outcome == WOULD_BE_REMOVED))
			freed += row->bytes;
		terminal_pad(&text, _(kind_names[row->kind]), KIND_WIDTH);
		str_add_format(&text, "  %9s  ", row->bytes < 0 ? "?" : size_text(row->bytes).text);
		terminal_pad(&text, _(outcome_names[row->outcome]), OUTCOME_WIDTH);
		str_add_format(&text, "  %s\n", name);
	}
	if (tidying->dry_run)
		str_add_format(&text, _("would free up to %s\n"), size_text(freed).text);
	else
		str_add_format(&text, _("freed up to %s\n"), size_text(freed).text);
	return console_print(text.data, err);
}

static int gc(void *parsed, struct error *err)
{
	const struct gc_options *options = parsed;
	CLEANUP(tidying_clear)
	struct tidying tidying = { .dry_run = options->dry_run,
				   .with_images = options->images,
				   .with_records = options->records };

	if (line_refuse_operands(&options->line, err) < 0)
		return -1;
	if (options->engine) {
		tidy_engine_named(&tidying, options->engine, true);
	} else {
		/* A cluster is shared, and is touched only when it is named. */
		tidy_engine_named(&tidying, "docker", false);
		tidy_engine_named(&tidying, "bwrap", false);
	}
	tidy_guest(&tidying);
	for (size_t i = 0; i < COUNT(caches); i++)
		tidy_folder(&tidying, KIND_CACHE, user_path(FOLDER_CACHE, caches[i]));
	tidy_scratch(&tidying);
	tidy_folder(&tidying, KIND_RECORDS, user_path(FOLDER_DATA, "records"));

	int printed = options->line.json ? print_json(&tidying, err) : print_table(&tidying, err);
	if (printed < 0)
		return -1;
	return tidying.troubled ? EXIT_NO_ANSWER : EXIT_FINE;
}

const struct cli_command gc_command = {
	.name = "gc",
	.summary = N_("Show and free what repro has made."),
	.usage = "[OPTIONS]",
	.epilogue = N_(
		"Removes installed environments, caches and leftover containers. Pins always stay."),
	.tables = TABLES({ own_options, 0 }, { engine_option, offsetof(struct gc_options, engine) },
			 { json_option, 0 }),
	.options_size = sizeof(struct gc_options),
	.run = gc,
};
