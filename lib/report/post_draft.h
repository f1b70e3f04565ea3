/* A post while it is being written. Only the post*.c files use this. */
#pragma once

#include "framework/framework.h"
#include "report/post.h"
#include "report/sheet.h"

/* The run that the post describes: the cell's, or else a diagnosis's run on the host. */
struct described_run {
	bool is_on_host;
	const struct recorded_failure *failure; /* NULL after a clean end */
	const char *evidence;			/* the first piece of it, or NULL */
	const char *output, *errors;
	int64_t duration_ms;
};

struct draft {
	struct sheet sheet;
	const struct post_spec *spec;
	const struct record *record;
	const struct cell *cell;	 /* the one that is shown */
	const struct recorded_case *bug; /* that cell's case */
	struct described_run run;
	size_t room; /* bytes for the longest block */
};

/* The draft's own record if `command` made it, or else that command's companion; may be NULL. */
static inline const struct record *draft_record_of(const struct draft *draft,
						   enum record_command command)
{
	const struct public_record *companion = draft->spec->companions[command];

	if (draft->record->command == command)
		return draft->record;
	return companion ? &companion->record : NULL;
}

/* post_title.c: the title, after `prefix`. It ends with the version of `project`, which may be
 * NULL. */
char *draft_title(const struct draft *draft, const char *prefix, const struct project *project);
/* post_parts.c: append one part of an issue form to the draft's sheet. */
void draft_add_part(struct draft *draft, enum form_part part);
/* post_tried.c: append what a matrix, a bisection, a diagnosis, a minimisation and the hints found.
 */
void draft_add_tried(struct draft *draft);
