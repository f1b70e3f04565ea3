/*
 * Whether a layer's files are still as they were installed. This reads no content: a file that was
 * lost, cut short or written to has another size or time.
 */
#include "guest.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include "base/file.h"

#define LISTING ".listing" /* see installer/listing.py */
#define LISTING_LIMIT (256 * MIB)

/* `line` is "SIZE MTIME PATH". Returns the path if that file differs, and otherwise NULL. */
static const char *check_listed(int folder, char *line)
{
	char *path;
	int64_t size = strtoll(line, &path, 10), mtime = strtoll(path, &path, 10);
	struct stat status;

	if (*path++ != ' ')
		return LISTING;
	if (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) < 0 || status.st_size != size ||
	    status.st_mtime != mtime)
		return path;
	return NULL;
}

static char *check_listing(const char *listing)
{
	/* The listing may be a link into the package store, and is for the folder that holds it. */
	auto_free char *real = realpath(listing, NULL);
	auto_error struct error ignored = { 0 };
	auto_str struct str text = { 0 };

	if (!real || file_read(&text, real, LISTING_LIMIT, &ignored) < 0)
		return xstrdup(LISTING);

	auto_free char *parent = path_parent(real);
	auto_close int folder = open(parent, O_PATH | O_CLOEXEC);

	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		if (starts_with(line, "end "))
			return NULL;

		const char *damaged = check_listed(folder, line);
		if (damaged)
			return xstrdup(damaged);
	}
	return xstrdup(LISTING);
}

/*
 * Each line of a package's RECORD is "PATH,HASH,SIZE". Wheels can overlap, and can give wrong
 * sizes, so only a file that is gone or empty counts.
 */
static char *check_record(const char *record)
{
	auto_free char *info = path_parent(record), *site = path_parent(info);
	auto_error struct error ignored = { 0 };
	auto_str struct str text = { 0 };

	file_read(&text, record, LISTING_LIMIT, &ignored);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, ","), *size = line ? strrchr(line, ',') : NULL;
		auto_free char *path = path_join(site, name);
		struct stat status;

		if (!size || strtoll(size + 1, NULL, 10) <= 0 || *name == '"' ||
		    strstr(name, ".dist-info/"))
			continue;
		if (stat(path, &status) < 0 || !status.st_size)
			return xstrdup(name);
	}
	return NULL;
}

/* A layer of format 1 has no listing. */
static char *check_records(const char *layer)
{
	auto_free char *pattern = path_join(layer, "lib/python*/site-packages/*.dist-info/RECORD");
	auto_free char *settings = path_join(layer, "pyvenv.cfg");
	char *damaged = NULL;
	glob_t records = { 0 };

	if (!path_exists(settings))
		return xstrdup(path_name(settings));
	glob(pattern, 0, NULL, &records);
	for (size_t i = 0; i < records.gl_pathc && !damaged; i++)
		damaged = check_record(records.gl_pathv[i]);
	globfree(&records);
	return damaged;
}

char *damage_find(const char *layer)
{
	auto_free char *listing = path_join(layer, LISTING);
	struct stat status;

	return lstat(listing, &status) == 0 ? check_listing(listing) : check_records(layer);
}
