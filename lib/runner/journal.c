/* One JSON object on each line: first the inputs' stamps, then a cell at a time. */
#include "runner/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"

#define MOST_FILES 20000
#define JOURNAL_LIMIT (4 * GIB)

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A log that the shell has just made for this command is empty, or is one of our streams. */
static bool is_output(const struct stat *file, const struct strv *outputs)
{
	struct stat other;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (fstat(fd, &other) == 0 && is_same_file(file, &other))
			return true;
	strv_foreach(path, outputs)
		if (stat(*path, &other) == 0 && is_same_file(file, &other))
			return true;
	return !file->st_size;
}

/* Level by level, so that a large data set does not crowd out the code beside it. */
static json_t *stamp_inputs(const struct journal_spec *spec)
{
	json_t *stamps = must(json_object());
	auto_error struct error ignored = { 0 };
	auto_strv struct strv queue = { 0 };

	strv_add_all(&queue, spec->inputs);
	for (size_t i = 0; i < queue.len && i < MOST_FILES; i++) {
		const char *path = queue.items[i], *name = path_name(path);
		auto_strv struct strv names = { 0 };
		auto_json json_t *key = json_text(path);
		bool is_given = i < spec->inputs->len;
		struct stat status;

		if ((is_given ? stat : lstat)(path, &status) < 0 || streq(name, "__pycache__") ||
		    (*name == '.' && !is_given && S_ISDIR(status.st_mode)))
			continue;
		if (S_ISREG(status.st_mode))
			json_object_set_new(
				stamps, json_string_value(key),
				is_output(&status, spec->outputs) && !ends_with(path, ".py")
					? json_null()
					: json_sprintf("%lld %lld.%ld", (long long)status.st_size,
						       (long long)status.st_mtim.tv_sec,
						       status.st_mtim.tv_nsec));
		if (S_ISDIR(status.st_mode) && queue.len < MOST_FILES)
			list_folder(&names, path, &ignored);
		strv_foreach(child, &names)
			strv_add_owned(&queue, path_join(path, *child));
	}
	return stamps;
}

/* An output of either attempt has a null stamp. */
static char *find_change(json_t *then, json_t *now)
{
	const char *path;
	json_t *stamp;

	json_object_foreach(then, path, stamp)
		if (!json_is_null(stamp) && !json_equal(stamp, json_object_get(now, path)))
			return xstrdup(path);
	json_object_foreach(now, path, stamp)
		if (!json_is_null(stamp) && !json_object_get(then, path))
			return xstrdup(path);
	return NULL;
}

/* Returns whether it can be gone on with. A line that was cut short is passed over. */
static bool load(struct journal *journal, json_t *stamps)
{
	auto_error struct error ignored = { 0 };
	auto_str struct str text = { 0 };
	bool has_head = false;

	stream_read(&text, journal->fd, journal->path, JOURNAL_LIMIT, &ignored);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		auto_json json_t *entry = json_loads(line, JSON_ALLOW_NUL, NULL);

		if (entry && has_head)
			json_object_update(journal->cells, entry);
		else if (entry && (journal->outdated_by = find_change(entry, stamps)))
			return false;
		has_head |= entry != NULL;
	}
	return has_head;
}

static void append(struct journal *journal, const json_t *entry)
{
	auto_free char *text = must(json_dumps(entry, JSON_COMPACT));
	auto_free char *line = xformat("\n%s", text);

	if (write_all(journal->fd, line, strlen(line)) < 0)
		close_fd(&journal->fd);
}

void journal_open(struct journal *out, const struct journal_spec *spec)
{
	auto_free char *name = xformat("matrices/%.32s", hash_text(spec->identity).hex);
	auto_free char *folder = user_path(FOLDER_CACHE, "matrices");
	auto_json json_t *stamps = stamp_inputs(spec);
	auto_error struct error ignored = { 0 };

	*out = (struct journal){ user_path(FOLDER_CACHE, name), .cells = must(json_object()) };
	make_folders(folder, 0700, &ignored);
	out->fd = open(out->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	if (flock(out->fd, LOCK_EX | LOCK_NB) < 0)
		close_fd(&out->fd);
	if (out->fd < 0 || (!spec->fresh && load(out, stamps)))
		return;
	if (ftruncate(out->fd, 0) < 0)
		close_fd(&out->fd);
	append(out, stamps);
}

void journal_add(struct journal *journal, const char *key, json_t *cell)
{
	auto_json json_t *entry = must(json_pack("{sO}", key, cell));

	append(journal, entry);
}

void journal_discard(struct journal *journal)
{
	if (journal->fd >= 0)
		unlink(journal->path);
}

void journal_close(struct journal *journal)
{
	if (journal->path)
		close_fd(&journal->fd);
	free(journal->path);
	free(journal->outdated_by);
	json_decref(journal->cells);
}
