/* Between the files of lib/framework: the sections of frameworks.conf, and the table made of them.
 */
#pragma once

#include "framework/framework.h"

/* One project as the files have it. */
struct section {
	char *package;
	char *origin;	   /* the file and line that last opened it */
	struct map values; /* by key; the lines of a value have "\n" between them */
};

struct table {
	struct section *sections; /* table_finish() sorts them by kind */
	size_t count;
	struct project *projects; /* in the same order; made by table_finish() */
	char *python;		  /* for frameworks_python() */
	char *identity;		  /* for frameworks_identity(); may be NULL */
	unsigned generation;	  /* how many tables were in use before this one */
};

/* Whose file a text is, which decides what it may say. */
enum author {
	AUTHOR_REPRO,
	AUTHOR_USER,
	AUTHOR_PROJECT, /* may be a stranger */
};

/* read.c: Add one file's text to the sections. After an error the table can only be cleared. */
int table_read(struct table *table, const char *text, const char *origin, enum author author,
	       struct error *err);
/* read.c: Whether the guest's Python reads a key. */
bool key_is_for_guest(const char *key);

/* table.c: Make the projects, once every file has been read. */
void table_finish(struct table *table);
/* table.c: The kind that a section has. */
enum project_kind section_kind(const struct section *section);
/* table.c: The value of a section's key; NULL if it is missing or empty. */
const char *section_value(const struct section *section, const char *key);
/* table.c: Append each line of a section's key as an alternative of a regular expression. */
void section_add_alternatives(struct strv *out, const struct section *section, const char *key);
/* table.c: Read one line of a `form`. The caller frees the heading. */
int form_section_parse(struct form_section *out, const char *line, struct error *err);
/* table.c: Free all that the table holds, and leave it empty. */
void table_clear(struct table *table);

/* guest.c: The source of the Python module that holds what the guest reads of a finished table. */
char *table_as_python(const struct table *table);

/* load.c: The table in use. */
const struct table *table_in_use(void);
