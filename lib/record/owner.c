#include "record/owner.h"

#include "base/pattern.h"

/* What the script is written for, without the toolkit that may be between. */
static const struct project *imported_project(const char *script)
{
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, script);
	return project_leading(&modules);
}

/* A module's __getattr__ only tells its caller that a name is gone. */
static const struct project *innermost_project(const json_t *frames)
{
	for (size_t i = json_array_size(frames); i--;) {
		const json_t *frame = json_array_get(frames, i);
		const char *file = json_get_text(frame, "file");
		const struct project *project = project_of_file(file);

		if (streq(json_get_string(frame, "function"), "__getattr__"))
			continue;
		if (project && project->repository)
			return project;
		/* A framework that calls the script's own code, such as a forward(), is not at
		 * fault. */
		if (!strstr(file, "-packages") && *file != '<' && !strstr(file, "lib/python") &&
		    !strstr(file, "\\Lib\\"))
			break;
	}
	return NULL;
}

/* Native code raises these, with no frame of its own; an assertion checks the library's result. */
static bool comes_from_below(const json_t *failure)
{
	static struct pattern type = {
		.source =
			"^(?:Runtime|NotImplemented|System|Assertion|Overflow|Memory|FloatingPoint)Error$|^(?:paddle|torch|mindspore|numpy)\\."
	};
	static struct pattern message = {
		.source = "^\\([A-Z]\\w+\\) |\\(at \\S+\\.(?:cc|cu|h):\\d+\\)"
	};

	return !json_get_string(failure, "type") ||
	       pattern_matches(&type, json_get_text(failure, "type")) ||
	       pattern_matches(&message, json_get_text(failure, "message"));
}

static const struct project *project_missing_a_part(const json_t *failure)
{
	static struct pattern missing = { .source =
						  "No module named '(\\w+)\\.|-packages/(\\w+)/" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &missing, json_get_text(failure, "message")))
		return NULL;
	return project_of_module(groups.items[*groups.items[1] ? 1 : 2]);
}

const struct project *old_failure_owner(const json_t *failure, const char *script)
{
	const struct project *project = innermost_project(json_object_get(failure, "frames"));

	if (streq(json_get_string(failure, "kind"), "exit"))
		return NULL;
	if (!project)
		project = project_missing_a_part(failure);
	if (!project && comes_from_below(failure))
		project = imported_project(script);
	return project && project->repository ? project : NULL;
}
