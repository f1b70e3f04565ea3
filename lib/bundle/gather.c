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
	const char *folder, *script; /* each may be NULL */
	const struct strv *needed;   /* what a minimised script still needs; NULL for all */
	char *output;
	struct strv ignored;
	struct strv kept;	     /* the files and folders that --keep names */
	const struct strv *withheld; /* the credential files that the run lacked too; may be NULL */
	const struct strv *created;  /* by the run on the host; may be NULL */
	double ran_at;		     /* in seconds since 1970 */
	bool may_have_lost_files;    /* a folder's entries have changed since the run */
};

static void gathering_clear(struct gathering *gathering)
{
	strv_clear(&gathering->ignored);
	strv_clear(&gathering->kept);
	free(gathering->output);
}

static bool is_listed(const struct strv *paths, const char *relative)
{
	return paths && strv_has(paths, relative);
}

static bool is_after_run(const struct gathering *gathering, struct timespec time)
{
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9 > gathering->ran_at;
}

/* After a minimisation: one of the files that it named, or in one of the folders, or above one. */
static bool is_needed(const struct gathering *gathering, const char *relative)
{
	if (!gathering->needed)
		return true;
	strv_foreach(name, gathering->needed)
		if (path_within(*name, relative) ||
		    (ends_with(*name, "/") && starts_with(relative, *name)))
			return true;
	return false;
}

/* Whether the run had this file, or anything in this folder, and may have used it. */
static bool was_in_run(const struct gathering *gathering, const char *relative, bool is_folder)
{
	auto_free char *path = path_join(gathering->folder, relative);
	auto_error struct error ignored = { 0 };
	auto_strv struct strv names = { 0 };

	if (is_ignored(&gathering->ignored, relative, is_folder) ||
	    is_listed(gathering->withheld, relative) || is_listed(gathering->created, relative) ||
	    !is_needed(gathering, relative) || ends_with(relative, ".repro"))
		return false;
	return !is_folder || list_folder(&names, path, &ignored) < 0 || names.len > 0;
}

static void leave_out(struct gathering *gathering, const char *relative, bool is_folder,
		      const char *why)
{
	map_set(&gathering->packing->left_out, relative, why);
	if (was_in_run(gathering, relative, is_folder))
		remarks_add(&gathering->packing->changes, CHANGE_FILE_LEFT_OUT, relative);
}

/* Whether --keep names it, or a folder above it. */
static bool is_kept(const struct gathering *gathering, const char *relative)
{
	strv_foreach(kept, &gathering->kept)
		if (**kept && path_within(relative, *kept))
			return true;
	return false;
}

/* Whether --keep names it, or something in it. */
static bool holds_kept(const struct gathering *gathering, const char *relative)
{
	strv_foreach(kept, &gathering->kept)
		if (path_within(*kept, relative))
			return true;
	return false;
}

/* A value to keep may happen to be a folder's name, so a folder must be named with its slash. */
static void add_kept(struct gathering *gathering, const char *typed)
{
	auto_free char *relative =
		gathering->folder ? path_in_folder(typed, gathering->folder) : xstrdup(typed);
	auto_free char *path = path_join(gathering->folder ? gathering->folder : "", relative);
	struct stat status;

	if (ends_with(typed, "/") || lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		strv_add(&gathering->kept, relative);
}

static int too_large(const char *path, struct error *err)
{
	error_fill(
		err, ERROR_OTHER,
		"with '%s', the bundle would hold more than %s or %d files, or be more than %d folders deep",
		path, size_text(BUNDLE_MOST_BYTES).text, BUNDLE_MOST_ENTRIES - 1,
		BUNDLE_DEEPEST - 2);
	return error_advise(
		err, "list what the script does not need in %s, or run 'repro minimize' first",
		IGNORE_FILE);
}

/* Add a file to the packing, and move `content` into it. */
static void take(struct gathering *gathering, const char *path, struct str *content,
		 bool executable)
{
	struct packed_files *files = &gathering->packing->files;

	gathering->packing->bytes += (int64_t)content->len;
	*APPEND(files->items, files->count) =
		(struct packed){ .path = xstrdup(path),
				 .content = *content,
				 .executable = executable,
				 .is_kept = is_kept(gathering, path) };
	*content = (struct str){ 0 };
}

static int add_file(struct gathering *gathering, const char *relative, const char *path,
		    const struct stat *status, struct error *err)
{
	auto_str struct str content = { 0 };
	auto_error struct error unread = { 0 };

	if (!is_needed(gathering, relative))
		return 0;
	if (gathering->packing->bytes + status->st_size >
		    BUNDLE_MOST_BYTES - BUNDLE_LARGEST_MANIFEST ||
	    gathering->packing->files.count == BUNDLE_MOST_ENTRIES - 1)
		return too_large(relative, err);
	if (file_read(&content, path, BUNDLE_MOST_BYTES, &unread) < 0) {
		leave_out(gathering, relative, false, _("it cannot be read"));
		return 0;
	}
	if (is_after_run(gathering, status->st_mtim))
		remarks_add(&gathering->packing->notes, NOTE_FILE_MODIFIED, relative);
	/* A file that was moved or copied into place may have an old time of modification. */
	if (is_after_run(gathering, status->st_ctim))
		remarks_add(&gathering->packing->changes, CHANGE_FILE_NEWER, relative);
	take(gathering, relative, &content, status->st_mode & S_IXUSR);
	return 0;
}

/* Why it is left out whatever it holds; NULL if it is not. */
static const char *reason_by_name(const struct gathering *gathering, const char *relative,
				  const char *path, bool is_folder)
{
	static struct pattern tooling = {
		.source =
			"^(?:\\.(?:git|hg|svn|idea|vscode|ipynb_checkpoints|\\w+_cache|DS_Store)|node_modules|.*\\.repro)$"
	};
	auto_free char *mark = path_join(path, "pyvenv.cfg");

	if (!utf8_is_valid(relative, strlen(relative)) || strchr(relative, '\\'))
		return _("its name is not UTF-8, or has a backslash");
	/* Keeping a folder does not keep the credentials in it, nor does a bundle need those that
	 * the run lacked. */
	if (is_credential_path(gathering->folder, relative, is_folder) &&
	    (!holds_kept(gathering, relative) || is_listed(gathering->withheld, relative)))
		return _("its name suggests a secret");
	if (is_kept(gathering, relative) || holds_kept(gathering, relative))
		return NULL;
	if (is_listed(gathering->created, relative))
		return _("the script made it");
	if (is_ignored(&gathering->ignored, relative, is_folder))
		return _(".reproignore lists it");
	if (pattern_matches(&tooling, path_name(relative)) || (is_folder && path_exists(mark)))
		return _("it belongs to a tool");
	return NULL;
}

/* A link is taken as the file that it leads to, if that is one that would be taken itself. */
static bool follows_link(struct stat *status, const struct gathering *gathering, const char *path)
{
	auto_free char *real = realpath(path, NULL);
	const char *inside = real ? path_within(real, gathering->folder) : NULL;
	auto_free char *part = xstrdup(inside ? inside : "");

	for (bool is_folder = false; *part && !streq(part, "."); is_folder = true) {
		auto_free char *whole = path_join(gathering->folder, part);

		if (reason_by_name(gathering, part, whole, is_folder))
			return false;
		set_owned(&part, path_parent(part));
	}
	return inside && stat(real, status) == 0 && S_ISREG(status->st_mode);
}

static int add_folder(struct gathering *gathering, const char *folder, int depth, struct error *err)
{
	auto_free char *whole = path_join(gathering->folder, folder);
	auto_strv struct strv names = { 0 };
	struct stat status;

	if (depth > BUNDLE_DEEPEST - 2)
		return too_large(folder, err);
	if (list_folder(&names, whole, err) < 0)
		return -1;
	gathering->may_have_lost_files |=
		stat(whole, &status) == 0 && is_after_run(gathering, status.st_mtim);
	strv_foreach(name, &names) {
		auto_free char *relative = path_join(folder, *name),
			       *path = path_join(whole, *name);

		if (streq(*name, "__pycache__") || streq(relative, gathering->script) ||
		    streq(path, gathering->output) || lstat(path, &status) < 0)
			continue;

		const char *why =
			reason_by_name(gathering, relative, path, S_ISDIR(status.st_mode));

		if (!why && !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode) &&
		    !follows_link(&status, gathering, path))
			why = _("it is not a plain file, nor a link to one that is taken");
		int result = 0;

		if (why)
			leave_out(gathering, relative, S_ISDIR(status.st_mode), why);
		else if (S_ISDIR(status.st_mode))
			result = add_folder(gathering, relative, depth + 1, err);
		else
			result = add_file(gathering, relative, path, &status, err);
		if (result < 0)
			return -1;
	}
	return 0;
}

/* Add the script as it was run. The record cannot hold one that is not UTF-8, so that comes from
 * its file. */
static void add_script(struct gathering *gathering, const struct str *text)
{
	auto_free char *path =
		gathering->folder ? path_join(gathering->folder, gathering->script) : NULL;
	auto_error struct error ignored = { 0 };
	auto_str struct str content = { 0 };

	if (!path || !memmem(str_text(text), text->len, "\xef\xbf\xbd", 3) ||
	    file_read(&content, path, SCRIPT_LIMIT, &ignored) < 0) {
		str_truncate(&content, 0);
		str_add(&content, str_text(text), text->len);
	}
	take(gathering, gathering->script, &content, true);
}

/* When the record was made. Its id has that to the millisecond. */
static double time_of(const struct record *record)
{
	struct tm parts = { 0 };
	const char *rest = strptime(record->id, "%Y%m%d-%H%M%S-", &parts);
	auto_free char *ms = xstrndup(rest ? rest : "", rest ? strnlen(rest, 3) : 0);

	return (double)timegm(&parts) + (strtod(ms, NULL) + 1) / 1000;
}

static int add_files(struct gathering *gathering, struct error *err)
{
	struct packing *packing = gathering->packing;

	if (!path_exists(gathering->folder)) {
		remarks_add(&packing->notes, NOTE_FOLDER_GONE, NULL);
		remarks_add(&packing->changes, CHANGE_FOLDER_GONE, NULL);
		return 0;
	}
	if (ignore_load(&gathering->ignored, gathering->folder, err) < 0 ||
	    add_folder(gathering, "", 0, err) < 0)
		return -1;
	if (gathering->may_have_lost_files && !packing->changes.count)
		remarks_add(&packing->changes, CHANGE_FOLDER_ENTRIES, NULL);
	return 0;
}

int packing_gather(struct packing *out, const struct record *record, const struct strv *kept,
		   const char *output, struct error *err)
{
	const struct cell *cell = record_shown_cell(record);
	const struct recorded_case *bug = record_case_of(record, cell);
	CLEANUP(gathering_clear)
	struct gathering gathering = { .packing = out,
				       .folder = bug->folder,
				       .output = realpath(output, NULL),
				       .ran_at = time_of(record) };

	*out = (struct packing){ 0 };
	if (bug->script.data)
		gathering.script = bug->path;
	if (record->minimized)
		gathering.needed = record->minimized->files;
	if (cell->sandbox)
		gathering.withheld = cell->sandbox->workspace.withheld_files;
	if (record->diagnosis)
		gathering.created = &record->diagnosis->host.created;
	strv_foreach(typed, kept)
		add_kept(&gathering, *typed);
	if (gathering.script)
		add_script(&gathering, &bug->script);
	return gathering.folder ? add_files(&gathering, err) : 0;
}
