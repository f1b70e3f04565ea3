#include "env/shared_build.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"

#define ROUNDS_BEFORE_NOTICE 5

/* A removal may unlink the lock's file, and a lock on that file would exclude nobody. */
static bool is_still_at(int fd, const char *path)
{
	struct stat held, named;

	return fstat(fd, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

int shared_build_try_lock(int *fd, const char *path, int kind, struct error *err)
{
	auto_free char *folder = path_parent(path);

	close_fd(fd);
	if (make_folders(folder, 0700, err) < 0)
		return -1;
	if ((*fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
		return error_errno(err, "cannot write '%s'", path);

	bool is_locked = flock(*fd, kind | LOCK_NB) == 0;

	if (!is_locked && errno != EWOULDBLOCK)
		return error_errno(err, "cannot lock '%s'", path);
	if (is_locked && is_still_at(*fd, path))
		return 1;
	close_fd(fd);
	return 0;
}

int shared_build_lock_to_remove(int *fd, const char *path, struct error *err)
{
	int locked = shared_build_try_lock(fd, path, LOCK_EX, err);

	if (!locked)
		return error_set_code(err, ERROR_PASSING, "it is in use");
	return locked < 0 ? -1 : 0;
}

/* Returns 1 if the thing is there to use. *lock is open unless someone holds it alone. */
static int try_to_use(int *lock, const struct shared_build *thing, struct error *err)
{
	int locked = shared_build_try_lock(lock, thing->lock_path, LOCK_SH, err);

	if (locked <= 0)
		return locked;
	return thing->find(thing->context, err);
}

/* Returns 1 if we built it, and 0 if another process holds it or has just built it. */
static int try_to_build(const struct shared_build *thing, struct error *err)
{
	auto_close int lock = -1;
	int locked = shared_build_try_lock(&lock, thing->lock_path, LOCK_EX, err);

	if (locked <= 0)
		return locked;

	int found = thing->find(thing->context, err);

	if (found)
		return found < 0 ? -1 : 0;
	return thing->build(thing->context, err) < 0 ? -1 : 1;
}

/* This polls, since whoever builds a thing then holds its lock, shared, for their whole run. */
int shared_build_obtain(int *lock, const struct shared_build *thing, const struct engine *engine,
			struct progress *progress, struct error *err)
{
	int built = 0;

	for (int round = 0; built >= 0; round++) {
		int usable = try_to_use(lock, thing, err);

		if (usable || !thing->build)
			return usable;
		if (built && *lock >= 0)
			return error_set(err,
					 "the engine has lost the environment that was just built");
		close_fd(lock);
		if (!built && (built = try_to_build(thing, err)))
			continue;
		if (round == ROUNDS_BEFORE_NOTICE)
			progress->notice(progress, thing->waiting);
		/* Two that wait in step would each hold the lock whenever the other wants it. */
		if (pause_for(LOCK_RETRY_MS + gettid() % LOCK_RETRY_MS, engine->cancel, err) < 0)
			return -1;
	}
	return -1;
}
