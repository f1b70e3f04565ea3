/* The user's saved records. */
#pragma once

#include "record/record.h"

/* Write the record atomically among the user's. The caller owns *path. */
int record_save(char **path, const struct record *record, struct error *err);
/* Read a saved record by its id or the start of one; the latest if `id` is NULL. */
int record_load(struct record *out, const char *id, struct error *err);
/* Append the ids of all saved records, oldest first. */
int record_list(struct strv *ids, struct error *err);

/* For each command, the latest of the recent records in which one script showed the same bug. */
struct companions {
	struct record *of[RECORD_COMMAND_COUNT]; /* NULL where there is none */
};

/* Look among the saved records for those of the script that `record` shows. */
void record_find_companions(struct companions *out, const struct record *record);
void companions_clear(struct companions *companions);
