#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/units.h"

char *path_join(const char *dir, const char *name)
{
	bool needs_slash = *dir && *name && !ends_with(dir, "/");

	return xformat("%s%s%s", dir, needs_slash ? "/" : "", name);
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_parent(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return xstrdup(".");
	return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_within(const char *path, const char *dir)
{
	const char *rest = after_prefix(path, dir);

	if (!rest || !*rest || ends_with(dir, "/"))
		return rest;
	return *rest == '/' ? rest + 1 : NULL;
}

bool path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

const char *home_folder(void)
{
	const char *home = env_value("HOME");

	return home ? home : "/";
}

char *user_path(enum user_folder folder, const char *name)
{
	static const struct {
		const char *variable, *fallback;
	} folders[] = {
		[FOLDER_CONFIG] = { "XDG_CONFIG_HOME", ".config" },
		[FOLDER_DATA] = { "XDG_DATA_HOME", ".local/share" },
		[FOLDER_CACHE] = { "XDG_CACHE_HOME", ".cache" },
	};
	const char *set = env_value(folders[folder].variable);
	auto_free char *base = set && *set == '/'
				       ? xstrdup(set)
				       : path_join(home_folder(), folders[folder].fallback);
	auto_free char *ours = path_join(base, "repro");

	return path_join(ours, name);
}

int make_folders(const char *path, mode_t mode, struct error *err)
{
	if (mkdir(path, mode) == 0 || errno == EEXIST)
		return 0;
	if (errno == ENOENT && strchr(path, '/')) {
		auto_free char *parent = path_parent(path);

		if (make_folders(parent, mode, err) < 0)
			return -1;
		if (mkdir(path, mode) == 0 || errno == EEXIST)
			return 0;
	}
	return error_errno(err, "cannot create folder '%s'", path);
}

int list_folder(struct strv *out, const char *path, struct error *err)
{
	auto_closedir DIR *dir = opendir(path);

	if (!dir)
		return error_errno(err, "cannot read folder '%s'", path);
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			strv_add(out, entry->d_name);
	strv_sort(out, strcmp);
	return 0;
}

int remove_tree(const char *path, struct error *err)
{
	auto_strv struct strv names = { 0 };

	if (unlink(path) == 0 || errno == ENOENT)
		return 0;
	if (errno != EISDIR)
		return error_errno(err, "cannot remove '%s'", path);
	chmod(path, 0700);
	if (list_folder(&names, path, err) < 0)
		return -1;
	strv_foreach(name, &names) {
		auto_free char *child = path_join(path, *name);

		if (remove_tree(child, err) < 0)
			return -1;
	}
	if (rmdir(path) < 0)
		return error_errno(err, "cannot remove '%s'", path);
	return 0;
}

int scratch_folder_make(char **out, struct error *err)
{
	auto_free char *parent = user_path(FOLDER_CACHE, "scratch");
	auto_free char *folder = xformat("%s/%d.XXXXXX", parent, getpid());

	if (make_folders(parent, 0700, err) < 0)
		return -1;
	if (!mkdtemp(folder))
		return error_errno(err, "cannot create a folder in '%s'", parent);
	*out = TAKE(folder);
	return 0;
}

void scratch_folder_remove(char **folder)
{
	auto_error struct error ignored = { 0 };
	auto_free char *path = TAKE(*folder);

	if (path)
		remove_tree(path, &ignored);
}

int64_t tree_size(const char *path)
{
	auto_error struct error ignored = { 0 };
	auto_strv struct strv names = { 0 };
	struct stat status;

	if (lstat(path, &status) < 0)
		return 0;

	int64_t size = status.st_blocks * 512;
	if (S_ISDIR(status.st_mode))
		list_folder(&names, path, &ignored);
	strv_foreach(name, &names) {
		auto_free char *child = path_join(path, *name);

		size += tree_size(child);
	}
	return size;
}

static int too_large(const char *path, int64_t limit, struct error *err)
{
	return error_set(err, "'%s' is larger than the limit of %s", path, size_text(limit).text);
}

int file_read(struct str *out, const char *path, int64_t limit, struct error *err)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, "cannot read '%s'", path);
	return stream_read(out, fd, path, limit, err);
}

int file_read_plain(struct str *out, const char *path, int64_t limit, struct error *err)
{
	struct stat status;

	/* Look first, since merely opening a device or a pipe can have an effect. */
	if (lstat(path, &status) < 0)
		return error_errno(err, "cannot read '%s'", path);
	if (!S_ISREG(status.st_mode))
		return error_set(err, "'%s' is not a file", path);
	if (status.st_size > limit)
		return too_large(path, limit, err);

	auto_close int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return error_errno(err, "cannot read '%s'", path);
	return stream_read(out, fd, path, limit, err);
}

int stream_read(struct str *out, int fd, const char *path, int64_t limit, struct error *err)
{
	char block[16 * KIB];
	int64_t total = 0;

	for (ssize_t got; (got = read(fd, block, sizeof(block)));) {
		/* Only an interrupt can cause EINTR here, and that should stop us. */
		if (got < 0)
			return error_errno(err, "cannot read '%s'", path);
		if ((total += got) > limit)
			return too_large(path, limit, err);
		str_add(out, block, (size_t)got);
	}
	return 0;
}

int write_all(int fd, const void *bytes, size_t len)
{
	for (const char *next = bytes; len;) {
		ssize_t put = write(fd, next, len);

		if (put >= 0) {
			next += put;
			len -= (size_t)put;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return -1;
		}
	}
	return 0;
}

static int cannot_write(const char *path, struct error *err)
{
	bool is_full = errno == ENOSPC || errno == EDQUOT;

	error_fill_errno(err, "cannot write '%s'", path);
	if (is_full) {
		err->code = ERROR_NO_SPACE;
		error_add_advice(err, "free some space, or write to another disk");
	}
	return -1;
}

int draft_open(struct draft *out, const char *path, mode_t mode, struct error *err)
{
	auto_free char *folder = path_parent(path);
	unsigned long long salt = 0;

	*out = (struct draft){ .path = xstrdup(path), .fd = -1 };
	if (getrandom(&salt, sizeof(salt), 0) < 0)
		return cannot_write(path, err);

	auto_free char *temporary = xformat("%s/.repro-%016llx", folder, salt);
	out->fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (out->fd < 0)
		return cannot_write(path, err);
	out->temporary = TAKE(temporary);
	return 0;
}

int draft_write(struct draft *draft, const void *bytes, size_t len, struct error *err)
{
	return write_all(draft->fd, bytes, len) < 0 ? cannot_write(draft->path, err) : 0;
}

int draft_finish(struct draft *draft, struct error *err)
{
	/* A network file system may report a full disk only now. */
	int closed = close(draft->fd);

	draft->fd = -1;
	if (closed < 0 || rename(draft->temporary, draft->path) < 0)
		return cannot_write(draft->path, err);
	set_owned(&draft->temporary, NULL);
	return 0;
}

void draft_clear(struct draft *draft)
{
	if (draft->temporary) {
		close_fd(&draft->fd);
		unlink(draft->temporary);
	}
	free(draft->temporary);
	free(draft->path);
	*draft = (struct draft){ 0 };
}

static int write_whole(struct draft *draft, const void *bytes, size_t len, struct error *err)
{
	if (draft_write(draft, bytes, len, err) < 0)
		return -1;
	if (fsync(draft->fd) < 0)
		return cannot_write(draft->path, err);
	return draft_finish(draft, err);
}

int file_replace(const char *path, const void *bytes, size_t len, mode_t mode, struct error *err)
{
	auto_free char *folder = path_parent(path);
	auto_draft struct draft draft = { 0 };

	if (make_folders(folder, 0700, err) < 0 || draft_open(&draft, path, 0600, err) < 0)
		return -1;
	if (fchmod(draft.fd, mode) < 0)
		return cannot_write(path, err);
	return write_whole(&draft, bytes, len, err);
}

/* /dev/stdout and /dev/fd/N lead to a file that is already open, which must not be replaced. */
static bool is_stream(const char *path)
{
	struct stat status;

	return streq(path, "/dev/stdout") || streq(path, "/dev/stderr") ||
	       path_within(path, "/dev/fd") || path_within(path, "/proc") ||
	       (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static char *resolve_links(const char *path)
{
	char *real = realpath(path, NULL);

	return real ? real : xstrdup(path);
}

int file_check_output(const char *path, struct error *err)
{
	auto_free char *real = resolve_links(path), *folder = path_parent(real);

	if ((path_exists(path) && access(path, W_OK) < 0) ||
	    (!is_stream(path) && access(folder, W_OK) < 0))
		return cannot_write(path, err);
	return 0;
}

int file_write_output(const char *path, const void *bytes, size_t len, mode_t mode,
		      struct error *err)
{
	auto_free char *real = resolve_links(path);
	auto_draft struct draft draft = { 0 };
	struct stat old;

	if (is_stream(path)) {
		auto_close int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

		if (fd < 0 || write_all(fd, bytes, len) < 0)
			return cannot_write(path, err);
		return 0;
	}
	if (draft_open(&draft, real, mode, err) < 0)
		return -1;
	/* Some file systems have no modes to keep. */
	if (stat(real, &old) == 0)
		fchmod(draft.fd, old.st_mode & 0777);
	return write_whole(&draft, bytes, len, err);
}
