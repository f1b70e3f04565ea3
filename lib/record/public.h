/* The copy of a record that may leave this machine. Pages, posts and bundles are made from it. */
#pragma once

#include "privacy/scrub.h"

/* A type of its own, so that a renderer cannot be handed the user's own record by accident. */
struct old_public_record {
	json_t *json;	  /* shaped like a record; a private variable's value is null */
	unsigned removed; /* the kinds of what was taken out */
};

/* teach.c: teach the scrubber all that is private in a record and in its folder. */
void old_record_teach(struct scrubber *scrubber, const json_t *record);

/*
 * Copy a record, or any part of one, through a scrubber that has been taught. Strings that are not
 * code are read as `kind`.
 */
void old_record_scrub(struct old_public_record *out, const json_t *record,
		      struct scrubber *scrubber, enum text_kind kind);

/*
 * The record lacks the values of secret variables, so --keep must give one as NAME=VALUE. Put each
 * into the shown cell, and add its value to `kept`. A bare NAME of such a variable is an error.
 */
int old_record_restore_kept(json_t *record, struct strv *kept, struct error *err);

/* Both steps, where there is nothing else to learn from. `kept` is what --keep says, or NULL. */
void old_record_make_public(struct old_public_record *out, const json_t *record,
			    const struct strv *kept);

void old_public_record_clear(struct old_public_record *record);
#define old_auto_public_record CLEANUP(old_public_record_clear)

/* For teach.c: how the strings of a member with this key are read. Others are read as their parent
 * is. */
enum text_kind member_text_kind(const char *key, enum text_kind parent);

/* teach_folder.c: the credential files that were let in, and those at the folder's top. */
void teach_credential_files(struct scrubber *scrubber, const json_t *record, const json_t *cell,
			    const char *folder);
/* The sources and configuration that are nearest to the folder's top. */
void teach_small_files(struct scrubber *scrubber, const char *folder);
