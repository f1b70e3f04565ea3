#include "env/pin.h"

#include "base/file.h"
#include "base/text.h"
#include "env/lock.h"
#include "env/mirror.h"
#include "env/pulled.h"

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

int pin_find(struct image *out, const struct pin *pin, struct engine *engine, struct error *err)
{
	auto_free char *mirrored = mirror_apply(pin->catalog->mirrors, &pin->ref);
	auto_free char *direct = reference_text(&pin->ref);

	if (engine->ops->resolve(out, engine, mirrored, RESOLVE_LOCAL, NULL, err) < 0)
		return -1;
	if (out->id || streq(mirrored, direct))
		return 0;
	return engine->ops->resolve(out, engine, direct, RESOLVE_LOCAL, NULL, err);
}

int pin_resolve_tag(struct image *out, const struct pin *pin, struct engine *engine,
		    enum resolve_mode mode, struct progress *progress, struct error *err)
{
	struct reference tag = pin->ref;

	tag.digest = NULL;

	auto_free char *reference = mirror_apply(pin->catalog->mirrors, &tag);
	if (engine->ops->resolve(out, engine, reference, mode, progress, err) < 0)
		return -1;
	if (mode == RESOLVE_PULL)
		pulled_remember(engine, reference, out->id);
	return out->digest ? 0 : error_set(err, "the engine reports no digest for '%s'", reference);
}

static int pull_pinned(struct image *out, const struct pin *pin, struct engine *engine,
		       struct progress *progress, struct error *err)
{
	auto_free char *reference = mirror_apply(pin->catalog->mirrors, &pin->ref);
	auto_free char *name = text_shell_word(pin->entry->name);

	if (engine->ops->resolve(out, engine, reference, RESOLVE_PULL, progress, err) == 0) {
		pulled_remember(engine, reference, out->id);
		return 0;
	}
	if (pin->lock && err->code == ERROR_NOT_FOUND)
		error_add_advice(
			err,
			"that digest is pinned in '%s'; 'repro images update %s' pins what the tag is now",
			pin->lock, name);
	return -1;
}

int pin_obtain(struct image *out, struct pin *pin, struct engine *engine, struct progress *progress,
	       struct error *err)
{
	if (pin_find(out, pin, engine, err) < 0)
		return -1;
	if (!out->id)
		set_owned(&pin->pulled, mirror_apply(pin->catalog->mirrors, &pin->ref));
	if (pin->ref.digest)
		return out->id ? 0 : pull_pinned(out, pin, engine, progress, err);

	/* An image of the user's own, found by its tag, is theirs to rebuild: it is not pinned. */
	if (out->id && (!out->digest || !pin->entry->origin))
		return 0;
	if (!out->id && pin_resolve_tag(out, pin, engine, RESOLVE_PULL, progress, err) < 0)
		return -1;

	auto_free char *lock = lock_user_path();
	if (pin_store(pin, lock, out->digest, err) < 0) {
		auto_free char *warning = xformat("the image is not pinned: %s", err->message);

		progress->notice(progress, warning);
		error_clear(err);
	}
	return 0;
}
