#include "trial/save.h"

#include "base/file.h"
#include "base/map.h"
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

/* The entry's path within `source`; NULL if it is not there. */
static const char *relative_path(const struct wire_frame *frame, const char *source)
{
	static struct pattern leaves = { .source = "^/|^\\z|(?:^|/)\\.\\.?(?:/|\\z)|//" };
	const char *path = wire_get(&frame->payload, "path");
	const char *relative = path ? path_within(path, source) : NULL;

	return relative && !pattern_matches(&leaves, relative) ? relative : NULL;
}

/* The folder was empty, and links are made last, so no link in it can lead this file elsewhere. */
static int begin_file(struct draft *file, const struct wire_frame *frame, const char *source,
		      const char *folder, struct error *err)
{
	const char *relative = relative_path(frame, source);
	mode_t mode = 0600 | (wire_get_number(&frame->payload, "mode", 0644) & 0755);

	if (!relative)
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

/* A link's target as a relative path that only climbs, no higher than the top, and then descends.
 */
static char *target_within(const char *relative, const char *target, const char *source)
{
	static struct pattern climbs_first = { .source =
						       "^((?:\\.\\./)*)(?!.*\\.\\.(?:/|\\z))[^/]" };
	const char *from_top = *target == '/' ? path_within(target, source) : NULL;
	auto_str struct str to_top = { 0 };
	auto_strv struct strv groups = { 0 };

	for (const char *slash = relative; (slash = strchr(slash, '/')); slash++)
		str_add_text(&to_top, "../");

	auto_free char *way =
		from_top ? xformat("%s%s", str_text(&to_top), from_top) : xstrdup(target);

	if (!pattern_capture(&groups, &climbs_first, way) || strlen(groups.items[1]) > to_top.len)
		return NULL;
	return TAKE(way);
}

/* All folders are made before any link, so that no link lies within another. */
static int make_links(int64_t *count, struct strv *left_out, const struct map *links,
		      const char *source, const char *folder, struct error *err)
{
	map_foreach(relative, links) {
		auto_free char *path = path_join(folder, relative), *parent = path_parent(path);

		if (make_folders(parent, 0777, err) < 0)
			return error_blame(err, CAUSE_SAVE);
	}
	map_foreach(relative, links) {
		auto_free char *path = path_join(folder, relative);
		auto_free char *target = target_within(relative, map_get(links, relative), source);

		if (target && symlink(target, path) == 0)
			++*count;
		else
			strv_add(left_out, relative);
	}
	return 0;
}

int save_changes(int64_t *count, struct strv *left_out, struct link *link, const char *source,
		 const char *folder, int64_t limit, struct error *err)
{
	auto_frame struct wire_frame frame = { 0 };
	auto_draft struct draft file = { 0 };
	auto_map struct map links = { 0 };
	int64_t bytes = 0;

	if (make_folders(folder, 0777, err) < 0)
		return error_blame(err, CAUSE_SAVE);
	if (link_send(link, WIRE_COLLECT, source, strlen(source), err) < 0)
		return -1;
	while (link_receive(&frame, link, err) == 0) {
		if (frame.type != WIRE_DATA && end_file(count, &file, err) < 0)
			return -1;
		if (frame.type == WIRE_DONE)
			return left_out ? make_links(count, left_out, &links, source, folder, err)
					: 0;
		/* A sparse file can be far larger than the scratch space that held it. */
		bytes += (int64_t)frame.payload.len;
		if (bytes > limit || *count + (int64_t)map_size(&links) == MOST_FILES)
			return error_set(err, "it is more than %s or %d files",
					 size_text(limit).text, MOST_FILES);
		if (frame.type == WIRE_ENTRY && wire_get(&frame.payload, "target") &&
		    relative_path(&frame, source)) {
			map_set(&links, relative_path(&frame, source),
				wire_get(&frame.payload, "target"));
		} else if (frame.type == WIRE_ENTRY) {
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
