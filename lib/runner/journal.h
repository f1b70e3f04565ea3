/*
 * A file of what a command has finished, kept until the whole command has, so that the same
 * command can go on where it was interrupted. Trouble here only means starting again.
 */
#pragma once

#include "base/json.h"

/* A zeroed journal is not open. */
struct journal {
	char *path;
	int fd;		     /* -1 if it cannot be written, or another process has it */
	json_t *entries;     /* of earlier invocations, by key */
	json_t *stamps;	     /* of earlier invocations: for each input, the state of its files */
	struct strv checked; /* the inputs that this invocation has looked at */
	bool has_entries;    /* of any invocation */
};

/* Open the journal of that name. Unless `fresh`, read what earlier invocations left. */
void journal_open(struct journal *out, const char *name, bool fresh);
/*
 * Call this for each file or folder that an entry depends on, before that entry is made or looked
 * for. If the input has changed since an earlier invocation, all earlier entries are forgotten, and
 * the changed file's path is returned; otherwise NULL. `outputs` are the files that this command
 * writes, which may be inside it. Each input is walked only once.
 */
char *journal_check_input(struct journal *journal, const char *input, const struct strv *outputs);
/* An earlier invocation's entry, or NULL. */
const json_t *journal_find(const struct journal *journal, const char *key);
/* Write an entry for a later invocation. */
void journal_add(struct journal *journal, const char *key, json_t *entry);
/* Close the journal, if it is open. The file stays only if `keep`, and it has an entry. */
void journal_close(struct journal *journal, bool keep);
