/* repro images: list, pull, lock, update and unlock. */
#include <sys/param.h>

#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "console.h"
#include "env/lock.h"
#include "report/terminal.h"
#include "setup.h"
#include "trial/environment.h"

#define SHORT_DIGEST 19
#define GAP 2 /* between columns */

struct images_options {
	struct command_line line;
	const char *engine; /* may be NULL */
	struct strv mirrors;
};

static void clear_options(void *options)
{
	strv_clear(&((struct images_options *)options)->mirrors);
}

typedef int image_action(struct pin *, struct engine *, struct error *);

static int pull(struct pin *pin, struct engine *engine, struct error *err)
{
	auto_image struct image image = { 0 };

	return pin_obtain(&image, pin, engine, console_progress(), err);
}

static int lock(struct pin *pin, struct engine *engine, struct error *err)
{
	auto_free char *here = getcwd(NULL, 0);
	const char *folder = pin->catalog->project ? pin->catalog->project : here;
	auto_free char *path = path_join(folder ? folder : ".", LOCK_FILE);
	auto_image struct image image = { 0 };

	if (pin_is_fixed(pin))
		return 0;
	/* What the user has been running is what the project should get. */
	if (pin->ref.digest)
		image.digest = xstrdup(pin->ref.digest);
	else if (pin_resolve_tag(&image, pin, engine, console_progress(), err) < 0)
		return -1;
	return pin_store(pin, path, image.digest, err);
}

static int update(struct pin *pin, struct engine *engine, struct error *err)
{
	auto_free char *path = pin->lock ? xstrdup(pin->lock) : lock_user_path();
	auto_image struct image image = { 0 };

	if (pin_is_fixed(pin))
		return 0;
	if (pin_resolve_tag(&image, pin, engine, console_progress(), err) < 0)
		return -1;
	if (pin->ref.digest && !streq(pin->ref.digest, image.digest))
		console_warn("%s has moved from %.*s", pin->entry->name, SHORT_DIGEST,
			     pin->ref.digest);
	return pin_store(pin, path, image.digest, err);
}

static int unlock(struct pin *pin, struct engine *engine, struct error *err)
{
	const struct catalog *catalog = pin->catalog;
	const struct catalog_entry *entry = pin->entry;

	(void)engine;
	if (pin->lock && lock_set(pin->lock, pin->key, NULL, err) < 0)
		return -1;
	pin_clear(pin);
	return pin_load(pin, catalog, entry, err);
}

static bool any_entry(const struct pin *pin)
{
	return pin->entry->origin;
}

static bool is_pinned(const struct pin *pin)
{
	return pin->lock;
}

static bool is_the_projects(const struct pin *pin)
{
	return pin->catalog->project && path_within(pin->entry->origin, pin->catalog->project);
}

static const struct action {
	const char *name;
	image_action *act;
	bool needs_engine;
	bool (*by_default)(const struct pin *); /* which entries are meant when none is named */
} actions[] = {
	{ .name = "list", .by_default = any_entry },
	{ .name = "pull", .act = pull, .needs_engine = true },
	{ .name = "lock", .act = lock, .needs_engine = true, .by_default = is_the_projects },
	{ .name = "update", .act = update, .needs_engine = true, .by_default = is_pinned },
	{ .name = "unlock", .act = unlock },
};

enum presence {
	PRESENCE_UNKNOWN, /* no engine answers */
	ABSENT,
	PRESENT
};

/* One image, as it is after the action. */
struct row {
	const struct catalog_entry *entry;
	struct pin pin; /* for an unlisted release: its Python's, or empty if none was chosen */
	enum presence presence;
};

struct rows {
	struct row *items;
	size_t count;
};

static void rows_clear(struct rows *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		pin_clear(&rows->items[i].pin);
	free(rows->items);
}

/* `engine` may be NULL. */
static enum presence presence_of(const struct pin *pin, struct engine *engine)
{
	auto_image struct image image = { 0 };
	auto_error struct error ignored = { 0 };

	if (!engine || !pin->entry || pin_find(&image, pin, engine, &ignored) < 0)
		return PRESENCE_UNKNOWN;
	return image.id ? PRESENT : ABSENT;
}

static json_t *row_to_json(const struct row *row)
{
	const struct pin *pin = &row->pin;
	json_t *pulled = row->presence == PRESENCE_UNKNOWN ? json_null()
							   : json_boolean(row->presence == PRESENT);

	const char *image = pin->entry ? pin->entry->image : NULL;
	json_t *object = must(
		json_pack("{so so so sb so so so}", "name", json_text(row->entry->name), "aliases",
			  json_texts(&row->entry->aliases), "image", json_text(image), "gpu",
			  row->entry->gpu, "digest", json_text(pin->ref.digest), "lock",
			  json_text(pin->lock), "pulled", pulled));

	if (!row->entry->image)
		json_object_set_new(object, "wheels", json_texts(&row->entry->pip));
	return object;
}

static int print_json(const struct rows *rows, struct error *err)
{
	auto_json json_t *list = must(json_array());

	for (size_t i = 0; i < rows->count; i++)
		json_array_append_new(list, row_to_json(&rows->items[i]));
	return console_print_json(list, err);
}

static const char *presence_word(enum presence presence)
{
	if (presence == PRESENCE_UNKNOWN)
		return "?";
	return presence == PRESENT ? _("yes") : "-";
}

static char *describe_image(const struct row *row)
{
	const struct catalog_entry *entry = row->entry;

	if (entry->image)
		return xstrdup(entry->image);
	if (row->pin.entry)
		return xformat(_("the wheel %s on %s"), entry->pip.items[0], row->pin.entry->image);
	return xformat(_("the wheel %s on a Python image"), entry->pip.items[0]);
}

static int print_table(const struct rows *rows, struct error *err)
{
	const char *const headings[] = { _("NAME"), "GPU", _("PULLED"), _("PIN") };
	size_t widths[] = { text_width(headings[0]), text_width(headings[1]),
			    text_width(headings[2]), SHORT_DIGEST };
	auto_str struct str text = { 0 };

	if (!rows->count)
		return 0;
	for (size_t i = 0; i < rows->count; i++)
		widths[0] = MAX(widths[0], text_width(rows->items[i].entry->name));
	for (size_t column = 0; column < COUNT(widths); column++)
		terminal_pad(&text, headings[column], widths[column] + GAP);
	str_add_format(&text, "%s\n", _("IMAGE"));
	for (size_t i = 0; i < rows->count; i++) {
		const struct catalog_entry *entry = rows->items[i].entry;
		const struct pin *pin = &rows->items[i].pin;
		auto_free char *image = describe_image(&rows->items[i]);
		auto_free char *digest =
			xstrndup(pin->ref.digest ? pin->ref.digest : "-", SHORT_DIGEST);
		const char *const words[] = { entry->name, entry->gpu ? _("yes") : "-",
					      presence_word(rows->items[i].presence), digest };

		for (size_t column = 0; column < COUNT(widths); column++)
			terminal_pad(&text, words[column], widths[column] + GAP);
		str_add_format(&text, "%s\n", image);
	}
	return console_print(text.data, err);
}

static int find_action(const struct action **out, const char *name, struct error *err)
{
	struct suggestion nearest = { .typed = name };

	for (*out = actions; *out < actions + COUNT(actions); ++*out) {
		if (streq(name, (*out)->name))
			return 0;
		suggestion_offer(&nearest, (*out)->name);
	}

	auto_free char *hint = suggestion_text(&nearest, "");
	if (*hint)
		return error_usage(err, "unknown action '%s'%s", name, hint);
	return error_usage(err, "unknown action '%s'; use list, pull, lock, update or unlock",
			   name);
}

static int choose(struct selection *out, struct catalog *catalog, const struct action *action,
		  const struct strv *operands, struct error *err)
{
	for (size_t i = 1; i < operands->len; i++)
		if (catalog_select(out, catalog, operands->items[i], err) < 0)
			return -1;
	for (size_t i = 0; operands->len <= 1 && action->by_default && i < catalog->count; i++) {
		auto_pin struct pin pin = { 0 };

		if (pin_load(&pin, catalog, catalog->entries[i], err) < 0)
			return -1;
		if (action->by_default(&pin))
			*APPEND(out->items, out->count) = catalog->entries[i];
	}
	if (!out->count)
		return error_usage(err, "name the images to %s", action->name);
	return 0;
}

/*
 * Load the pin of the Python that an unlisted release runs on. To pull, the wheels are installed
 * too, so that a run needs no network.
 */
static int load_pythons_pin(struct pin *out, const struct env_spec *spec,
			    const struct action *action, struct engine *engine, struct error *err)
{
	const struct guest_kit guest = embedded_guest();
	const struct context context = { .engine = engine,
					 .guest = &guest,
					 .progress = console_progress() };
	CLEANUP(environment_clear) struct environment environment = { 0 };

	if (!engine || !engine->has_images)
		return error_set(
			err,
			"'%s' runs on a Python image, and no engine with images answers to say which",
			spec->entry->name);
	if (environment_init(&environment, spec, err) < 0)
		return -1;
	if (action->act == pull ? environment_prepare(&environment, &context, spec, err) < 0
				: environment_choose_python(&environment, &context, spec, err) < 0)
		return -1;
	return pin_load(out, spec->catalog, environment.pin.entry, err);
}

/* Do the action to one entry, and leave its pin in `out`. */
static int act_on(struct pin *out, const struct env_spec *spec, const struct action *action,
		  struct engine *engine, struct error *err)
{
	int result = 0;

	if (!env_spec_is_unlisted(spec))
		result = pin_load(out, spec->catalog, spec->entry, err);
	else if (action->act)
		result = load_pythons_pin(out, spec, action, engine, err);
	if (result < 0 || !action->act)
		return result;
	return action->act(out, engine, err);
}

/* One image's trouble does not stop the rest. Returns whether all went well. */
static bool act_on_each(struct rows *rows, const struct selection *chosen,
			const struct catalog *catalog, const struct action *action,
			struct engine *engine)
{
	bool fine = true;

	for (size_t i = 0; i < chosen->count; i++) {
		const struct env_spec spec = { .catalog = catalog, .entry = chosen->items[i] };
		auto_error struct error err = { 0 };
		auto_pin struct pin pin = { 0 };

		if (act_on(&pin, &spec, action, engine, &err) == 0) {
			if (action->act == lock && pin.lock && i + 1 == chosen->count)
				console_warn("pinned in %s, which you can commit", pin.lock);
			*APPEND(rows->items, rows->count) =
				(struct row){ .entry = spec.entry,
					      .pin = pin,
					      .presence = presence_of(&pin, engine) };
			pin = (struct pin){ 0 };
			continue;
		}
		console_report(&err);
		fine = false;
		if (err.code == ERROR_CANCELLED)
			break;
	}
	return fine;
}

static int images(void *parsed, struct error *err)
{
	struct images_options *options = parsed;
	auto_catalog struct catalog catalog = { 0 };
	auto_selection struct selection chosen = { 0 };
	auto_engine struct engine *engine = NULL;
	CLEANUP(rows_clear) struct rows rows = { 0 };
	const struct action *action = NULL;

	strv_add_all(&options->line.operands, &options->line.after_dashes);
	if (find_action(&action,
			options->line.operands.len ? options->line.operands.items[0] : "list",
			err) < 0 ||
	    load_catalog(&catalog, &options->mirrors, err) < 0 ||
	    choose(&chosen, &catalog, action, &options->line.operands, err) < 0)
		return -1;
	if (engine_open(&engine, options->engine ? options->engine : "docker", interrupts_fd(),
			err) < 0 &&
	    action->needs_engine)
		return -1;

	bool fine = act_on_each(&rows, &chosen, &catalog, action, engine);
	int printed = options->line.json ? print_json(&rows, err) : print_table(&rows, err);

	if (printed < 0)
		return -1;
	return fine ? EXIT_FINE : EXIT_NO_ANSWER;
}

const struct cli_command images_command = {
	.name = "images",
	.summary = N_("List the named images, pull them, and manage their pins."),
	.usage = "[list [NAME...]]\npull NAME...\nlock [NAME...]\nupdate [NAME...]\nunlock NAME...",
	.epilogue =
		N_("NAME is a name, an alias, a glob over names, or an image reference.\n\n"
		   "  pull    fetch the pinned image; the first pull pins it for you\n"
		   "  lock    write pins to the project's images.lock (default: its own images)\n"
		   "  update  pin what the tag points to now (default: every pinned name)\n"
		   "  unlock  forget a pin"),
	.tables = TABLES({ engine_option, offsetof(struct images_options, engine) },
			 { mirror_option, offsetof(struct images_options, mirrors) },
			 { json_option, 0 }),
	.options_size = sizeof(struct images_options),
	.clear = clear_options,
	.run = images,
};
