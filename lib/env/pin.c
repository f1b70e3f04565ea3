#include "env/pin.h"

#include "base/file.h"
#include "base/text.h"
#include "env/lock.h"
#include "env/mirror.h"
#include "env/pulled.h"

/* How to ask a registry. */
struct fetching {
	struct engine *engine;
	enum resolve_mode mode;
	struct progress *progress;
};

/* Take the pin from the lock at that path, unless an earlier place gave one. */
static int look_in(struct pin *pin, char *owned_path, struct error *err)
{
	auto_free char *path = owned_path;

	if (pin->ref.digest)
		return 0;
	if (lock_get(&pin->ref.digest, path, pin->key, err) < 0)
		return -1;
	if (pin->ref.digest)
		pin->lock = TAKE(path);
	return 0;
}

int pin_load(struct pin *out, const struct catalog *catalog, const struct catalog_entry *entry,
	     struct error *err)
{
	*out = (struct pin){ .catalog = catalog, .entry = entry };
	if (reference_parse(&out->ref, entry->image, err) < 0)
		return -1;
	out->key = reference_text(&out->ref);
	if (catalog->project && look_in(out, path_join(catalog->project, LOCK_FILE), err) < 0)
		return -1;
	return look_in(out, lock_user_path(), err);
}

void pin_clear(struct pin *pin)
{
	reference_clear(&pin->ref);
	free(pin->key);
	free(pin->lock);
	free(pin->pulled);
	*pin = (struct pin){ 0 };
}

bool pin_is_fixed(const struct pin *pin)
{
	return strchr(pin->key, '@') != NULL;
}

int pin_store(struct pin *pin, const char *lock, const char *digest, struct error *err)
{
	if (lock_set(lock, pin->key, digest, err) < 0)
		return -1;
	set_owned(&pin->ref.digest, xstrdup(digest));
	set_owned(&pin->lock, xstrdup(lock));
	return 0;
}

/* Where to fetch `ref` from one of the entry's fallback registries. */
static char *at_fallback(const struct pin *pin, const struct reference *ref, const char *registry)
{
	struct reference moved = *ref;

	moved.registry = (char *)registry;
	return mirrored_reference(&pin->catalog->registry_mirrors, &moved);
}

/* Look on the engine. *name is the reference under which the image was found, if it was. */
static int find(struct image *out, char **name, const struct pin *pin, struct engine *engine,
		struct error *err)
{
	auto_free char *direct = reference_text(&pin->ref);
	auto_strv struct strv names = { 0 };

	strv_add_owned(&names, mirrored_reference(&pin->catalog->registry_mirrors, &pin->ref));
	if (!strv_has(&names, direct))
		strv_add(&names, direct);
	strv_foreach(registry, &pin->entry->fallbacks)
		strv_add_owned(&names, at_fallback(pin, &pin->ref, *registry));
	strv_foreach(candidate, &names) {
		set_owned(name, xstrdup(*candidate));
		if (engine->ops->resolve(out, engine, *candidate, RESOLVE_LOCAL, NULL, err) < 0)
			return -1;
		if (out->id)
			break;
	}
	return 0;
}

int pin_find(struct image *out, const struct pin *pin, struct engine *engine, struct error *err)
{
	auto_free char *name = NULL;

	return find(out, &name, pin, engine, err);
}

/* Whether another registry could do better. */
static bool is_registrys_fault(const struct error *failure)
{
	return failure->cause == CAUSE_PULL && failure->code != ERROR_CANCELLED &&
	       failure->code != ERROR_NO_SPACE;
}

/* `failure` is the first registry's, and stays the reason if each fallback fails too. */
static int fetch_from_fallbacks(struct image *out, char **name, const struct pin *pin,
				const struct reference *ref, const struct fetching *how,
				struct error *failure)
{
	auto_free char *list = strv_join(&pin->entry->fallbacks, _(" or "));
	auto_error struct error latest = { 0 };

	error_copy(&latest, failure);
	strv_foreach(registry, &pin->entry->fallbacks) {
		progress_notice(how->progress, _("%s; trying %s"), latest.message, *registry);
		set_owned(name, at_fallback(pin, ref, *registry));
		if (how->engine->ops->resolve(out, how->engine, *name, how->mode, how->progress,
					      &latest) == 0) {
			error_clear(failure);
			return 0;
		}
		if (!is_registrys_fault(&latest))
			return error_move(failure, &latest);
	}
	set_owned(&failure->message,
		  xformat(_("%s; nor could it be had from %s"), failure->message, list));
	return -1;
}

/* Ask for `ref` at its registry, and then at the entry's fallbacks. *name is where it was found. */
static int fetch(struct image *out, char **name, const struct pin *pin, const struct reference *ref,
		 const struct fetching *how, struct error *err)
{
	const struct strv *fallbacks = &pin->entry->fallbacks;
	int result;

	set_owned(name, mirrored_reference(&pin->catalog->registry_mirrors, ref));
	result = how->engine->ops->resolve(out, how->engine, *name, how->mode, how->progress, err);
	if (result < 0 && fallbacks->len && is_registrys_fault(err)) {
		/* Whoever sets a mirror has said where images may come from. */
		if (map_has(&pin->catalog->registry_mirrors, ref->registry))
			return error_advise(err, "%s; the project's own registry is --mirror %s",
					    err->advice ? err->advice : _("run again"),
					    fallbacks->items[0]);
		result = fetch_from_fallbacks(out, name, pin, ref, how, err);
	}
	if (result == 0 && how->mode == RESOLVE_PULL)
		pulled_remember(how->engine, *name, out->id);
	return result;
}

static int fetch_tag(struct image *out, char **name, const struct pin *pin,
		     const struct fetching *how, struct error *err)
{
	struct reference tag = pin->ref;

	tag.digest = NULL;
	if (fetch(out, name, pin, &tag, how, err) < 0)
		return -1;
	if (!out->digest)
		return error_set(err, "the engine reports no digest for '%s'", *name);
	return 0;
}

int pin_resolve_tag(struct image *out, const struct pin *pin, struct engine *engine,
		    struct progress *progress, struct error *err)
{
	const struct fetching asking = { .engine = engine,
					 .mode = RESOLVE_DIGEST,
					 .progress = progress };
	auto_free char *name = NULL;

	return fetch_tag(out, &name, pin, &asking, err);
}

static int pull_pinned(struct image *out, struct pin *pin, const struct fetching *how,
		       struct error *err)
{
	auto_free char *name = text_shell_word(pin->entry->name);

	if (fetch(out, &pin->pulled, pin, &pin->ref, how, err) == 0)
		return 0;
	if (pin->lock && err->code == ERROR_NOT_FOUND)
		error_add_advice(
			err,
			"that digest is pinned in '%s'; 'repro images update %s' pins what the tag is now, and 'unlock' forgets the pin",
			pin->lock, name);
	return -1;
}

int pin_obtain(struct image *out, struct pin *pin, struct engine *engine, struct progress *progress,
	       struct error *err)
{
	const struct fetching pulling = { .engine = engine,
					  .mode = RESOLVE_PULL,
					  .progress = progress };
	auto_free char *name = NULL;

	if (find(out, &name, pin, engine, err) < 0)
		return -1;
	if (pin->ref.digest)
		return out->id ? 0 : pull_pinned(out, pin, &pulling, err);
	if (out->id && out->digest && engine->ops->registry_serves &&
	    !engine->ops->registry_serves(engine, name, out->digest))
		set_owned(&out->digest, NULL);

	/* An image of the user's own, found by its tag, is theirs to rebuild: it is not pinned. */
	if (out->id && (!out->digest || !pin->entry->origin))
		return 0;
	if (!out->id && fetch_tag(out, &pin->pulled, pin, &pulling, err) < 0)
		return -1;

	auto_free char *lock = lock_user_path();
	if (pin_store(pin, lock, out->digest, err) < 0) {
		progress_notice(progress, _("the image is not pinned: %s"), err->message);
		error_clear(err);
	}
	return 0;
}
