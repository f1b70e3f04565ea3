/* Blocks that an issue gives as named files, and the scripts that need them. */
#include "issue/script.h"
#include "issue/vocabulary.h"

#define MOST_FILES 30
/* A stranger's name for a file: relative, with no "..", and nothing that a shell would read. */
#define PLAIN_NAME "(?:[A-Za-z_][\\w-]{0,60}/){0,4}\\w[\\w-]{0,60}"
/* "# model.py", "# file: model.py" or "%%writefile model.py", alone on a line. */
#define HEADER                                                                            \
	"(?:#[-=# ]*(?i:file(?:name)?:? *|in )?|%%(?:write)?file +)(?:\\./)?(" PLAIN_NAME \
	"\\.py)[-=#: ]*$"

/* The line that imports or opens the file `name` matches this. The caller frees it. */
static char *use_pattern(const char *name)
{
	static struct pattern suffix = { .source = "(?:/__init__)?\\.py\\z" },
			      slash = { .source = "/" };

	if (!ends_with(name, ".py"))
		return xformat("['\"](?:\\./)?\\Q%s\\E['\"]", name);
	auto_free char *path = pattern_replace(&suffix, name, "");
	auto_free char *module = pattern_replace(&slash, path, ".");
	const char *dot = strrchr(module, '.');
	auto_str struct str forms = { 0 };

	str_add_format(&forms, "(?:import +(?:[\\w. ]+, *)*|from +)\\Q%s\\E\\b", module);
	if (dot)
		str_add_format(&forms,
			       "|from +(?:\\Q%.*s\\E|\\.+) +import .*\\b%s\\b|from +\\.+%s\\b",
			       (int)(dot - module), module, dot + 1, dot + 1);
	return xformat("(?m)^[ \\t]*(?:%s)", forms.data);
}

static bool uses_file(const char *code, const char *name)
{
	auto_free char *source = use_pattern(name);
	CLEANUP(pattern_clear) struct pattern use = { 0 };
	auto_error struct error ignored = { 0 };

	return pattern_compile(&use, source, &ignored) == 0 && pattern_matches(&use, code);
}

/* Quoted source of a library must not take that library's place, nor a file the script's. */
static bool would_shadow(const char *name)
{
	auto_free char *module = xstrndup(name, strcspn(name, "/."));
	auto_free char *line = xformat("import %s", module);

	return ends_with(name, ".py") && (streq(name, "repro.py") || project_of_module(module) ||
					  streq(conventional_import(module, NULL), line));
}

/* The name of a block, from its first line or else from the prose before it; NULL if none. */
static char *name_of_block(const char *text, const char *lead, bool has_code)
{
	static struct pattern header = { .source = "(?m)\\A\\s*" HEADER };
	static struct pattern last_module = { .source = "^.*(?<![\\w./\\\\-])(?:\\./)?(" PLAIN_NAME
							"\\.py)(?![\\w/]|\\.\\w|:\\d)" };
	static struct pattern data = { .source = "^" PLAIN_NAME "\\.(?!py\\z)\\w+\\z" };
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &header, text) ||
	    (has_code && pattern_capture(&groups, &last_module, lead)))
		return xstrdup(groups.items[1]);
	if (pattern_capture(&groups, vocabulary(SAYS_FILE_FOLLOWS), lead) &&
	    pattern_matches(&data, groups.items[1]))
		return xstrdup(groups.items[1]);
	return NULL;
}

static void add_file_block(struct pieces *pieces, const char *text)
{
	static struct pattern magic = { .source = "\\A\\s*%%.*\\n" };
	size_t first = pieces->count;
	bool has_code = false;

	pieces_add_stretch(pieces, text, true);
	for (size_t i = first; i < pieces->count; i++)
		has_code |= pieces->items[i].kind == PIECE_CODE;
	if (first == pieces->count || map_size(&pieces->files) == MOST_FILES)
		return;
	auto_free char *name = name_of_block(text, pieces->items[first].lead, has_code);
	auto_free char *content = pattern_replace(&magic, text, "");

	if (!name || would_shadow(name) || map_has(&pieces->files, name))
		return;
	map_set(&pieces->files, name, content);
	for (size_t i = first; i < pieces->count; i++)
		pieces->items[i].file = xstrdup(name);
}

/* Append the parts of a block that each start with a file's name, if one imports another. */
static void split_at_headers(struct strv *out, const char *text)
{
	static struct pattern header = { .source = "(?m)^" HEADER };
	auto_strv struct strv groups = { 0 };
	struct span found = { 0 };
	size_t start = 0, len = strlen(text);
	bool is_imported = false;

	while (out->len < MOST_FILES &&
	       pattern_search(&found, &header, text, len, found.end) == SEARCH_FOUND) {
		is_imported |= pattern_capture(&groups, &header, text + found.start) &&
			       !would_shadow(groups.items[1]) && uses_file(text, groups.items[1]);
		strv_add_owned(out, xstrndup(text + start, found.start - start));
		start = found.start;
	}
	if (!is_imported) {
		strv_clear(out);
		start = 0;
	}
	strv_add(out, text + start);
}

void pieces_add_block(struct pieces *pieces, const char *text)
{
	auto_strv struct strv parts = { 0 };

	split_at_headers(&parts, text);
	strv_foreach(part, &parts)
		add_file_block(pieces, *part);
}

void pieces_mark_used_files(struct pieces *pieces)
{
	map_foreach(name, &pieces->files) {
		auto_str struct str others = { 0 };

		for (size_t i = 0; i < pieces->count; i++)
			if (pieces->items[i].kind == PIECE_CODE &&
			    !streq(pieces->items[i].file, name))
				str_add_text(&others, str_text(&pieces->items[i].text));
		if (!uses_file(str_text(&others), name))
			continue;
		for (size_t i = 0; i < pieces->count; i++)
			pieces->items[i].is_used_file |= streq(pieces->items[i].file, name);
	}
}

void script_add_files(struct script *script, const struct pieces *pieces)
{
	auto_str struct str code = { 0 };
	size_t before;

	str_add_text(&code, str_text(&script->text));
	do {
		before = map_size(&script->files);
		map_foreach(name, &pieces->files) {
			const char *text = map_get(&pieces->files, name);

			if (map_has(&script->files, name) || !uses_file(code.data, name))
				continue;
			map_set(&script->files, name, text);
			script_note_repair(script,
					   N_("put the files that it needs beside the script"));
			if (ends_with(name, ".py"))
				str_add_format(&code, "\n%s", text);
		}
	} while (map_size(&script->files) > before);
}

void script_modules(struct strv *out, const struct script *script)
{
	auto_strv struct strv modules = { 0 }, own = { 0 };

	python_imports(&modules, str_text(&script->text));
	map_foreach(name, &script->files) {
		if (!ends_with(name, ".py"))
			continue;
		python_imports(&modules, map_get(&script->files, name));
		strv_add_owned(&own, xstrndup(name, strcspn(name, "/.")));
	}
	strv_foreach(module, &modules)
		if (!strv_has(&own, *module) && !strv_has(out, *module))
			strv_add(out, *module);
}
