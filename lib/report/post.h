/*
 * The issue that `repro report` writes.
 *
 *   post.c           the body, laid out in the project's issue form
 *   post_draft.h     what the following files share while they write
 *   post_title.c     the title
 *   post_parts.c     what goes under the form's headings
 *   post_tried.c     the part on what other commands found
 *   post_code.c      the script, with its seeding written out
 *   post_commands.c  how someone else runs it
 */
#pragma once

#include "env/catalog.h"
#include "record/public.h"

/* Whether the script and commands, as the post has them, give the recorded result. */
enum shown_script {
	SHOWN_AS_RUN,	 /* nothing was taken out of them */
	SHOWN_CHECKED,	 /* something was, and a run without it gave the same result */
	SHOWN_DIFFERS,	 /* that run gave another result */
	SHOWN_UNCHECKED, /* no such run was made */
};

struct post_spec {
	const struct public_record *record; /* it must have a cell */
	/* For each command, the latest other record of the script; NULL where there is none. */
	const struct public_record *companions[RECORD_COMMAND_COUNT];
	enum shown_script shown;
	const char *folder; /* the run's, for the names of the files that it needs; may be NULL */
	const struct catalog *catalog; /* the names of images that everyone has */
	enum language language;
};

struct post {
	char *title;
	char *repository; /* where to file it; NULL if the fault looks like the script's own */
	char *body;
};

/* For value_to_json(). */
extern const struct type post_type;

/* Write the issue, short enough for GitHub to take. */
void post_write(struct post *out, const struct post_spec *spec);
/* Free the post's texts. */
void post_clear(struct post *post);
#define auto_post CLEANUP(post_clear)
