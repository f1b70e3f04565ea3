#include "env/lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/reference.h"

#define LOCK_FORMAT 1
#define LOCK_LIMIT (8 * MIB)

char *lock_user_path(void)
{
	return user_path(FOLDER_DATA, LOCK_FILE);
}

static int load(json_t **out, const char *path, struct error *err)
{
	if (!path_exists(path)) {
		*out = json_pack("{si s{}}", "format", LOCK_FORMAT, "images");
		return 0;
	}
	if (json_read_file(out, path, LOCK_LIMIT, err) < 0)
		return error_advise(err, "mend the lock, or delete it to pin its images afresh");
	if (json_get_integer(*out, "format") > LOCK_FORMAT) {
		error_fill(err, ERROR_OTHER, "'%s' was written by a newer repro", path);
		return error_advise(err, "upgrade repro");
	}
	if (json_get_integer(*out, "format") < 1 ||
	    !json_is_object(json_object_get(*out, "images")))
		return error_set(err, "'%s' is not a lock: it needs \"format\" and \"images\"",
				 path);
	return 0;
}

int lock_get(char **digest, const char *path, const char *reference, struct error *err)
{
	auto_json json_t *lock = NULL;

	if (load(&lock, path, err) < 0)
		return -1;

	const json_t *pin = json_object_get(json_object_get(lock, "images"), reference);
	if (pin && !is_digest(json_get_string(pin, "digest")))
		return error_set(err, "%s: the pin of '%s' is not a sha256 digest", path,
				 reference);
	*digest = pin ? xstrdup(json_get_text(pin, "digest")) : NULL;
	return 0;
}

int lock_set(const char *path, const char *reference, const char *digest, struct error *err)
{
	auto_free char *folder = path_parent(path);
	auto_free char *now = timestamp_now();
	auto_json json_t *lock = NULL;

	if (make_folders(folder, 0700, err) < 0)
		return -1;

	/* The file itself is replaced, so writers queue on its folder. Some network mounts cannot.
	 */
	auto_close int queue = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	flock(queue, LOCK_EX);
	if (load(&lock, path, err) < 0)
		return -1;

	json_t *images = json_object_get(lock, "images");
	const char *old = json_get_string(json_object_get(images, reference), "digest");
	if (digest ? streq(old, digest) : !old)
		return 0;
	if (digest)
		json_object_set_new(images, reference,
				    json_pack("{ss ss}", "digest", digest, "pinned", now));
	else
		json_object_del(images, reference);
	return json_write_file(path, lock, JSON_SORT_KEYS, 0644, err);
}
