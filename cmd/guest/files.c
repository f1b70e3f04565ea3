#include "guest.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

/* The file that is arriving. */
static int incoming = -1;
static char *incoming_path;
static int64_t incoming_mtime;

static struct timespec settled;

static void finish_file(void)
{
	const struct timespec times[] = { { .tv_sec = incoming_mtime },
					  { .tv_sec = incoming_mtime } };

	if (incoming >= 0)
		futimens(incoming, times);
	close_fd(&incoming);
}

void files_begin_entry(const struct str *fields)
{
	const char *kind = wire_get(fields, "kind"), *path = wire_get(fields, "path");
	mode_t mode = (mode_t)wire_get_number(fields, "mode", 0644) & 0777;
	bool made;

	finish_file();
	if (streq(kind, "folder")) {
		made = mkdir(path, mode | 0700) == 0 || errno == EEXIST;
	} else if (streq(kind, "link")) {
		made = symlink(wire_get(fields, "target"), path) == 0 || errno == EEXIST;
	} else {
		unlink(path);
		incoming = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode | 0600);
		incoming_mtime = wire_get_number(fields, "mtime", 0);
		set_owned(&incoming_path, xstrdup(path));
		made = incoming >= 0;
	}
	if (!made)
		give_up("cannot create '%s'", path);
}

void files_add_data(const struct str *bytes)
{
	if (write_all(incoming, bytes->data, bytes->len) < 0)
		give_up("cannot write '%s'", incoming_path);
}

static bool is_after(struct timespec a, struct timespec b)
{
	return a.tv_sec > b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec > b.tv_nsec);
}

void files_settle(bool mark)
{
	struct timespec coarse;

	finish_file();
	if (!mark)
		return;
	/* Files are stamped from a clock that lags by up to a tick: let it catch up. */
	clock_gettime(CLOCK_REALTIME, &settled);
	while (clock_gettime(CLOCK_REALTIME_COARSE, &coarse) == 0 && !is_after(coarse, settled))
		usleep(250);
}

static void send_file(const char *path, const struct stat *status)
{
	static char block[WIRE_BLOCK];
	auto_str struct str fields = { 0 };

	chmod(path, (status->st_mode & 0777) | S_IRUSR);

	auto_close int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		give_up("cannot read '%s'", path);
	wire_put(&fields, "kind", "file");
	wire_put(&fields, "path", path);
	wire_put_number(&fields, "mode", status->st_mode & 0777);
	channel_send(WIRE_ENTRY, fields.data, fields.len);
	for (ssize_t got; (got = read(fd, block, sizeof(block))) > 0;)
		channel_send(WIRE_DATA, block, (size_t)got);
}

static void send_link(const char *path)
{
	char target[4 * KIB] = "";
	auto_str struct str fields = { 0 };

	if (readlink(path, target, sizeof(target) - 1) < 0)
		give_up("cannot read '%s'", path);
	wire_put(&fields, "kind", "link");
	wire_put(&fields, "path", path);
	wire_put(&fields, "target", target);
	channel_send(WIRE_ENTRY, fields.data, fields.len);
}

static int visit(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	struct statvfs mount;

	if (kind == FTW_SL && is_after(status->st_ctim, settled))
		send_link(path);
	if (kind != FTW_D && (kind != FTW_F || !S_ISREG(status->st_mode)))
		return FTW_CONTINUE;
	if (streq(path + place->base, "__pycache__") || statvfs(path, &mount) < 0 ||
	    (mount.f_flag & ST_RDONLY))
		return FTW_SKIP_SUBTREE;
	if (kind == FTW_F && is_after(status->st_ctim, settled))
		send_file(path, status);
	return FTW_CONTINUE;
}

void files_send_changes(const char *folder)
{
	if (nftw(folder, visit, 32, FTW_PHYS | FTW_ACTIONRETVAL) < 0 && errno != ENOENT)
		give_up("cannot list '%s'", folder);
	channel_send(WIRE_DONE, NULL, 0);
}
