#include "diagnose/subject.h"

#include "base/file.h"
#include "base/text.h"

#define MOST_LOCAL_FILES 50

/* Append the imports of the script, and of the files beside it that it imports. */
static void list_imports(struct strv *out, const struct bug_case *bug)
{
	python_imports(out, str_text(&bug->text));
	if (!bug->folder)
		return;

	auto_free char *script = path_join(bug->folder, bug->script);
	auto_free char *beside = path_parent(script);

	for (size_t i = 0, files = 0; i < out->len && files < MOST_LOCAL_FILES; i++) {
		auto_free char *path = xformat("%s/%s.py", beside, out->items[i]);
		auto_error struct error ignored = { 0 };
		auto_str struct str text = { 0 };

		if (text_read_file(&text, path, SCRIPT_LIMIT, &ignored) == 0) {
			files++;
			python_imports(out, str_text(&text));
		}
	}
}

static void list_hidden(struct diagnosis *diagnosis)
{
	const struct host *host = diagnosis->host;
	const struct bug_case *bug = &diagnosis->bug;

	map_foreach(module, &host->shadows) {
		const char *path = map_get(&host->shadows, module), *relative = NULL;

		if (bug->folder)
			relative = path_within(path, bug->folder);
		else if (streq(path_name(path), bug->script))
			relative = bug->script;
		if (relative && strv_has(&host->sought, module))
			strv_add(&diagnosis->hidden, relative);
	}
}

/* The project to suspect, given the installed modules that the script imports itself; or NULL. */
static const struct project *leading_project(const struct host *host, const struct strv *modules)
{
	const struct project *leading = project_leading(modules);

	if (leading && leading->framework)
		leading = project_of_package(leading->framework);
	/* Many a library looks for every framework, so the script's own choice comes first. */
	if (leading && leading->kind == PROJECT_FRAMEWORK)
		return leading;
	framework_foreach(project) {
		auto_free char *package = host_package_of(host, project->module);

		if (package && strv_has(&host->sought, project->module))
			return project;
	}
	return leading;
}

void subject_choose(struct diagnosis *diagnosis)
{
	const struct host *host = diagnosis->host;
	auto_strv struct strv modules = { 0 }, installed = { 0 };

	list_hidden(diagnosis);
	list_imports(&modules, &diagnosis->bug);
	strv_foreach(module, &modules) {
		auto_free char *package = host_package_of(host, *module);

		if (package && !strv_has(&diagnosis->direct, package)) {
			strv_add(&diagnosis->direct, package);
			strv_add(&installed, *module);
		}
	}

	const struct project *leading = leading_project(host, &installed);
	auto_free char *failing = host_failing_package(host);

	if (!leading)
		return;
	/* An unknown package that fails is more likely to be out of step than at fault. */
	if (leading->kind != PROJECT_FRAMEWORK && failing && !project_of_package(failing))
		return;
	diagnosis->subject = copy_or_null(project_installed_as(leading, &host->recorded.packages));
}

const struct project *subject_project(const struct diagnosis *diagnosis)
{
	return diagnosis->subject ? project_of_package(diagnosis->subject) : NULL;
}
