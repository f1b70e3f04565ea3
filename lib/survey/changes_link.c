/* Where each project shows what changed between two releases. */
#include "framework/framework.h"
#include "survey/candidates.h"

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

/*
 * The package that --across varied, or NULL. Its dependencies change too, and are not the subject.
 */
static char *varied_package(const struct strv *chosen_before, const struct strv *chosen_after)
{
	strv_foreach(requirement, chosen_before)
		if (!strv_has(chosen_after, *requirement))
			return requirement_name(*requirement);
	return NULL;
}

char *changes_link(const struct recorded_environment *before,
		   const struct recorded_environment *after)
{
	static const struct project python = { .repository = "python/cpython", .tag_prefix = "v" };
	auto_free char *varied = varied_package(&before->pip.chosen, &after->pip.chosen);

	/* Frameworks come before what they bring along. */
	project_foreach(project) {
		if (!project->repository || (varied && project_of_package(varied) != project))
			continue;

		char *link =
			link_between(project, package_version(&before->packages, project->package),
				     package_version(&after->packages, project->package));

		if (link)
			return link;
	}
	return varied ? NULL : link_between(&python, before->python, after->python);
}
