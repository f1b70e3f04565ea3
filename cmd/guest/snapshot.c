/* Gives each warm trial the files that the first one had. */
#include "guest.h"

#include <search.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

static const char *const roots[] = { GUEST_WORKSPACE, GUEST_HOME, "/tmp", "/var/tmp", "/dev/shm" };

/* A search tree of stamps, each of which changes when its file does. */
static void *stamps;
static size_t stamp_count;

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

static char *stamp_of(const char *path, const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		return xformat("%o %s", status->st_mode, path);
	return xformat("%lld.%ld %s", (long long)status->st_ctim.tv_sec, status->st_ctim.tv_nsec,
		       path);
}

/* Returns how many entries are in the snapshot, having added or else removed the others. */
static size_t visit(const char *folder, bool taking)
{
	auto_error struct error err = { 0 };
	auto_strv struct strv names = { 0 };
	size_t count = 0;

	if (list_folder(&names, folder, &err) < 0)
		give_up("cannot list '%s'", folder);
	strv_foreach(name, &names) {
		auto_free char *path = path_join(folder, *name);
		struct statvfs mount;
		struct stat status;

		if (lstat(path, &status) < 0 ||
		    (!S_ISLNK(status.st_mode) && statvfs(path, &mount) == 0 &&
		     (mount.f_flag & ST_RDONLY)))
			continue;

		auto_free char *stamp = stamp_of(path, &status);
		if (taking)
			must(tsearch(xstrdup(stamp), &stamps, compare));
		if (tfind(stamp, &stamps, compare))
			count += 1 + (S_ISDIR(status.st_mode) ? visit(path, taking) : 0);
		else if (remove_tree(path, &err) < 0)
			give_up("cannot remove '%s'", path);
	}
	return count;
}

static size_t visit_all(bool taking)
{
	size_t count = 0;

	for (size_t i = 0; i < COUNT(roots); i++)
		count += visit(roots[i], taking);
	return count;
}

void snapshot_take(void)
{
	tdestroy(TAKE(stamps), free);
	files_settle(true);
	stamp_count = visit_all(true);
}

bool snapshot_restore(void)
{
	return visit_all(false) == stamp_count;
}
