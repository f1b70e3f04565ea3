/*
 * The issue that `repro report` writes.
 *
 *   post.c           the title, and each project's template
 *   post_parts.c     what goes under its headings
 *   post_code.c      the script, with its seeding written out
 *   post_commands.c  how someone else runs it
 */
#pragma once

#include "env/catalog.h"
#include "report/sheet.h"

/* Whether the script and commands, as the post has them, give the recorded result. */
enum shown_script {
	SHOWN_AS_RUN,	 /* nothing was taken out of them */
	SHOWN_CHECKED,	 /* something was, and a run without it gave the same result */
	SHOWN_DIFFERS,	 /* that run gave another result */
	SHOWN_UNCHECKED, /* no such run was made */
};

struct post_spec {
	const struct old_public_record *record;
	const struct old_public_record
		*companions; /* by command, the latest other record of the script */
	enum shown_script shown;
	const char *folder; /* the run's, for the names of the files that it needs; may be NULL */
	const struct catalog *catalog; /* the names that everyone has */
	enum language language;
};

/* {title, repository, body}. The repository is null if the fault looks like the script's own. */
json_t *post_write(const struct post_spec *spec);

/* The rest is for the post_*.c files, and for triage's replies. */

struct post {
	struct sheet sheet;
	const struct post_spec *spec;
	const json_t *record, *cell, *bug;
	const json_t *run;	       /* what showed the bug: the cell, or else the host */
	const struct project *project; /* its owner, or else what it imports; may be NULL */
	size_t room;		       /* bytes for the longest block */
};

typedef void post_part(struct post *);
post_part post_summary, post_expected, post_actual, post_code, post_output, post_commands,
	post_environment, post_device, post_tried;

/* `cell` says which libraries the seed reached. */
char *script_with_seeding(const char *script, const json_t *cell);

/* `bug` is the cell's case. */
char *command_with_repro(const json_t *cell, const json_t *bug, const struct catalog *);
char *command_with_docker(const json_t *cell, const json_t *bug);
