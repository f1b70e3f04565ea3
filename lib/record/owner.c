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
static const struct project *innermost_project(const struct signature *failure)
{
	for (size_t i = failure->frame_count; i--;) {
		const char *file = failure->frames[i].file;
		const struct project *project = project_of_file(file);

		if (streq(failure->frames[i].function, "__getattr__"))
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
static bool comes_from_below(const struct signature *failure)
{
	struct pattern *type = frameworks_pattern(
		"^(?:Runtime|NotImplemented|System|Assertion|Overflow|Memory|FloatingPoint)Error$|^" WORDS_NATIVE_ERROR);

	return !failure->type || pattern_matches(type, failure->type) ||
	       pattern_matches(frameworks_pattern(WORDS_NATIVE_MESSAGE), failure->message);
}

static const struct project *project_missing_a_part(const char *message)
{
	static struct pattern missing = { .source =
						  "No module named '(\\w+)\\.|-packages/(\\w+)/" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &missing, message))
		return NULL;
	return project_of_module(groups.items[*groups.items[1] ? 1 : 2]);
}

const struct project *signature_owner(const struct signature *signature, const char *script)
{
	const struct project *project = innermost_project(signature);

	if (!project)
		project = project_missing_a_part(signature->message);
	if (!project && comes_from_below(signature))
		project = imported_project(script);
	return project && project->repository ? project : NULL;
}

const struct project *failure_owner(const struct recorded_failure *failure, const char *script)
{
	if (!failure)
		return signature_owner(&(struct signature){ .message = "" }, script);
	if (failure->kind == FAILURE_EXIT)
		return NULL;

	const struct signature borrowed = recorded_failure_signature(failure);

	return signature_owner(&borrowed, script);
}
