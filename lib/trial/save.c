#include "trial/save.h"

#include "base/file.h"
#include "base/pattern.h"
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

/* The folder was empty and gets only plain files, so no link in it can lead elsewhere. */
static int begin_file(struct draft *file, const struct wire_frame *frame, const char *source,
		      const char *folder, struct error *err)
{
	static struct pattern leaves = { .source = "^/|^\\z|(?:^|/)\\.\\.(?:/|\\z)" };
	const char *path = wire_get(&frame->payload, "path");
	const char *relative = path ? path_within(path, source) : NULL;
	mode_t mode = 0600 | (wire_get_number(&frame->payload, "mode", 0644) & 0755);

	if (!relative || pattern_matches(&leaves, relative))
		return link_unexpected(frame, err);

	auto_free char *destination = path_join(folder, relative),
		       *parent = path_parent(destination);
	if (make_folders(parent, 0777, err) < 0)
		return error_blame(err, CAUSE_SAVE);
	return draft_open(file, destination, mode, err) < 0 ? error_blame(err, CAUSE_SAVE) : 0;
}

static int end_file(int64_t *count, struct draft *file, struct error *err)
{
	if (!file->path)
		return 0;
	if (draft_finish(file, err) < 0)
		return error_blame(err, CAUSE_SAVE);
	draft_clear(file);
	++*count;
	return 0;
}

int save_changes(int64_t *count, struct link *link, const char *source, const char *folder,
		 int64_t limit, struct error *err)
{
	auto_frame struct wire_frame frame = { 0 };
	auto_draft struct draft file = { 0 };
	int64_t bytes = 0;

	if (make_folders(folder, 0777, err) < 0)
		return error_blame(err, CAUSE_SAVE);
	if (link_send(link, WIRE_COLLECT, source, strlen(source), err) < 0)
		return -1;
	while (link_receive(&frame, link, err) == 0) {
		if (frame.type != WIRE_DATA && end_file(count, &file, err) < 0)
			return -1;
		if (frame.type == WIRE_DONE)
			return 0;
		/* A sparse file can be far larger than the scratch space that held it. */
		bytes += (int64_t)frame.payload.len;
		if (bytes > limit || *count == MOST_FILES)
			return error_set(err, "it is more than %s or %d files",
					 size_text(limit).text, MOST_FILES);
		if (frame.type == WIRE_ENTRY) {
			if (begin_file(&file, &frame, source, folder, err) < 0)
				return -1;
		} else if (frame.type != WIRE_DATA || !file.path) {
			return link_unexpected(&frame, err);
		} else if (draft_write(&file, frame.payload.data, frame.payload.len, err) < 0) {
			return error_blame(err, CAUSE_SAVE);
		}
	}
	return -1;
}
