/*
 * The finished cells of a matrix, kept until the whole of it has finished, so that the
 * same command can go on where it was interrupted. Trouble here only means starting again.
 */
#pragma once

#include "base/json.h"

struct journal {
	char *path;
	int fd;		   /* -1 if there is none, or another process has it */
	json_t *cells;	   /* of the earlier attempt, by key */
	char *outdated_by; /* the file whose change made those worthless, or NULL */
};

struct journal_spec {
	const char *identity;	    /* all that the results depend on, but for these: */
	const struct strv *inputs;  /* files and folders */
	const struct strv *outputs; /* files that this command writes, which may be among them */
	bool fresh;
};

void journal_open(struct journal *out, const struct journal_spec *spec);
void journal_add(struct journal *journal, const char *key, json_t *cell);
/* The matrix is finished. */
void journal_discard(struct journal *journal);
void journal_close(struct journal *journal);
