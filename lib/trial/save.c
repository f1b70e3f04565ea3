#include "trial/save.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/file.h"
#include "base/units.h"

#define MOST_FILES 100000

int save_check_folder(const char *folder, struct error *err)
{
	auto_strv struct strv names = { 0 };

	if (path_exists(folder) && list_folder(&names, folder, err) < 0)
		return -1;
	if (names.len)
		return error_usage(err,
				   "the folder '%s' is not empty; --save needs a new or empty one",
				   folder);
	return 0;
}

static void free_writer(struct archive **writer)
{
	archive_write_free(*writer);
}

static int writer_error(struct archive *writer, struct error *err)
{
	int number = archive_errno(writer);

	return error_set(err, "%s", number > 0 ? strerror(number) : archive_error_string(writer));
}

static int begin_file(struct archive *writer, const struct wire_frame *frame, const char *root,
		      struct error *err)
{
	const char *path = wire_get(&frame->payload, "path");
	const char *relative = path ? path_within(path, GUEST_WORKSPACE) : NULL;

	if (!relative || !*relative)
		return link_unexpected(frame, err);

	auto_free char *destination = path_join(root, relative);
	struct archive_entry *entry = must(archive_entry_new());

	archive_entry_copy_pathname(entry, destination);
	archive_entry_set_mode(
		entry, AE_IFREG | 0600 | (wire_get_number(&frame->payload, "mode", 0644) & 0755));

	int result = archive_write_header(writer, entry);
	archive_entry_free(entry);
	return result == ARCHIVE_OK ? 0 : writer_error(writer, err);
}

int save_changes(int64_t *count, struct link *link, const char *folder, int64_t limit,
		 struct error *err)
{
	CLEANUP(free_writer) struct archive *writer = must(archive_write_disk_new());
	auto_frame struct wire_frame frame = { 0 };
	int64_t bytes = 0;

	if (make_folders(folder, 0777, err) < 0 || link_send(link, WIRE_COLLECT, NULL, 0, err) < 0)
		return -1;

	auto_free char *root = realpath(folder, NULL);
	if (!root)
		return error_errno(err, "cannot use '%s'", folder);
	archive_write_disk_set_options(writer, ARCHIVE_EXTRACT_SECURE_NODOTDOT |
						       ARCHIVE_EXTRACT_SECURE_SYMLINKS |
						       ARCHIVE_EXTRACT_NO_OVERWRITE);
	while (link_receive(&frame, link, err) == 0) {
		if (frame.type == WIRE_DONE)
			return archive_write_close(writer) == ARCHIVE_OK
				       ? 0
				       : writer_error(writer, err);
		/* A sparse file can be far larger than the scratch space that held it. */
		if ((bytes += (int64_t)frame.payload.len) > limit || *count == MOST_FILES)
			return error_set(err, "it is more than %s or %d files",
					 size_text(limit).text, MOST_FILES);
		if (frame.type == WIRE_ENTRY) {
			if (begin_file(writer, &frame, root, err) < 0)
				return -1;
			++*count;
		} else if (frame.type != WIRE_DATA) {
			return link_unexpected(&frame, err);
		} else if (archive_write_data(writer, frame.payload.data, frame.payload.len) < 0) {
			return writer_error(writer, err);
		}
	}
	return -1;
}
