#include "trial/modules.h"

#include "base/file.h"
#include "trial/repair.h"

#define LARGEST_MODULE MIB
#define MOST_NOTED 5

/* Append the paths of the sources that are copied as they are. */
static void list_sources(struct strv *out, const struct bug_case *bug, const struct node *folder,
			 const char *relative)
{
	for (size_t i = 0; i < folder->child_count; i++) {
		const struct node *child = &folder->children[i];
		auto_free char *path = path_join(relative, child->name);

		if (child->carriage != COPIED || streq(path, bug->script) ||
		    map_has(&bug->changed_files, path))
			continue;
		if (S_ISDIR(child->mode))
			list_sources(out, bug, child, path);
		else if (S_ISREG(child->mode) && (ends_with(path, ".py") || ends_with(path, ".sh")))
			strv_add(out, path);
	}
}

static bool read_source(struct str *out, const struct bug_case *bug, const char *path)
{
	auto_free char *source = path_join(bug->folder, path);
	auto_error struct error ignored = { 0 };

	return file_read_plain(out, source, LARGEST_MODULE, &ignored) == 0;
}

/* The name by which a source is imported or started: "data" for data.py and data/__init__.py. */
static char *module_name(const char *path)
{
	static struct pattern ending = { .source = "(?:/__init__)?\\.\\w+$" };
	auto_free char *module = pattern_replace(&ending, path, "");

	return xstrdup(path_name(module));
}

/* Whether the command, the script or another source names this one. A test runner needs no name. */
static bool may_be_used(const char *path, const struct bug_case *bug, const struct strv *sources)
{
	auto_free char *name = module_name(path), *command = strv_join(&bug->command, " ");

	if (!bug->script || strstr(command, name) || strstr(str_text(&bug->text), name))
		return true;
	strv_foreach(other, sources) {
		auto_str struct str text = { 0 };

		if (!streq(*other, path) && read_source(&text, bug, *other) &&
		    strstr(str_text(&text), name))
			return true;
	}
	return false;
}

void modules_repair(struct repaired_modules *out, struct strv *notes, const struct bug_case *bug,
		    const struct node *tree)
{
	auto_strv struct strv sources = { 0 };

	list_sources(&sources, bug, tree, "");
	strv_foreach(path, &sources) {
		auto_str struct str text = { 0 };
		auto_strv struct strv repairs = { 0 };

		if (!read_source(&text, bug, *path))
			continue;
		if (repair_source(&text, &repairs, *path) && !out->misread &&
		    may_be_used(*path, bug, &sources))
			out->misread = xstrdup(*path);
		if (!repairs.len || strlen(str_text(&text)) != text.len)
			continue;

		auto_free char *list = strv_join(&repairs, "; ");

		map_set(&out->texts, *path, str_text(&text));
		if (map_size(&out->texts) <= MOST_NOTED)
			strv_add_format(notes, _("repaired '%s': %s"), *path, list);
	}
	if (map_size(&out->texts) > MOST_NOTED)
		strv_add_format(notes, _("repaired %zu more files"),
				map_size(&out->texts) - MOST_NOTED);
}

/* Whether the failure is of a kind that a string with the wrong letters leads to. */
static bool may_come_from_text(const struct observation *seen)
{
	static struct pattern kinds = {
		.source = "^(?:Assertion|Unicode\\w*|Syntax|Key|Index)Error\\b|[^\\x00-\\x7f]"
	};
	auto_free char *summary = failure_of(seen).summary;

	return summary && pattern_matches(&kinds, summary);
}

void modules_doubt(struct observation *seen, const struct repaired_modules *modules,
		   const struct expectation *want)
{
	static struct pattern non_ascii = { .source = "[^\\x00-\\x7f]" };
	bool is_clean = seen->ending == ENDED_BY_EXIT && !seen->status;

	/* A clean end stands, unless it may have printed the expected text in the wrong letters. */
	if (!modules->misread || seen->doubt.message ||
	    (is_clean && !expectation_mentions(want, &non_ascii)))
		return;
	error_fill(&seen->doubt, ERROR_OTHER,
		   "the encoding of '%s' is unknown, and a wrong guess could explain this result",
		   modules->misread);
	error_add_advice(
		&seen->doubt,
		"save it as UTF-8, or name its encoding in a first line such as '# coding: cp1251'");
	error_blame(&seen->doubt, CAUSE_AMBIGUOUS);
	seen->doubt_explains_failure = may_come_from_text(seen);
}

void modules_clear(struct repaired_modules *modules)
{
	map_clear(&modules->texts);
	set_owned(&modules->misread, NULL);
}
