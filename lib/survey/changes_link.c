/* Where each project shows what changed between two releases. */
#include "survey/history.h"

#include "env/project.h"
#include "record/old.h"

/* "2.1.0" of "2.1.0+cu118". Projects spell the tags of pre-releases in their own ways. */
static char *link_between(const struct project *project, const char *one, const char *other)
{
	static struct pattern release = {
		.source = "^(\\d+(?:\\.\\d+)+)(?:\\.post\\d+)?(?:\\+.*)?$"
	};
	auto_strv struct strv from = { 0 }, to = { 0 };

	if (!one || !other || !pattern_capture(&from, &release, one) ||
	    !pattern_capture(&to, &release, other) || streq(from.items[1], to.items[1]))
		return NULL;
	return xformat("https://github.com/%s/compare/%s%s...%s%s", project->repository,
		       project->tag_prefix, from.items[1], project->tag_prefix, to.items[1]);
}

/* The project that --across varied, or NULL. Its dependencies change too, and are not the subject.
 */
static char *varied_project(const json_t *one, const json_t *other)
{
	auto_strv struct strv ours = { 0 }, theirs = { 0 };

	json_get_texts(&ours, json_object_get(one, "pip"), "chosen");
	json_get_texts(&theirs, json_object_get(other, "pip"), "chosen");
	strv_foreach(requirement, &ours)
		if (!strv_has(&theirs, *requirement))
			return requirement_name(*requirement);
	return NULL;
}

char *compare_link(const json_t *before, const json_t *after)
{
	static const struct project python = { .repository = "python/cpython", .tag_prefix = "v" };
	const json_t *one = json_object_get(before, "environment"),
		     *other = json_object_get(after, "environment");
	auto_free char *varied = varied_project(one, other);
	char *link = NULL;

	/* Frameworks come before what they bring along. */
	for (const struct project *project = known_projects; !link && project->repository;
	     project++)
		if (!varied || project_of_package(varied) == project)
			link = link_between(
				project,
				package_version(old_record_cell_packages(before), project->package),
				package_version(old_record_cell_packages(after), project->package));
	return link || varied ? link
			      : link_between(&python, json_get_text(one, "python"),
					     json_get_text(other, "python"));
}
