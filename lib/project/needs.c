#include "project/needs.h"

#include "base/file.h"
#include "base/json.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/toml.h"
#include "env/recipe.h"

#define MOST_FILES 20
#define LONGEST_SHOWN 100

struct reading {
	struct project_needs *out;
	project_file_reader *read;
	const void *context;
	int files_read;
};

/* A project is a stranger's, so it can name a package, but no URL, path or index. */
static void add_plain(struct reading *reading, struct strv *list, const char *text)
{
	auto_free char *requirement = trimmed(text);
	auto_free char *safe = without_credentials(requirement);
	auto_free char *shown = text_one_line(safe, LONGEST_SHOWN);

	if (requirement_is_plain(requirement))
		strv_add(list, requirement);
	else if (*requirement)
		strv_add_format(
			&reading->out->notes,
			_("the project's '%s' was left out; if it is needed, give it with --with"),
			shown);
}

static void read_requirements_file(struct reading *reading, const char *path)
{
	static struct pattern noise = { .source = "(?m)(?:^|\\h)#.*|\\s--hash[= ]\\S+|\\\\\\n" };
	static struct pattern include = { .source = "^\\s*(?:-r\\s*|--requirement[\\s=]+)(\\S+)" };
	static struct pattern other_option = { .source = "^\\s*-(?!e )" };
	auto_free char *text =
		++reading->files_read <= MOST_FILES ? reading->read(reading->context, path) : NULL;
	auto_free char *bare = pattern_replace(&noise, text ? text : "", "");
	auto_free char *folder = path_parent(path);
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, bare, "\n");
	strv_foreach(line, &lines) {
		auto_strv struct strv groups = { 0 };

		if (pattern_capture(&groups, &include, *line)) {
			auto_free char *other =
				path_join(streq(folder, ".") ? "" : folder, groups.items[1]);

			read_requirements_file(reading, other);
		} else if (!pattern_matches(&other_option, *line)) {
			add_plain(reading, &reading->out->requirements, *line);
		}
	}
}

static void add_listed(struct reading *reading, struct strv *list, const json_t *table,
		       const char *key)
{
	auto_strv struct strv listed = { 0 };

	json_get_texts(&listed, table, key);
	strv_foreach(text, &listed)
		add_plain(reading, list, *text);
}

/* "^1.2" and "~1.2" are taken for their lower bound. */
static void add_poetry_dependencies(struct reading *reading, json_t *table)
{
	static struct pattern number = { .source = "^([\\^~]?)(\\d[\\w.]*)\\z" };
	const char *name;
	json_t *value;

	json_object_foreach(table, name, value) {
		const char *rule = json_is_string(value) ? json_string_value(value)
							 : json_get_text(value, "version");
		auto_strv struct strv groups = { 0 };
		auto_free char *requirement = NULL;

		if (streq(name, "python") || json_is_true(json_object_get(value, "optional")))
			continue;
		if (pattern_capture(&groups, &number, rule))
			requirement = xformat("%s%s%s", name,
					      *groups.items[1] ? ">=" : "==", groups.items[2]);
		else
			requirement = xformat("%s%s", name, strpbrk(rule, "<>=") ? rule : "");
		add_plain(reading, &reading->out->requirements, requirement);
	}
}

/* Returns whether it has the last word on the requirements. */
static bool read_pyproject(struct reading *reading)
{
	static struct pattern compiles = { .source = "meson|scikit_build|maturin" };
	struct project_needs *out = reading->out;
	auto_free char *text = reading->read(reading->context, "pyproject.toml");
	auto_free char *problem = NULL;
	auto_json json_t *all = text ? toml_to_json(&problem, text) : NULL;
	const json_t *project = json_object_get(all, "project");
	const json_t *tool = json_object_get(all, "tool");
	const json_t *build = json_object_get(all, "build-system");
	const json_t *poetry = json_object_get(tool, "poetry");
	const json_t *dynamic = json_object_get(
		json_object_get(json_object_get(tool, "setuptools"), "dynamic"), "dependencies");
	auto_strv struct strv files = { 0 };

	if (problem)
		strv_add(&out->notes,
			 _("the project's pyproject.toml is not valid TOML, and was not used"));
	out->name = copy_or_null(json_get_string(project ? project : poetry, "name"));
	out->has_extensions = pattern_matches(&compiles, json_get_text(build, "build-backend"));
	add_listed(reading, &out->build_requirements, build, "requires");
	add_listed(reading, &out->requirements, project, "dependencies");
	if (!project)
		add_poetry_dependencies(reading, json_object_get(poetry, "dependencies"));
	json_get_texts(&files, dynamic, "file");
	if (json_get_string(dynamic, "file"))
		strv_add(&files, json_get_string(dynamic, "file"));
	strv_foreach(file, &files)
		read_requirements_file(reading, *file);
	return out->requirements.len || json_object_get(project, "dependencies");
}

static bool read_setup_cfg(struct reading *reading)
{
	static struct pattern list = { .source =
					       "(?m)^install_requires\\h*=(.*(?:\\n(?:\\h.*)?)*)" };
	auto_free char *text = reading->read(reading->context, "setup.cfg");
	auto_strv struct strv groups = { 0 }, lines = { 0 };

	if (!text || !pattern_capture(&groups, &list, text) || strstr(groups.items[1], "file:"))
		return false;
	strv_add_split(&lines, groups.items[1], "\n");
	strv_foreach(line, &lines) {
		auto_free char *bare = xstrndup(*line, strcspn(*line, "#"));

		add_plain(reading, &reading->out->requirements, bare);
	}
	return true;
}

#define STRING "(?:'[^'\\n]*'|\"[^\"\\n]*\")"
#define LIST_OF_STRINGS "\\s*=\\s*[\\[(]((?:\\s|,|#.*|" STRING ")*+)[\\])]"

/* The inside of the list of strings that setup() is given, directly or by a name; or NULL. */
static char *find_install_requires(const char *setup)
{
	static struct pattern direct = { .source = "(?i)\\binstall_requires" LIST_OF_STRINGS };
	static struct pattern named = { .source = "\\binstall_requires\\s*=\\s*(\\w+)\\s*[,)]" };
	CLEANUP(pattern_clear) struct pattern assigned = { 0 };
	auto_strv struct strv name = { 0 }, groups = { 0 };
	auto_error struct error ignored = { 0 };

	if (pattern_capture(&groups, &direct, setup))
		return xstrdup(groups.items[1]);
	if (!pattern_capture(&name, &named, setup))
		return NULL;

	auto_free char *source = xformat("^%s" LIST_OF_STRINGS, name.items[1]);

	if (pattern_compile(&assigned, source, &ignored) < 0 ||
	    !pattern_capture(&groups, &assigned, setup))
		return NULL;
	return xstrdup(groups.items[1]);
}

/* A setup.py that computes its list mostly does so from requirements.txt. */
static bool read_setup_py(struct reading *reading, const char *setup)
{
	static struct pattern item = { .source = "#.*|" STRING };
	auto_free char *list = find_install_requires(setup);
	struct span found = { 0 };

	while (list &&
	       pattern_search(&found, &item, list, strlen(list), found.end) == SEARCH_FOUND) {
		if (list[found.start] == '#')
			continue;

		auto_free char *text =
			xstrndup(list + found.start + 1, found.end - found.start - 2);

		add_plain(reading, &reading->out->requirements, text);
	}
	return reading->out->requirements.len > 0;
}

void project_needs_read(struct project_needs *out, project_file_reader *read, const void *context)
{
	static struct pattern name = { .source = "\\bname\\s*=\\s*['\"]([\\w.-]+)['\"]" };
	static struct pattern extensions = { .source = "\\bext_modules\\s*=\\s*+(?!\\[\\s*\\])" };
	struct reading reading = { .out = out, .read = read, .context = context };
	auto_free char *setup = read(context, "setup.py");
	auto_strv struct strv groups = { 0 };
	const char *call = setup ? strstr(setup, "setup(") : NULL;

	if (!read_pyproject(&reading) && !read_setup_cfg(&reading) &&
	    !(setup && read_setup_py(&reading, setup)))
		read_requirements_file(&reading, "requirements.txt");
	if (!out->name && call && pattern_capture(&groups, &name, call))
		out->name = xstrdup(groups.items[1]);
	out->has_extensions |= setup && pattern_matches(&extensions, setup);
	if (!out->build_requirements.len)
		strv_add(&out->build_requirements, "setuptools");
}

void project_needs_clear(struct project_needs *needs)
{
	free(needs->name);
	strv_clear(&needs->requirements);
	strv_clear(&needs->build_requirements);
	strv_clear(&needs->notes);
	*needs = (struct project_needs){ 0 };
}
