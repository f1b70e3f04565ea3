/*
 * Each line is a JSON object: {"input", "stamps"} or {"key", "entry"}. A second line for the same
 * input means that it changed, and voids the entries above that line.
 */
#include "runner/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"

#define MOST_NAMED_FILES 20000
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

/* A file's size and time; null for an output, which is expected to change. */
static json_t *stamp_file(const char *path, const struct stat *status, const struct strv *outputs)
{
	if (is_output(status, outputs) && !ends_with(path, ".py"))
		return json_null();
	return json_sprintf("%lld %lld.%ld", (long long)status->st_size,
			    (long long)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

/* Past MOST_NAMED_FILES, the files share one stamp under the input's own name: a hash of theirs. */
static void add_stamp(json_t *stamps, const char *input, const char *path, json_t *owned_stamp)
{
	auto_json json_t *stamp = owned_stamp;
	bool is_named = json_object_size(stamps) < MOST_NAMED_FILES;
	auto_json json_t *key = json_text(is_named ? path : input);
	const char *name = json_string_value(key);

	if (is_named) {
		json_object_set(stamps, name, stamp);
	} else if (json_is_string(stamp)) {
		auto_free char *chain = xformat("%s %s %s", json_get_text(stamps, name),
						json_string_value(stamp), path);

		json_object_set_new(stamps, name, json_string(hash_text(chain).hex));
	}
}

/* Python and git rewrite these when nothing that a script does has changed. */
static bool is_bookkeeping(const char *path)
{
	return streq(path_name(path), "__pycache__") || streq(path_name(path), ".git");
}

/* This goes level by level, so that the code is named before a large data set beside it. */
static json_t *stamp_input(const char *input, const struct strv *outputs)
{
	json_t *stamps = must(json_object());
	auto_error struct error ignored = { 0 };
	auto_strv struct strv queue = { 0 };

	strv_add(&queue, input);
	for (size_t i = 0; i < queue.len; i++) {
		const char *path = queue.items[i];
		auto_strv struct strv names = { 0 };
		bool is_top = i == 0;
		struct stat status;

		if ((is_top ? stat : lstat)(path, &status) < 0 || (!is_top && is_bookkeeping(path)))
			continue;
		if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
			add_stamp(stamps, input, path, stamp_file(path, &status, outputs));
		if (S_ISDIR(status.st_mode))
			list_folder(&names, path, &ignored);
		strv_foreach(child, &names)
			strv_add_owned(&queue, path_join(path, *child));
	}
	return stamps;
}

/* An output of either invocation has a null stamp. */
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

/* A line that was cut short is passed over. */
static void load(struct journal *journal)
{
	auto_error struct error ignored = { 0 };
	auto_str struct str text = { 0 };

	stream_read(&text, journal->fd, journal->path, JOURNAL_LIMIT, &ignored);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		auto_json json_t *object = json_loads(line, JSON_ALLOW_NUL, NULL);
		const char *input = json_get_string(object, "input");
		const char *key = json_get_string(object, "key");

		if (input && json_object_get(journal->stamps, input))
			json_object_clear(journal->entries);
		if (input)
			json_object_set(journal->stamps, input, json_object_get(object, "stamps"));
		else if (key)
			json_object_set(journal->entries, key, json_object_get(object, "entry"));
	}
	journal->has_entries = json_object_size(journal->entries) > 0;
}

/* Takes the object. The line end comes first, in case the last line was cut short. */
static void append(struct journal *journal, json_t *owned_object)
{
	auto_json json_t *object = must(owned_object);
	auto_free char *text = must(json_dumps(object, JSON_COMPACT));
	auto_free char *line = xformat("\n%s", text);

	if (write_all(journal->fd, line, strlen(line)) == 0 || journal->fd < 0)
		return;
	/* Nobody could add to this file now, or would remove it at the end. */
	unlink(journal->path);
	close_fd(&journal->fd);
}

void journal_open(struct journal *out, const char *name, bool fresh)
{
	auto_free char *folder = user_path(FOLDER_CACHE, "matrices");
	auto_error struct error ignored = { 0 };

	*out = (struct journal){ .path = path_join(folder, name),
				 .entries = must(json_object()),
				 .stamps = must(json_object()) };
	make_folders(folder, 0700, &ignored);
	out->fd = open(out->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	if (flock(out->fd, LOCK_EX | LOCK_NB) < 0 || (fresh && ftruncate(out->fd, 0) < 0))
		close_fd(&out->fd);
	if (out->fd >= 0)
		load(out);
}

char *journal_check_input(struct journal *journal, const char *input, const struct strv *outputs)
{
	if (journal->fd < 0 || strv_has(&journal->checked, input))
		return NULL;
	strv_add(&journal->checked, input);

	const struct hash name = hash_text(input); /* a path need not be UTF-8 */
	json_t *then = json_object_get(journal->stamps, name.hex);
	auto_json json_t *now = stamp_input(input, outputs);
	char *changed = then ? find_change(then, now) : NULL;

	if (changed) {
		json_object_clear(journal->entries);
		journal->has_entries = false;
	}
	if (changed || !then)
		append(journal, json_pack("{ss sO}", "input", name.hex, "stamps", now));
	return changed;
}

const json_t *journal_find(const struct journal *journal, const char *key)
{
	return json_object_get(journal->entries, key);
}

void journal_add(struct journal *journal, const char *key, json_t *entry)
{
	append(journal, json_pack("{ss sO}", "key", key, "entry", entry));
	journal->has_entries = true;
}

void journal_close(struct journal *journal, bool keep)
{
	if (!journal->path)
		return;
	if (journal->fd >= 0 && !(keep && journal->has_entries))
		unlink(journal->path);
	close_fd(&journal->fd);
	free(journal->path);
	json_decref(journal->entries);
	json_decref(journal->stamps);
	strv_clear(&journal->checked);
	*journal = (struct journal){ 0 };
}
