/* An issue, in one shape whether it came from GitHub, a Markdown file or a notebook. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/str.h"

/* Bytes of a body, or of all the reporter's comments. GitHub allows 65,536 characters. */
#define ISSUE_LIMIT MIB

struct issue {
	char *name; /* OWNER/REPO#NUMBER, or a file's path */
	char *title, *body;
	struct strv comments;	   /* the reporter's own, oldest first */
	struct strv picture_texts; /* what was read from each picture that could be read */
	char *day;		   /* on which it was filed, as YYYY-MM-DD; may be NULL */
	char *folder; /* that its file is in, with no link in the path; NULL if it is no file */
	struct strv notes; /* for the operator, on what was left out */

	/* Only from GitHub; otherwise NULL, 0 and false. */
	char *repository;
	int64_t number;
	char *url;
	char *reporter;	   /* a login */
	bool has_comments; /* by anyone */
};

/* Free an issue's members, and leave it zeroed. */
void issue_clear(struct issue *issue);
#define auto_issue CLEANUP(issue_clear)

/* A list to add to with APPEND(). A zeroed one is empty. */
struct issues {
	struct issue *items;
	size_t count;
};

/* Clear each issue of a list, and free the list. */
void issues_clear(struct issues *issues);
#define auto_issues CLEANUP(issues_clear)

/*
 * Read Markdown, whose first heading is the title, or a notebook. "-" is standard input.
 * YAML front matter may give the day.
 * On failure `out` is left as it was.
 */
int issue_load_file(struct issue *out, const char *path, struct error *err);
/* Fill in the title, the body and the day from a file's text. Clear `out` either way. */
int issue_from_markdown(struct issue *out, const struct str *markdown, struct error *err);
/* The day with which a date or a time starts, as YYYY-MM-DD; NULL if it starts with none. */
char *issue_day(const char *text);
/* Refuse an issue whose body or comments are past ISSUE_LIMIT. */
int issue_check_size(const struct issue *issue, struct error *err);
/* A copy of a stranger's text in UTF-8, with LF for line ends and no other control but tabs. */
char *issue_plain_text(const char *bytes, size_t len);

/* A member of a notebook that is a string, or a list of them to join by `separator`. */
char *notebook_text_of(const json_t *object, const char *key, const char *separator);
/* Append a notebook's cells and their output as Markdown, as a reporter would paste them. */
int notebook_to_markdown(struct str *out, const struct str *text, struct error *err);
