/* Which files go into a bundle, by their names. screen.c then reads what is in them. */
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "bundle/packing.h"
#include "privacy/credentials.h"
#include "trial/ignore.h"

struct gathering {
	struct packing *packing;
	const char *folder, *script;
	const json_t *needed; /* what a minimised script still needs; NULL for all */
	char *output;
	struct strv ignored;
	struct strv kept;	/* the files and folders that --keep names */
	const json_t *withheld; /* the credential files that the run lacked too */
	const json_t *created;	/* by the run on the host */
	double ran_at;
	bool may_have_lost_files; /* a folder's entries have changed since the run */
};

void packed_files_clear(struct packed_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		free(files->items[i].path);
		str_clear(&files->items[i].content);
	}
	free(files->items);
	*files = (struct packed_files){ 0 };
}

void packing_clear(struct packing *packing)
{
	packed_files_clear(&packing->files);
	packed_files_clear(&packing->spares);
	json_decref(packing->left_out);
	strv_clear(&packing->notes);
	strv_clear(&packing->changes);
}

void packing_leave_out(struct packing *packing, const char *path, const char *why)
{
	json_array_append_new(packing->left_out,
			      json_pack("{so ss}", "path", json_text(path), "why", why));
}

static bool is_after_run(const struct gathering *g, struct timespec time)
{
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9 > g->ran_at;
}

/* After a minimisation: one of the files that it named, or in one of the folders, or above one. */
static bool is_needed(const struct gathering *g, const char *relative)
{
	const json_t *entry;
	size_t i;

	json_array_foreach(g->needed, i, entry) {
		const char *name = json_is_string(entry) ? json_string_value(entry) : "";

		if (path_within(name, relative) ||
		    (ends_with(name, "/") && starts_with(relative, name)))
			return true;
	}
	return !g->needed;
}

/* Whether the run had this file, or anything in this folder, and may have used it. */
static bool was_in_run(const struct gathering *g, const char *relative, bool is_folder)
{
	auto_free char *path = path_join(g->folder, relative);
	auto_error struct error ignored = { 0 };
	auto_strv struct strv names = { 0 };

	if (is_ignored(&g->ignored, relative, is_folder) || json_has_text(g->withheld, relative) ||
	    json_has_text(g->created, relative) || !is_needed(g, relative) ||
	    ends_with(relative, ".repro"))
		return false;
	return !is_folder || list_folder(&names, path, &ignored) < 0 || names.len > 0;
}

static void leave_out(struct gathering *g, const char *relative, bool is_folder, const char *why)
{
	packing_leave_out(g->packing, relative, why);
	if (was_in_run(g, relative, is_folder))
		strv_add_owned(&g->packing->changes, xformat("%s was left out", relative));
}

/* Whether --keep names it, or a folder above it. */
static bool is_kept(const struct gathering *g, const char *relative)
{
	strv_foreach(kept, &g->kept)
		if (**kept && path_within(relative, *kept))
			return true;
	return false;
}

/* Whether --keep names it, or something in it. */
static bool holds_kept(const struct gathering *g, const char *relative)
{
	strv_foreach(kept, &g->kept)
		if (path_within(*kept, relative))
			return true;
	return false;
}

/* A value to keep may happen to be a folder's name, so a folder must be named with its slash. */
static void add_kept(struct gathering *g, const char *typed)
{
	auto_free char *relative = g->folder ? path_in_folder(typed, g->folder) : xstrdup(typed);
	auto_free char *path = path_join(g->folder ? g->folder : "", relative);
	struct stat status;

	if (ends_with(typed, "/") || lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		strv_add(&g->kept, relative);
}

static int too_large(const char *path, struct error *err)
{
	error_fill(
		err, ERROR_OTHER,
		"with '%s', the bundle would hold more than %s or %d files, or be more than %d folders deep",
		path, size_text(BUNDLE_MOST_BYTES).text, BUNDLE_MOST_ENTRIES - 1,
		BUNDLE_DEEPEST - 2);
	return error_advise(err, "list what the script does not need in " IGNORE_FILE
				 ", or run 'repro minimize' first");
}

/* Takes the content. */
static void take(struct gathering *g, const char *path, struct str *content, bool executable)
{
	struct packed_files *files = &g->packing->files;

	g->packing->bytes += (int64_t)content->len;
	*APPEND(files->items, files->count) =
		(struct packed){ xstrdup(path), *content, executable, is_kept(g, path) };
	*content = (struct str){ 0 };
}

static int add_file(struct gathering *g, const char *relative, const char *path,
		    const struct stat *status, struct error *err)
{
	auto_str struct str content = { 0 };
	auto_error struct error unread = { 0 };

	if (!is_needed(g, relative))
		return 0;
	if (g->packing->bytes + status->st_size > BUNDLE_MOST_BYTES - BUNDLE_LARGEST_MANIFEST ||
	    g->packing->files.count == BUNDLE_MOST_ENTRIES - 1)
		return too_large(relative, err);
	if (file_read(&content, path, BUNDLE_MOST_BYTES, &unread) < 0) {
		leave_out(g, relative, false, "it cannot be read");
		return 0;
	}
	if (is_after_run(g, status->st_mtim))
		strv_add_owned(&g->packing->notes,
			       xformat("%s has changed since the run", relative));
	/* A file that was moved or copied into place may have an old time of modification. */
	if (is_after_run(g, status->st_ctim))
		strv_add_owned(&g->packing->changes, xformat("%s is newer than the run", relative));
	take(g, relative, &content, status->st_mode & S_IXUSR);
	return 0;
}

/* Why it is left out whatever it holds; NULL if it is not. */
static const char *reason_by_name(const struct gathering *g, const char *relative, const char *path,
				  bool is_folder)
{
	static struct pattern tooling = {
		.source =
			"^(?:\\.(?:git|hg|svn|idea|vscode|ipynb_checkpoints|\\w+_cache|DS_Store)|node_modules|.*\\.repro)$"
	};
	auto_free char *mark = path_join(path, "pyvenv.cfg");

	if (!utf8_is_valid(relative, strlen(relative)) || strchr(relative, '\\'))
		return "its name is not UTF-8, or has a backslash";
	/* Keeping a folder does not keep the credentials in it, nor does a bundle need those that
	 * the run lacked. */
	if (is_credential_path(g->folder, relative, is_folder) &&
	    (!holds_kept(g, relative) || json_has_text(g->withheld, relative)))
		return "its name suggests a secret";
	if (is_kept(g, relative) || holds_kept(g, relative))
		return NULL;
	if (json_has_text(g->created, relative))
		return "the script made it";
	if (is_ignored(&g->ignored, relative, is_folder))
		return IGNORE_FILE " lists it";
	if (pattern_matches(&tooling, path_name(relative)) || (is_folder && path_exists(mark)))
		return "it belongs to a tool";
	return NULL;
}

/* A link is taken as the file that it leads to, if that is one that would be taken itself. */
static bool follows_link(struct stat *status, const struct gathering *g, const char *path)
{
	auto_free char *real = realpath(path, NULL);
	const char *inside = real ? path_within(real, g->folder) : NULL;
	auto_free char *part = xstrdup(inside ? inside : "");

	for (bool is_folder = false; *part && !streq(part, "."); is_folder = true) {
		auto_free char *whole = path_join(g->folder, part);

		if (reason_by_name(g, part, whole, is_folder))
			return false;
		set_owned(&part, path_parent(part));
	}
	return inside && stat(real, status) == 0 && S_ISREG(status->st_mode);
}

static int add_folder(struct gathering *g, const char *folder, int depth, struct error *err)
{
	auto_free char *whole = path_join(g->folder, folder);
	auto_strv struct strv names = { 0 };
	struct stat status;

	if (depth > BUNDLE_DEEPEST - 2)
		return too_large(folder, err);
	if (list_folder(&names, whole, err) < 0)
		return -1;
	g->may_have_lost_files |= stat(whole, &status) == 0 && is_after_run(g, status.st_mtim);
	strv_foreach(name, &names) {
		auto_free char *relative = path_join(folder, *name),
			       *path = path_join(whole, *name);

		if (streq(*name, "__pycache__") || streq(relative, g->script) ||
		    streq(path, g->output) || lstat(path, &status) < 0)
			continue;

		const char *why = reason_by_name(g, relative, path, S_ISDIR(status.st_mode));

		if (!why && !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode) &&
		    !follows_link(&status, g, path))
			why = "it is not a plain file, nor a link to one that is taken";
		int result = 0;

		if (why)
			leave_out(g, relative, S_ISDIR(status.st_mode), why);
		else if (S_ISDIR(status.st_mode))
			result = add_folder(g, relative, depth + 1, err);
		else
			result = add_file(g, relative, path, &status, err);
		if (result < 0)
			return -1;
	}
	return 0;
}

/* As it was run. The record cannot hold one that is not UTF-8, so that comes from its file. */
static void add_script(struct gathering *g, const json_t *bug)
{
	const json_t *text = json_object_get(bug, "script");
	auto_free char *path = g->folder ? path_join(g->folder, g->script) : NULL;
	auto_error struct error ignored = { 0 };
	auto_str struct str content = { 0 };

	if (!path ||
	    !memmem(json_string_value(text), json_string_length(text), "\xef\xbf\xbd", 3) ||
	    file_read(&content, path, SCRIPT_LIMIT, &ignored) < 0) {
		str_truncate(&content, 0);
		str_add(&content, json_string_value(text), json_string_length(text));
	}
	take(g, g->script, &content, true);
}

/* The id has it to the millisecond. */
static double time_of(const json_t *record)
{
	struct tm parts = { 0 };
	const char *rest = strptime(json_get_text(record, "id"), "%Y%m%d-%H%M%S-", &parts);
	auto_free char *ms = xstrndup(rest ? rest : "", rest ? strnlen(rest, 3) : 0);

	return (double)timegm(&parts) + (strtod(ms, NULL) + 1) / 1000;
}

static int add_files(struct gathering *g, struct error *err)
{
	struct packing *packing = g->packing;

	if (!path_exists(g->folder)) {
		strv_add(&packing->notes, "the run's folder is gone, so this has only the script");
		strv_add(&packing->changes, "its folder is gone");
		return 0;
	}
	if (ignore_load(&g->ignored, g->folder, err) < 0 || add_folder(g, "", 0, err) < 0)
		return -1;
	if (g->may_have_lost_files && !packing->changes.len)
		strv_add(&packing->changes, "files were added to its folder or removed");
	return 0;
}

int packing_gather(struct packing *out, const struct pack_spec *spec, struct error *err)
{
	const json_t *record = spec->record, *cell = old_record_shown_cell(record);
	const json_t *bug = old_record_case_of(record, cell);
	const json_t *needed = json_object_get(json_object_get(record, "minimized"), "files");
	const json_t *workspace = json_object_get(json_object_get(cell, "sandbox"), "workspace");
	struct gathering g = {
		.packing = out,
		.folder = json_get_string(bug, "folder"),
		.script = json_get_string(bug, "script") ? json_get_string(bug, "path") : NULL,
		.needed = json_is_array(needed) ? needed : NULL,
		.output = realpath(spec->output, NULL),
		.withheld = json_object_get(workspace, "withheld_files"),
		.created = json_object_get(json_object_get(record, "host"), "created"),
		.ran_at = time_of(record),
	};

	*out = (struct packing){ .left_out = must(json_array()) };
	strv_foreach(kept, spec->kept)
		add_kept(&g, *kept);
	if (g.script)
		add_script(&g, bug);

	int result = g.folder ? add_files(&g, err) : 0;

	strv_clear(&g.ignored);
	strv_clear(&g.kept);
	free(g.output);
	return result;
}
