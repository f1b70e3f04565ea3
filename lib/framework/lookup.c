/* Questions about the projects. */
#include "framework/table.h"

static const struct section *section_of(const struct project *project)
{
	const struct table *table = table_in_use();

	return &table->sections[project - table->projects];
}

static bool has_in_any_case(const struct strv *words, const char *word)
{
	strv_foreach(other, words)
		if (strcasecmp(*other, word) == 0)
			return true;
	return false;
}

const struct project *projects_all(void)
{
	return table_in_use()->projects;
}

const struct project *project_of_package(const char *package)
{
	project_foreach(project)
		if (streq(project->package, package) || has_in_any_case(&project->builds, package))
			return project;
	return NULL;
}

const struct project *project_of_module(const char *module)
{
	project_foreach(project)
		if (streq(project->module, module))
			return project;
	return NULL;
}

const struct project *project_called(const char *name)
{
	auto_free char *dashed = xstrdup(name);

	for (char *c = dashed; (c = strchr(c, '_'));)
		*c = '-';
	project_foreach(project) {
		if (strcasecmp(project->package, dashed) == 0 ||
		    has_in_any_case(&project->builds, dashed) ||
		    has_in_any_case(&project->names, dashed))
			return project;
		/* A helper's module may be an ordinary word, such as "google". */
		if (project->kind != PROJECT_HELPER && strcasecmp(project->module, name) == 0)
			return project;
	}
	return NULL;
}

/* The project of the outermost folder of `path` that is a clone's. */
static const struct project *project_of_clone(const char *path)
{
	auto_strv struct strv parts = { 0 };

	strv_add_split(&parts, path, "/\\");
	for (size_t i = 0; i + 1 < parts.len; i++)
		project_foreach(project)
			if (strv_has(&project->clone_folders, parts.items[i]))
				return project;
	return NULL;
}

const struct project *project_of_file(const char *path)
{
	static struct pattern installed = {
		.source = "(?:site|dist)-packages[/\\\\]+(?:[^/\\\\]+\\.egg[/\\\\]+)?(\\w+)"
	};
	/* Cython names files from the top of its source. */
	static struct pattern cython = { .source = "^(\\w+)/.*\\.pyx$" };
	auto_strv struct strv groups = { 0 };

	if (pattern_capture(&groups, &installed, path))
		return project_of_module(groups.items[1]);
	if (pattern_capture(&groups, &cython, path))
		return project_called(groups.items[1]);
	return project_of_clone(path);
}

const struct project *project_of_repository(const char *repository)
{
	project_foreach(project)
		if (project->repository && strcasecmp(project->repository, repository) == 0)
			return project;
	return NULL;
}

const struct project *project_leading(const struct strv *modules)
{
	project_foreach(project)
		if (project->kind != PROJECT_HELPER && strv_has(modules, project->module))
			return project;
	return NULL;
}

/* The project whose expressions under `key` match earliest in the text. */
static const struct project *first_mentioned(const char *key, const char *text)
{
	const struct project *first = NULL;
	size_t first_start = SIZE_MAX;

	project_foreach(project) {
		auto_strv struct strv alternatives = { 0 };
		struct span found;

		section_add_alternatives(&alternatives, section_of(project), key);
		if (!alternatives.len)
			continue;

		auto_free char *joined = strv_join(&alternatives, "|");
		auto_free char *source = xformat("(?i)(?<![a-z])(?:%s)", joined);

		if (pattern_search(&found, frameworks_pattern(source), text, strlen(text), 0) ==
			    SEARCH_FOUND &&
		    found.start < first_start) {
			first = project;
			first_start = found.start;
		}
	}
	return first;
}

const struct project *project_mentioned(const char *text)
{
	const struct project *project = first_mentioned("mention", text);

	return project ? project : first_mentioned("weak-mention", text);
}

bool project_has_mode(const struct project *project, const char *mode)
{
	return strv_has(&project->modes, mode) || strv_has(&project->compiler_modes, mode);
}

const struct project *project_with_mode(const char *mode)
{
	project_foreach(project)
		if (project_has_mode(project, mode))
			return project;
	return NULL;
}

const char *project_installed_as(const struct project *project, const struct map *packages)
{
	const char *found = NULL;

	/* Where a CPU build and another are both listed, the other was installed on purpose. */
	map_foreach(name, packages)
		if (has_in_any_case(&project->builds, name) ||
		    (!found && streq(name, project->package)))
			found = name;
	return found;
}

const char *package_version(const struct map *packages, const char *package)
{
	if (map_has(packages, package))
		return map_get(packages, package);

	const struct project *project = project_of_package(package);
	const char *build = project ? project_installed_as(project, packages) : NULL;

	return build ? map_get(packages, build) : NULL;
}

const struct issue_form *project_form(const struct project *project)
{
	if (project && !project->form.count && project->framework)
		project = project_of_package(project->framework);
	return project && project->form.count ? &project->form : NULL;
}

/* The statement that binds `name`, which is the last word of a statement; NULL if none does. */
static const char *find_import(const struct strv *statements, const char *name)
{
	strv_foreach(statement, statements)
		if (streq(strrchr(*statement, ' ') + 1, name))
			return *statement;
	return NULL;
}

const char *project_import(const char *name, const struct project *framework)
{
	project_foreach(project) {
		const char *statement = find_import(&project->imports, name);

		if (statement)
			return statement;
	}
	return framework ? find_import(&framework->own_imports, name) : NULL;
}

static void add_new(struct strv *out, const struct strv *words)
{
	strv_foreach(word, words)
		if (!strv_has(out, *word))
			strv_add(out, *word);
}

void frameworks_modes(struct strv *out)
{
	project_foreach(project)
		add_new(out, &project->compiler_modes);
	project_foreach(project)
		add_new(out, &project->modes);
}

const char *frameworks_example(enum framework_example kind)
{
	project_foreach(project) {
		const char *image = section_value(section_of(project), "example-image");
		const char *uses = section_value(section_of(project), "example-for");

		if (kind == EXAMPLE_IMAGE && image)
			return image;
		if (kind == EXAMPLE_LARGE_WHEELS && uses && strstr(uses, "large-wheels"))
			return project->title;
	}
	return "NAME";
}
