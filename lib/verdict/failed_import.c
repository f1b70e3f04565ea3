#include "verdict/failed_import.h"

#include "verdict/obstacle.h"
#include "verdict/scan.h"
#include "verdict/verdict.h"

/* The project whose top-level file a frame is running; NULL if it runs something else. */
static const struct project *project_starting_in(const struct frame *frame)
{
	static struct pattern top_file = { .source = "-packages/(\\w+)(?:/__init__)?\\.py\\z" };
	auto_strv struct strv groups = { 0 };

	if (!frame->file || !pattern_capture(&groups, &top_file, frame->file))
		return NULL;
	/* The place of a syntax error names no function. */
	if (frame->function && *frame->function && !streq(frame->function, "<module>"))
		return NULL;

	const struct project *project = project_of_module(groups.items[1]);

	return project && project->kind != PROJECT_HELPER ? project : NULL;
}

/* The innermost project that was being imported when `error` happened. */
static const struct project *project_being_imported(const struct signature *error)
{
	const struct frame *last = signature_innermost(error);
	auto_strv struct strv modules = { 0 };

	for (size_t i = error->frame_count; i--;) {
		const struct project *project = project_starting_in(&error->frames[i]);

		if (project)
			return project;
	}
	/* A file that cannot be read as Python gets no frame, and only the importing line shows. */
	if (last && last->source)
		python_imports(&modules, last->source);
	return project_leading(&modules);
}

/* `error` may be NULL. */
static struct failed_import find_in_frames(const struct signature *error)
{
	return (struct failed_import){ .project = error ? project_being_imported(error) : NULL,
				       .error = error };
}

struct failed_import find_failed_import(const struct observation *seen,
					const struct expectation *want)
{
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };

	judge(&judgement, seen, want);

	bool was_expected =
		judgement.verdict == VERDICT_REPRODUCED && !expectation_names_no_error(want);

	if (was_expected || judgement.verdict == VERDICT_INCONCLUSIVE ||
	    judgement.failure.kind == FAILURE_NONE || judgement.failure.kind == FAILURE_TIMEOUT)
		return (struct failed_import){ 0 };

	struct failed_import found = find_in_frames(judgement.failure.signature);

	/* The script may have raised an error of its own from that one. */
	for (size_t i = 0; !found.project && i < seen->uncaught.count; i++)
		found = find_in_frames(&seen->uncaught.items[i]);
	return found;
}

bool import_fails_alone(const struct failed_import *failed, int signal, const char *errors)
{
	auto_signatures struct signatures printed = { 0 };

	if (signal || failed->error->kind == SIGNATURE_SIGNAL)
		return signal == failed->error->signal;
	scan_text(&printed, errors, NULL, NULL);
	for (size_t i = 0; i < printed.count; i++)
		if (streq(printed.items[i].type, failed->error->type))
			return true;
	return false;
}

bool has_broken_import(struct error *why, const struct observation *seen)
{
	if (!seen->broken_import)
		return false;

	auto_free char *message =
		xformat(_("'import %s' fails in this environment, even without the script"),
			seen->broken_import);

	return obstruct(
		why, CAUSE_IMPORT, message,
		_("use versions that go together, or add --reinstall; if this failure is the bug, name it with --expect"));
}
