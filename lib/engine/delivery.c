#include "engine/delivery.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "wire/wire.h"

static int cache(char **path, const char *name, struct blob content, mode_t mode, struct error *err)
{
	auto_free char *file =
		xformat("guest/%s-%.16s", name, hash_bytes(content.bytes, content.len).hex);
	auto_error struct error ignored = { 0 };
	auto_str struct str cached = { 0 };
	struct stat status;

	*path = user_path(FOLDER_CACHE, file);
	if (stat(*path, &status) == 0 && (status.st_mode & 0777) == mode &&
	    file_read(&cached, *path, (int64_t)content.len, &ignored) == 0 &&
	    cached.len == content.len && memcmp(str_text(&cached), content.bytes, content.len) == 0)
		return 0;
	if (file_replace(*path, content.bytes, content.len, mode, err) < 0)
		return error_advise(err, "make that folder writable, or set XDG_CACHE_HOME");
	return 0;
}

static int cache_text(char **path, const char *name, const char *text, struct error *err)
{
	return cache(path, name, (struct blob){ text, strlen(text) }, 0644, err);
}

/* The lock is on the cache's own folder, which gc leaves. */
static int open_lock(void)
{
	auto_free char *folder = user_path(FOLDER_CACHE, "");
	auto_error struct error ignored = { 0 }; /* delivery_prepare() fails too, and says why */

	make_folders(folder, 0700, &ignored);
	return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int delivery_hold(void)
{
	int lock = open_lock();

	flock(lock, LOCK_SH);
	return lock;
}

bool delivery_claim(int *lock)
{
	*lock = open_lock();
	return flock(*lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

int delivery_prepare(struct delivery *out, const struct sandbox_spec *spec, struct error *err)
{
	/* Libraries look their user up, and raise KeyError for one that the image lacks. */
	auto_free char *passwd = xformat("root:x:0:0::/root:/bin/sh\n" SANDBOX_USER
					 ":x:%u:%u::" GUEST_HOME ":/bin/sh\n",
					 spec->uid, spec->gid);
	auto_free char *group = xformat("root:x:0:\n" SANDBOX_USER ":x:%u:\n", spec->gid);
	const char *hosts = "127.0.0.1 localhost\n127.0.0.1 " SANDBOX_HOSTNAME "\n";

	if (cache(&out->guest, "guest", spec->guest, 0755, err) < 0 ||
	    cache_text(&out->passwd, "passwd", passwd, err) < 0 ||
	    cache_text(&out->group, "group", group, err) < 0)
		return -1;
	return cache_text(&out->hosts, "hosts", hosts, err);
}

void delivery_clear(struct delivery *delivery)
{
	free(delivery->guest);
	free(delivery->passwd);
	free(delivery->group);
	free(delivery->hosts);
	*delivery = (struct delivery){ 0 };
}
