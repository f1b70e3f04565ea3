#include "bundle/bundle.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "record/restore.h"

#define MOST_ARGUMENTS 1000

void bundle_clear(struct bundle *bundle)
{
	case_clear(&bundle->bug);
	expectation_clear(&bundle->expect);
	recipe_clear(&bundle->recipe);
	json_decref(bundle->manifest);
	scratch_folder_remove(&bundle->scratch);
}

static bool is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool stays_inside(const char *path)
{
	static struct pattern leaves = { .source = "^/|^\\z|(?:^|/)\\.\\.(?:/|\\z)" };

	return !pattern_matches(&leaves, path);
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

/* One file under many spellings would be read for each. */
static int check_files(const json_t *files, const char *folder, struct error *err)
{
	static struct pattern roundabout = { .source = "//|(?:^|/)\\.(?:/|\\z)" };
	const char *name;
	json_t *sum;

	json_object_foreach((json_t *)files, name, sum) {
		auto_free char *path = path_join(folder, name);
		auto_str struct str content = { 0 };

		if (!stays_inside(name) || pattern_matches(&roundabout, name) || !path_exists(path))
			return error_set(err, "it is cut short or damaged: '%.200s' is missing",
					 name);
		if (file_read(&content, path, BUNDLE_MOST_BYTES, err) < 0)
			return -1;
		if (!streq(hash_bytes(str_text(&content), content.len).hex, json_string_value(sum)))
			return error_set(
				err,
				"it is damaged or was edited: '%.200s' is not the file that was packed",
				name);
	}
	return 0;
}

int bundle_restore_expectation(struct bundle *bundle, struct error *err)
{
	const json_t *bug = json_object_get(bundle->manifest, "case");
	auto_error struct error ignored = { 0 };

	if (old_restore_expectation(&bundle->expect, json_object_get(bug, "expect"), err) < 0)
		return -1;
	/* Then another failure is not taken for the one that was packed. */
	if (expectation_is_empty(&bundle->expect) &&
	    old_record_verdict(bundle->manifest) == VERDICT_REPRODUCED)
		old_expect_failure_of(&bundle->expect, bundle->manifest, &ignored);
	return 0;
}

static int open_packed(struct bundle *out, const char *top, const struct strv *args,
		       struct error *err)
{
	const json_t *bug = json_object_get(out->manifest, "case");
	const char *script = json_get_string(bug, "path");
	auto_free char *folder = path_join(top, BUNDLE_FILES),
		       *path = script ? path_join(folder, script) : NULL;
	auto_strv struct strv command = { 0 };

	json_get_texts(&command, bug, "command");
	if (json_get_integer(out->manifest, "format") > BUNDLE_FORMAT)
		return error_set(err, "it was packed by a newer repro");
	if (!command.len || command.len > MOST_ARGUMENTS || (script && !stays_inside(script)) ||
	    !json_is_object(json_object_get(out->manifest, "environment")))
		return error_set(err, "its " BUNDLE_MANIFEST
				      " lacks a command, a script inside it or an environment");
	if (make_folders(folder, 0755, err) < 0 ||
	    check_files(json_object_get(out->manifest, "files"), folder, err) < 0 ||
	    bundle_restore_expectation(out, err) < 0 ||
	    case_load(&out->bug, path, folder, args, err) < 0)
		return -1;
	if (!args->len) {
		strv_clear(&out->bug.command);
		strv_add_all(&out->bug.command, &command);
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

	error_fill(err, ERROR_OTHER, "it has no " BUNDLE_MANIFEST ", and %s%.300s",
		   scripts.len ? "several scripts: " : "no script at its top", list);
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
	if (!stays_inside(name) || !path_exists(path))
		return error_set(err, "it has no '%s'", name);
	out->recipe.confined_to = top;
	if (case_load(&out->bug, path, top, args, err) < 0 ||
	    (path_exists(requirements) && recipe_add_file(&out->recipe, requirements, err) < 0))
		return -1;
	return case_runs_python(&out->bug)
		       ? recipe_add_script_header(&out->recipe, str_text(&out->bug.text), err)
		       : 0;
}

static int open_unpacked(struct bundle *out, char **top, const char *script,
			 const struct strv *args, struct error *err)
{
	if (descend(top, err) < 0)
		return -1;

	auto_free char *manifest = path_join(*top, BUNDLE_MANIFEST);

	if (!path_exists(manifest))
		return open_plain(out, *top, script, args, err);
	if (json_read_file(&out->manifest, manifest, BUNDLE_LARGEST_MANIFEST, err) < 0)
		return -1;
	if (json_get_integer(out->manifest, "format") < 1)
		return error_set(err, "its " BUNDLE_MANIFEST " is not that of a bundle");
	return open_packed(out, *top, args, err);
}

int bundle_open(struct bundle *out, const char *path, const char *script, const struct strv *args,
		int cancel, struct error *err)
{
	if (scratch_folder_make(&out->scratch, err) < 0)
		return -1;

	auto_free char *top = path_join(out->scratch, "unpacked");

	out->bug.is_unpacked = true;
	if (make_folders(top, 0755, err) == 0 && bundle_unpack(path, top, cancel, err) == 0 &&
	    open_unpacked(out, &top, script, args, err) == 0)
		return 0;

	/* Where it was unpacked means nothing to anyone. */
	char *place = strstr(err->message, top);

	if (place)
		memmove(place, place + strlen(top) + (place[strlen(top)] == '/'),
			strlen(place + strlen(top)) + (place[strlen(top)] != '/'));
	err->code = err->code == ERROR_USAGE ? ERROR_OTHER : err->code;
	return -1;
}
