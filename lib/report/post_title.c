/* The title of a post: where the bug is, what it looks like, and in which version. */
#include "base/text.h"
#include "report/post_draft.h"

#define LONGEST_SUMMARY 140
#define LONGEST_SOURCE 60

/* Decorators and private helpers are not what the script called. */
static bool is_public_function(const char *name)
{
	return *name != '<' && *name != '_' && !strstr(name, "wrapper") && !streq(name, "fun");
}

/* The library's function that the script called, or else the script's own line; may be NULL. */
static const char *failing_call(const struct recorded_failure *failure)
{
	const char *source = NULL;

	for (size_t i = 0; i < failure->frame_count; i++) {
		const struct frame *frame = &failure->frames[i];

		if (!project_of_file(frame->file))
			source = frame->source;
		else if (is_public_function(frame->function))
			return frame->function;
	}
	return source && strlen(source) < LONGEST_SOURCE ? source : NULL;
}

static void add_failure(struct sheet *title, const struct recorded_failure *failure)
{
	const char *call = failing_call(failure);
	auto_free char *summary = text_one_line(failure->summary, LONGEST_SUMMARY);
	auto_sheet struct sheet symptom = { .language = title->language };

	/* A summary is in English, so it is prose only in an English title. */
	if (failure->kind == FAILURE_SIGNAL)
		say(&symptom, "crash with {p1}", summary);
	else if (failure->kind == FAILURE_TIMEOUT)
		say(&symptom, "hang");
	else if (title->language == ENGLISH && !strpbrk(summary, "_[]<>*@#`"))
		sheet_add_prose(&symptom, summary);
	else
		sheet_add_code(&symptom, summary, false);

	if (call && !strstr(summary, call))
		say(title, "{1}: {m2}", call, str_text(&symptom.text));
	else
		sheet_add(title, str_text(&symptom.text));
}

static void add_symptom(struct sheet *title, const struct draft *draft)
{
	const struct described_run *run = &draft->run;
	auto_free char *evidence =
		run->evidence ? text_one_line(run->evidence, LONGEST_SUMMARY) : NULL;

	if (evidence && draft->bug->expect.leak)
		say(title, "memory keeps growing");
	else if (evidence && draft->bug->expect.slower > 0)
		say(title, "slowdown, {1}", evidence);
	else if (run->failure)
		add_failure(title, run->failure);
	else if (evidence && draft->bug->expect.nan)
		say(title, "NaN in the result");
	else if (evidence)
		say(title, "wrong result, {1}", evidence);
	else if (draft->cell->verdict != VERDICT_NOT_REPRODUCED)
		say(title, "{1} could not be checked in a clean environment", draft->bug->path);
	else
		say(title, "{1} does not fail in a clean environment", draft->bug->path);
}

char *draft_title(const struct draft *draft, const char *prefix, const struct project *project)
{
	const struct map *packages = &draft->cell->environment.packages;
	const char *version = project ? package_version(packages, project->package) : NULL;
	struct sheet title = { .language = draft->sheet.language };

	sheet_add(&title, prefix);
	add_symptom(&title, draft);
	if (version)
		say(&title, " ({p1} {p2})", project->package, version);
	return str_take(&title.text);
}
