/* repro images: list, pull, lock, update and unlock. */
#include "base/file.h"
#include "base/suggest.h"
#include "cli.h"
#include "console.h"
#include "env/lock.h"

#define SHORT_DIGEST 19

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
	{ "list", NULL, false, any_entry },	 { "pull", pull, true, NULL },
	{ "lock", lock, true, is_the_projects }, { "update", update, true, is_pinned },
	{ "unlock", unlock, false, NULL },
};

/* Whether the image is on the engine is null where no engine answers. */
static json_t *describe(const struct pin *pin, struct engine *engine)
{
	auto_image struct image image = { 0 };
	auto_error struct error ignored = { 0 };
	bool known = engine && pin_find(&image, pin, engine, &ignored) == 0;

	return must(json_pack("{so so so sb so so so}", "name", json_text(pin->entry->name),
			      "aliases", json_texts(&pin->entry->aliases), "image",
			      json_text(pin->entry->image), "gpu", pin->entry->gpu, "digest",
			      json_text(pin->ref.digest), "lock", json_text(pin->lock), "pulled",
			      known ? json_boolean(image.id) : json_null()));
}

static int print_table(const json_t *rows, struct error *err)
{
	auto_str struct str text = { 0 };
	int width = (int)strlen("NAME");
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		if ((int)strlen(json_get_text(row, "name")) > width)
			width = (int)strlen(json_get_text(row, "name"));
	str_add_format(&text, "%-*s  %-3s  %-6s  %-*s  %s\n", width, "NAME", "GPU", "PULLED",
		       SHORT_DIGEST, "PIN", "IMAGE");
	json_array_foreach(rows, i, row) {
		const json_t *pulled = json_object_get(row, "pulled");
		const char *digest = json_get_string(row, "digest");

		str_add_format(&text, "%-*s  %-3s  %-6s  %-*.*s  %s\n", width,
			       json_get_text(row, "name"),
			       json_is_true(json_object_get(row, "gpu")) ? "yes" : "-",
			       json_is_null(pulled)   ? "?"
			       : json_is_true(pulled) ? "yes"
						      : "-",
			       SHORT_DIGEST, SHORT_DIGEST, digest ? digest : "-",
			       json_get_text(row, "image"));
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
	return error_usage(err, "unknown action '%s'%s", name,
			   *hint ? hint : "; use list, pull, lock, update or unlock");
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
	return out->count ? 0 : error_usage(err, "name the images to %s", action->name);
}

/* One image's trouble does not stop the rest. Returns whether all went well. */
static bool act_on_each(json_t *rows, const struct selection *chosen, const struct catalog *catalog,
			const struct action *action, struct engine *engine)
{
	bool fine = true;

	for (size_t i = 0; i < chosen->count; i++) {
		auto_error struct error err = { 0 };
		auto_pin struct pin pin = { 0 };

		if (pin_load(&pin, catalog, chosen->items[i], &err) == 0 &&
		    (!action->act || action->act(&pin, engine, &err) == 0)) {
			json_array_append_new(rows, describe(&pin, engine));
			if (action->act == lock && pin.lock && i + 1 == chosen->count)
				console_warn("pinned in %s, which you can commit", pin.lock);
			continue;
		}
		console_report(&err);
		fine = false;
		if (err.code == ERROR_CANCELLED)
			break;
	}
	return fine;
}

static int images(struct options *options, struct error *err)
{
	auto_catalog struct catalog catalog = { 0 };
	auto_selection struct selection chosen = { 0 };
	auto_engine struct engine *engine = NULL;
	auto_json json_t *rows = must(json_array());
	const struct action *action = NULL;

	strv_add_all(&options->operands, &options->after_dashes);
	if (find_action(&action, options->operands.len ? options->operands.items[0] : "list", err) <
		    0 ||
	    options_load_catalog(&catalog, options, err) < 0 ||
	    choose(&chosen, &catalog, action, &options->operands, err) < 0)
		return -1;
	if (engine_open(&engine, options->settings.engine ? options->settings.engine : "docker",
			interrupts_fd(), err) < 0 &&
	    action->needs_engine)
		return -1;

	bool fine = act_on_each(rows, &chosen, &catalog, action, engine);
	if (options->json ? console_print_json(rows, err) < 0
			  : json_array_size(rows) && print_table(rows, err) < 0)
		return -1;
	return fine ? EXIT_FINE : EXIT_NO_ANSWER;
}

const struct cli_command images_command = {
	.id = FOR_IMAGES,
	.name = "images",
	.summary = "List the named images, pull them, and manage their pins.",
	.usage = "[list [NAME...]]\npull NAME...\nlock [NAME...]\nupdate [NAME...]\nunlock NAME...",
	.epilogue = "NAME is a name, an alias, a glob over names, or an image reference.\n\n"
		    "  pull    fetch the pinned image; the first pull pins it for you\n"
		    "  lock    write pins to the project's images.lock (default: its own images)\n"
		    "  update  pin what the tag points to now (default: every pinned name)\n"
		    "  unlock  forget a pin",
	.run = images,
};
