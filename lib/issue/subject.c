/* The project that a report is about, when it does not say where it was filed. */
#include "issue/claim.h"
#include "issue/vocabulary.h"

/* A shorter heading in plain English, such as "### Description", could be anyone's. */
#define SHORTEST_TELLING_HEADING 30

static bool is_telling(const char *heading)
{
	static struct pattern beyond_ascii = { .source = "[^ -~]" };

	return strlen(heading) >= SHORTEST_TELLING_HEADING ||
	       pattern_matches(&beyond_ascii, heading);
}

/* Whether the text names the project, and has a heading of its issue form. */
static bool is_on_form_of(const struct project *project, const char *text)
{
	if (!strcasestr(text, project->module))
		return false;
	for (size_t i = 0; i < project->form.count; i++) {
		const char *heading = project->form.sections[i].heading;

		if (is_telling(heading) && strstr(text, heading))
			return true;
	}
	return false;
}

const struct project *project_of_report(const char *text)
{
	framework_foreach(project)
		if (is_on_form_of(project, text))
			return project;

	auto_free char *own = pattern_replace(vocabulary(SAYS_COMPARED_WITH), text, " ");
	const struct project *project = project_mentioned(own);

	return project ? project : project_mentioned(text);
}
