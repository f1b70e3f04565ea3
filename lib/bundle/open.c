#include "bundle/bundle.h"

#include <sys/stat.h>

#include "base/file.h"
#include "issue/notebook_script.h"
#include "record/restore.h"

void bundle_clear(struct bundle *bundle)
{
	case_clear(&bundle->bug);
	expectation_clear(&bundle->expect);
	recipe_clear(&bundle->recipe);
	manifest_free(&bundle->manifest);
	scratch_folder_remove(&bundle->scratch);
}

static bool is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* People zip a folder, and macOS adds one of its own beside it. */
static int descend(char **top, struct error *err)
{
	auto_free char *litter = path_join(*top, "__MACOSX"),
		       *manifest = path_join(*top, BUNDLE_MANIFEST);
	auto_strv struct strv names = { 0 };

	if (remove_tree(litter, err) < 0 || list_folder(&names, *top, err) < 0)
		return -1;

	auto_free char *only = names.len == 1 ? path_join(*top, names.items[0]) : NULL;

	if (!only || path_exists(manifest) || !is_folder(only))
		return 0;
	set_owned(top, TAKE(only));
	return descend(top, err);
}

/* See that each file that the manifest lists is in the folder, with that hash. */
static int check_files(const struct map *files, const char *folder, struct error *err)
{
	/* One file under many spellings would be read for each. */
	static struct pattern roundabout = { .source = "//|(?:^|/)\\.(?:/|\\z)" };

	map_foreach(name, files) {
		auto_free char *path = path_join(folder, name);
		auto_str struct str content = { 0 };

		if (!path_stays_inside(name) || pattern_matches(&roundabout, name) ||
		    !path_exists(path))
			return error_set(err, "it is cut short or damaged: '%.200s' is missing",
					 name);
		if (file_read(&content, path, BUNDLE_MOST_BYTES, err) < 0)
			return -1;
		if (!streq(hash_bytes(str_text(&content), content.len).hex, map_get(files, name)))
			return error_set(
				err,
				"it is damaged or was edited: '%.200s' is not the file that was packed",
				name);
	}
	return 0;
}

int bundle_restore_expectation(struct bundle *bundle, struct error *err)
{
	const struct cell *run = &bundle->manifest->run;
	auto_error struct error ignored = { 0 };

	if (restore_expectation(&bundle->expect, &bundle->manifest->bug.expect, err) < 0)
		return -1;
	/* Then another failure is not taken for the one that was packed. */
	if (expectation_is_empty(&bundle->expect) && run->verdict == VERDICT_REPRODUCED)
		expect_failure(&bundle->expect, run->failure, &run->output, &run->errors, &ignored);
	return 0;
}

static int open_packed(struct bundle *out, const char *top, const struct strv *args,
		       struct error *err)
{
	const struct recorded_case *bug = &out->manifest->bug;
	auto_free char *folder = path_join(top, BUNDLE_FILES);
	auto_free char *script = bug->path ? path_join(folder, bug->path) : NULL;

	if (make_folders(folder, 0755, err) < 0 ||
	    check_files(&out->manifest->files, folder, err) < 0 ||
	    bundle_restore_expectation(out, err) < 0 ||
	    case_load(&out->bug, script, folder, args, err) < 0)
		return -1;
	if (!args->len) {
		strv_clear(&out->bug.command);
		strv_add_all(&out->bug.command, &bug->command);
	}
	return 0;
}

static int choose_script(char **out, const char *top, struct error *err)
{
	static struct pattern usual = {
		.source = "(?i)^(?:repro\\w*|bug|issue|minimal|main|run)\\.(?:py|sh)$"
	};
	auto_strv struct strv names = { 0 }, scripts = { 0 }, likely = { 0 };

	if (list_folder(&names, top, err) < 0)
		return -1;
	strv_foreach(name, &names) {
		if (ends_with(*name, ".py") && **name != '.' && !streq(*name, "setup.py") &&
		    !streq(*name, "__init__.py"))
			strv_add(&scripts, *name);
		if (pattern_matches(&usual, *name))
			strv_add(&likely, *name);
	}
	if (likely.len == 1 || scripts.len == 1) {
		*out = xstrdup((likely.len == 1 ? likely : scripts).items[0]);
		return 0;
	}

	auto_free char *list = strv_join(&scripts, ", ");

	if (scripts.len)
		error_fill(err, ERROR_OTHER, "it has no %s, and several scripts: %.300s",
			   BUNDLE_MANIFEST, list);
	else
		error_fill(err, ERROR_OTHER, "it has no %s, and no script at its top",
			   BUNDLE_MANIFEST);
	return error_advise(err, "name the one to run with --script");
}

static int open_plain(struct bundle *out, const char *top, const char *script,
		      const struct strv *args, struct error *err)
{
	auto_free char *name = script ? xstrdup(script) : NULL,
		       *requirements = path_join(top, "requirements.txt");

	if (!name && choose_script(&name, top, err) < 0)
		return -1;
	/* It may be named with the folder that was zipped. */
	const char *slash = strchr(name, '/');
	auto_free char *path = path_join(top, name);

	if (!path_exists(path) && slash)
		set_owned(&path, path_join(top, slash + 1));
	if (!path_stays_inside(name) || !path_exists(path))
		return error_set(err, "it has no '%s'", name);
	out->recipe.confined_to = top;
	if (case_load_any(&out->bug, path, top, args, err) < 0 ||
	    (path_exists(requirements) && recipe_add_file(&out->recipe, requirements, err) < 0))
		return -1;
	if (!case_runs_python(&out->bug))
		return 0;
	return recipe_add_script_header(&out->recipe, str_text(&out->bug.text), err);
}

static int open_unpacked(struct bundle *out, char **top, const char *script,
			 const struct strv *args, struct error *err)
{
	if (descend(top, err) < 0)
		return -1;

	auto_free char *manifest = path_join(*top, BUNDLE_MANIFEST);

	if (!path_exists(manifest))
		return open_plain(out, *top, script, args, err);
	if (manifest_read(&out->manifest, manifest, err) < 0)
		return -1;
	return open_packed(out, *top, args, err);
}

/* Cut a folder out of a message: where a bundle was unpacked means nothing to anyone. */
static void hide_folder(char *message, const char *folder)
{
	char *start = strstr(message, folder);

	if (!start)
		return;

	const char *rest = start + strlen(folder);

	if (*rest == '/')
		rest++;
	memmove(start, rest, strlen(rest) + 1);
}

int bundle_open(struct bundle *out, const char *path, const char *script, const struct strv *args,
		int cancel, struct error *err)
{
	if (scratch_folder_make(&out->scratch, err) < 0)
		return -1;

	auto_free char *top = path_join(out->scratch, "unpacked");

	out->bug.is_unpacked = true;
	if (make_folders(top, 0755, err) == 0 &&
	    bundle_unpack(&out->contents, path, top, cancel, err) == 0 &&
	    open_unpacked(out, &top, script, args, err) == 0)
		return 0;

	hide_folder(err->message, top);
	/* A fault in the archive is none in the command line. */
	if (err->code == ERROR_USAGE)
		err->code = ERROR_OTHER;
	return -1;
}
