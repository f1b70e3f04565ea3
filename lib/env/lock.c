#include "env/lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/reference.h"

#define LOCK_FORMAT 1
#define LOCK_LIMIT (8 * MIB)

char *lock_user_path(void)
{
	return user_path(FOLDER_DATA, LOCK_FILE);
}

/* A lock file's pins, by reference. */
struct pins {
	struct map digests; /* a pin that is malformed has no text, or another than a digest */
	json_t *document; /* kept whole, so that writing loses nothing that this repro does not know
			   */
};

static void pins_clear(struct pins *pins)
{
	map_clear(&pins->digests);
	json_decref(pins->document);
}
#define auto_pins CLEANUP(pins_clear)

static int read_pins(struct pins *out, const char *path, struct error *err)
{
	const char *reference;
	json_t *pin;

	if (!path_exists(path)) {
		out->document = must(json_pack("{si s{}}", "format", LOCK_FORMAT, "images"));
		return 0;
	}
	if (json_read_file(&out->document, path, LOCK_LIMIT, err) < 0)
		return error_advise(err, "mend the lock, or delete it to pin its images afresh");

	int64_t format = json_get_integer(out->document, "format");
	json_t *images = json_object_get(out->document, "images");

	if (format > LOCK_FORMAT) {
		error_fill(err, ERROR_OTHER, "'%s' was written by a newer repro", path);
		return error_advise(err, "upgrade repro");
	}
	if (format < 1 || !json_is_object(images))
		return error_set(err, "'%s' is not a lock: it needs \"format\" and \"images\"",
				 path);
	json_object_foreach(images, reference, pin)
		map_set(&out->digests, reference, json_get_string(pin, "digest"));
	return 0;
}

/* Write the lock with one pin changed, or without it if `digest` is NULL. */
static int write_pins(struct pins *pins, const char *path, const char *reference,
		      const char *digest, struct error *err)
{
	json_t *images = json_object_get(pins->document, "images");
	auto_free char *now = timestamp_now();

	if (digest)
		json_object_set_new(images, reference,
				    json_pack("{ss ss}", "digest", digest, "pinned", now));
	else
		json_object_del(images, reference);
	return json_write_file(path, pins->document, JSON_SORT_KEYS, 0644, err);
}

int lock_get(char **digest, const char *path, const char *reference, struct error *err)
{
	auto_pins struct pins pins = { 0 };

	if (read_pins(&pins, path, err) < 0)
		return -1;

	const char *pinned = map_get(&pins.digests, reference);
	if (map_has(&pins.digests, reference) && !is_digest(pinned))
		return error_set(err, "%s: the pin of '%s' is not a sha256 digest", path,
				 reference);
	*digest = copy_or_null(pinned);
	return 0;
}

int lock_set(const char *path, const char *reference, const char *digest, struct error *err)
{
	auto_free char *folder = path_parent(path);
	auto_pins struct pins pins = { 0 };

	if (make_folders(folder, 0700, err) < 0)
		return -1;

	/* The file is replaced, so writers queue on its folder. Some network mounts cannot lock. */
	auto_close int queue = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	flock(queue, LOCK_EX);
	if (read_pins(&pins, path, err) < 0)
		return -1;

	const char *old = map_get(&pins.digests, reference);
	if (streq(old, digest) || (!old && !digest))
		return 0;
	return write_pins(&pins, path, reference, digest, err);
}
