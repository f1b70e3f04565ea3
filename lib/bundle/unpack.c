#include "bundle/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/units.h"
#include "bundle/utf8_scope.h"

struct unpacking {
	struct archive *reader;
	const char *folder;
	int cancel;
	int64_t archive_size, entries, folders;
	struct unpacked *out;
};

/* Make the digest depend on these bytes too. `what` keeps names apart from contents. */
static void add_to_digest(struct unpacked *out, const char *what, const char *bytes, size_t len)
{
	auto_free char *chain =
		xformat("%s %s %s", out->digest.hex, what, hash_bytes(bytes, len).hex);

	out->digest = hash_text(chain);
}

static int damaged(struct archive *reader, struct error *err)
{
	const char *reason = archive_error_string(reader);

	error_fill(err, ERROR_OTHER, "it is cut short or damaged (%s)",
		   reason ? reason : _("it ends too soon"));
	return error_advise(err, "download it again, or ask for another copy");
}

static int check_size(const struct unpacking *unpacking, int64_t more, struct error *err)
{
	if (more < 0 || more > BUNDLE_MOST_BYTES - unpacking->out->bytes)
		return error_set(err, "it unpacks to more than %s",
				 size_text(BUNDLE_MOST_BYTES).text);
	if (unpacking->out->bytes + more > BUNDLE_FREE_BYTES &&
	    (unpacking->out->bytes + more) / unpacking->archive_size >= BUNDLE_MOST_RATIO)
		return error_set(err, "it unpacks to more than %d times its size, as a bomb would",
				 BUNDLE_MOST_RATIO);
	return 0;
}

/* Split an entry's name, which may be GBK with Windows's slashes. The top itself has no parts. */
static int clean_path(struct strv *out, struct archive_entry *entry, struct error *err)
{
	static struct pattern escapes = {
		.source = "^[/\\\\]|^[A-Za-z]:[/\\\\]|(?:^|[/\\\\])\\.\\.(?:[/\\\\]|\\z)"
	};
	auto_strv struct strv parts = { 0 };
	auto_str struct str name = { 0 };

	if (!archive_entry_pathname(entry))
		return error_set(err, "it has a file whose name cannot be read");
	str_add_text(&name, archive_entry_pathname(entry));
	text_decode(&name);
	if (pattern_matches(&escapes, str_text(&name)))
		return error_set(err, "'%.200s' would lie outside its folder", str_text(&name));
	strv_add_split(&parts, str_text(&name), "/\\");
	strv_foreach(part, &parts)
		if (!streq(*part, "."))
			strv_add(out, *part);
	if (out->len > BUNDLE_DEEPEST)
		return error_set(err, "it is more than %d folders deep", BUNDLE_DEEPEST);
	return 0;
}

static int write_file(struct unpacking *unpacking, const char *path, const char *name,
		      bool executable, struct error *err)
{
	auto_close int fd =
		open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0755 : 0644);
	char block[64 * KIB];

	if (fd < 0 && errno == EEXIST)
		return error_set(err, "it has '%.200s' twice", name);
	if (fd < 0)
		return error_errno(err, "cannot unpack '%.200s'", name);
	add_to_digest(unpacking->out, executable ? "program" : "file", name, strlen(name));
	for (la_ssize_t got; (got = archive_read_data(unpacking->reader, block, sizeof(block)));) {
		if (got < 0)
			return damaged(unpacking->reader, err);
		if (check_size(unpacking, got, err) < 0 || pause_for(0, unpacking->cancel, err) < 0)
			return -1;
		unpacking->out->bytes += got;
		add_to_digest(unpacking->out, "content", block, (size_t)got);
		if (write_all(fd, block, (size_t)got) < 0)
			return error_errno(err, "cannot unpack '%.200s'", name);
	}
	return 0;
}

static int unpack_entry(struct unpacking *unpacking, struct archive_entry *entry, struct error *err)
{
	auto_strv struct strv parts = { 0 };
	mode_t type = archive_entry_filetype(entry);

	if (++unpacking->entries > BUNDLE_MOST_ENTRIES)
		return error_set(err, "it has more than %d files", BUNDLE_MOST_ENTRIES);
	if (clean_path(&parts, entry, err) < 0)
		return -1;

	auto_free char *name = strv_join(&parts, "/"), *path = path_join(unpacking->folder, name),
		       *parent = path_parent(path);

	/* The folders that a name implies count too. */
	if (!path_exists(parent) &&
	    (unpacking->folders += (int64_t)parts.len) > 4 * BUNDLE_MOST_ENTRIES)
		return error_set(err, "it has too many folders");
	if (type == AE_IFLNK || archive_entry_hardlink(entry))
		return error_set(
			err, "'%.200s' is a link, and only plain files and folders are accepted",
			name);
	if (type != AE_IFREG && type != AE_IFDIR)
		return error_set(
			err,
			"'%.200s' is a device, a pipe or a socket, and only plain files and folders are accepted",
			name);
	if (archive_entry_is_encrypted(entry))
		return error_set(err, "'%.200s' is encrypted", name);
	if (check_size(unpacking, archive_entry_size(entry), err) < 0)
		return -1;
	if (type == AE_IFDIR || !parts.len) {
		unpacking->out->bytes += archive_entry_size(entry);
		add_to_digest(unpacking->out, "folder", name, strlen(name));
		return make_folders(path, 0755, err);
	}
	if (make_folders(parent, 0755, err) < 0)
		return -1;
	return write_file(unpacking, path, name, archive_entry_perm(entry) & S_IXUSR, err);
}

static int explain_unreadable(struct archive *reader, const char *magic, struct error *err)
{
	if (starts_with(magic, "PK") || archive_filter_count(reader) > 1 ||
	    starts_with(magic, "\x1f\x8b"))
		return damaged(reader, err);
	error_fill(err, ERROR_OTHER, "it is not a zip or a tar archive, or is cut short");
	if (starts_with(magic, "Rar!") || starts_with(magic, "7z"))
		return error_advise(err, "unpack it yourself, and use 'repro run'");
	return error_advise(err, "give a file made by 'repro pack'; a script is for 'repro run'");
}

/* A tar that is cut between two files reads as a shorter one, but lacks the final zeros. */
static bool lacks_tar_ending(struct archive *reader, int64_t last_header)
{
	return (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
	       archive_filter_bytes(reader, 0) <= last_header;
}

static int unpack(struct unpacking *unpacking, int fd, struct error *err)
{
	struct archive_entry *entry;
	char magic[8] = { 0 };
	int state;

	/* The streaming reader of zips would miss both links and a lost end. */
	archive_read_support_format_zip_seekable(unpacking->reader);
	archive_read_support_format_tar(unpacking->reader);
	archive_read_support_filter_gzip(unpacking->reader);
	archive_read_support_filter_bzip2(unpacking->reader);
	archive_read_support_filter_xz(unpacking->reader);
	if (pread(fd, magic, sizeof(magic) - 1, 0) <= 0 ||
	    archive_read_open_fd(unpacking->reader, fd, 64 * KIB) != ARCHIVE_OK)
		return explain_unreadable(unpacking->reader, magic, err);
	while ((state = archive_read_next_header(unpacking->reader, &entry)) == ARCHIVE_OK ||
	       state == ARCHIVE_WARN)
		if (unpack_entry(unpacking, entry, err) < 0)
			return -1;
	if (state != ARCHIVE_EOF ||
	    lacks_tar_ending(unpacking->reader, archive_read_header_position(unpacking->reader)))
		return damaged(unpacking->reader, err);
	return 0;
}

int bundle_unpack(struct unpacked *out, const char *path, const char *folder, int cancel,
		  struct error *err)
{
	auto_utf8_scope struct utf8_scope scope = utf8_scope_enter();
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	*out = (struct unpacked){ .digest = hash_text("") };
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_errno(err, "it cannot be read");
	if (!S_ISREG(status.st_mode))
		return error_set(err, "it is not a file");
	if (!status.st_size)
		return error_set(err, "it is empty");

	struct unpacking unpacking = { .reader = must(archive_read_new()),
				       .folder = folder,
				       .cancel = cancel,
				       .archive_size = status.st_size,
				       .out = out };
	int result = unpack(&unpacking, fd, err);

	archive_read_free(unpacking.reader);
	return result;
}
