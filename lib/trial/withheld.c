#include "trial/withheld.h"

#include "base/file.h"
#include "base/text.h"
#include "framework/framework.h"
#include "privacy/credentials.h"

#define MOST_SOURCES 200
#define LARGEST_SOURCE MIB

/* Append a plain file's text. A link is not followed, as it is not in the workspace either. */
static void add_file_text(struct strv *out, const char *path)
{
	auto_str struct str text = { 0 };

	if (out->len < MOST_SOURCES && text_read_plain_file(&text, path, LARGEST_SOURCE))
		strv_add(out, str_text(&text));
}

/* Append the text of a module in `folder`: its file, or those of its package and subpackages. */
static void add_module_text(struct strv *out, const char *folder, const char *module)
{
	auto_free char *package = path_join(folder, module), *file = xformat("%s.py", package);
	auto_strv struct strv packages = { 0 };

	add_file_text(out, file);
	strv_add(&packages, package);
	for (size_t i = 0; i < packages.len && i < MOST_SOURCES; i++) {
		auto_error struct error ignored = { 0 };
		auto_strv struct strv names = { 0 };

		list_folder(&names, packages.items[i], &ignored);
		strv_foreach(name, &names) {
			auto_free char *path = path_join(packages.items[i], *name);

			if (ends_with(path, ".py"))
				add_file_text(out, path);
			else if (!strchr(*name, '.'))
				strv_add(&packages, path);
		}
	}
}

/* Append the text of the configuration files that `text` names, as they may name others. */
static void add_named_configuration(struct strv *out, const char *folder, const char *text)
{
	static struct pattern named = {
		.source =
			"(?<![\\w./-])(?:\\./)?(?:[\\w-]++/)*+[\\w-]++\\.(?:json|ya?ml|toml|ini|cfg)\\b"
	};
	size_t len = strlen(text);
	struct span found = { 0 };

	while (out->len < MOST_SOURCES &&
	       pattern_search(&found, &named, text, len, found.end) == SEARCH_FOUND) {
		auto_free char *path = xformat("%s/%.*s", folder, (int)(found.end - found.start),
					       text + found.start);

		add_file_text(out, path);
	}
}

/* The command, the script, the files that those name, and the `modules` that they import. */
static void gather_code(struct strv *texts, struct strv *modules, const struct bug_case *bug)
{
	auto_free char *script = path_join(bug->folder, bug->script ? bug->script : "command");
	auto_free char *beside = path_parent(script);
	auto_strv struct strv words = { 0 };
	size_t modules_read = 0;

	strv_add_owned(texts, strv_join(&bug->command, " "));
	strv_add(texts, str_text(&bug->text));
	strv_add_split(&words, texts->items[0], " \t\n");
	if (!case_runs_python(bug))
		strv_add_split(&words, texts->items[1], " \t\n;");
	strv_foreach(word, &words) {
		auto_free char *path = path_join(bug->folder, *word);

		if ((ends_with(path, ".py") || ends_with(path, ".sh")) && !streq(path, script))
			add_file_text(texts, path);
		if (streq(*word, "-m") && word[1])
			strv_add_owned(modules, xstrndup(word[1], strcspn(word[1], "./")));
		if (streq(*word, "pytest"))
			strv_add(modules, "conftest");
	}
	for (size_t i = 0; i < texts->len; i++) {
		python_imports(modules, texts->items[i]);
		for (; modules_read < modules->len; modules_read++)
			add_module_text(texts, beside, modules->items[modules_read]);
	}
	for (size_t i = 0, sources = texts->len; i < sources; i++)
		add_named_configuration(texts, bug->folder, texts->items[i]);
}

static bool is_dotenv(const char *path)
{
	return starts_with(path_name(path), ".env") || ends_with(path, ".env");
}

/* Whether the code reads the file through a library or a tool that needs no name for it. */
static bool reads_unnamed(const char *code, const char *path)
{
	static struct pattern of_dotenv = {
		.source =
			"\\b(?:(?:load|find)_dotenv|dotenv_values|read_env|Dynaconf)\\(|\\b(?:import|from) decouple\\b"
	};
	static struct pattern of_git = { .source = "\\bgit['\",\\s]+(?:config|remote)\\b" };

	if (streq(path_name(path), ".env"))
		return pattern_matches(&of_dotenv, code);
	return ends_with(path, ".git/config") && pattern_matches(&of_git, code);
}

/* Whether the code lists files by an ending that is itself why this one was left out, as *.key is.
 */
static bool reads_by_ending(const char *code, const char *path)
{
	const char *ending = strrchr(path_name(path), '.');

	if (!ending)
		return false;

	auto_free char *glob = xformat("*%s", ending), *any_name = xformat("any%s", ending);

	return strstr(code, glob) && is_credential_path("/", any_name, false);
}

/* Whether it is a module or a package that the code imports, as a folder named "secrets" may be. */
static bool is_imported(const struct strv *modules, const char *folder, const char *relative)
{
	const char *name = path_name(relative);
	auto_free char *module = xstrndup(name, strcspn(name, "."));
	auto_free char *mark = xformat("%s/%s/__init__.py", folder, relative);

	return strv_has(modules, module) && (ends_with(name, ".py") || path_exists(mark));
}

static void list_variables(struct strv *variables, const char *folder, const char *relative)
{
	auto_free char *path = path_join(folder, relative);
	auto_strv struct strv text = { 0 }, settings = { 0 };

	add_file_text(&text, path);
	if (text.len)
		credential_file_settings(&settings, text.items[0]);
	strv_foreach(setting, &settings)
		strv_add_owned(variables,
			       xformat("%.*s=%s", (int)strcspn(*setting, "="), *setting, relative));
}

void withheld_assess(struct withheld *out, const struct strv *paths, const struct bug_case *bug)
{
	static struct pattern comment = { .source = "(?m)(?:^|(?<=\\s))#(?:[ \\t].*|[^'\"\\n]*)$" };
	auto_strv struct strv texts = { 0 }, modules = { 0 };

	if (!paths->len)
		return;
	strv_add_all(&out->paths, paths);
	gather_code(&texts, &modules, bug);

	auto_free char *all = strv_join(&texts, "\n"), *code = pattern_replace(&comment, all, "");

	strv_foreach(path, paths) {
		if (text_names_file(code, *path) || reads_unnamed(code, *path) ||
		    reads_by_ending(code, *path) || is_imported(&modules, bug->folder, *path))
			strv_add(&out->wanted, *path);
		if (is_dotenv(*path))
			list_variables(&out->variables, bug->folder, *path);
	}
}
