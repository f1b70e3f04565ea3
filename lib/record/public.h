/* The copy of a record that may leave this machine. Pages, posts and bundles are made from it. */
#pragma once

#include "privacy/scrub.h"
#include "record/record.h"

/* A type of its own, so that a renderer cannot be handed the user's own record by accident. */
struct public_record {
	struct record record; /* a private variable's value is NULL, and it names no folder */
	unsigned removed;     /* the kinds of what was taken out */
};

/* teach.c: teach the scrubber all that is private in a record and in its folder. */
void record_teach(struct scrubber *scrubber, const struct record *record);
/* Copy a record through a scrubber that has been taught. Strings that are not code are read as
 * `kind`. */
void record_scrub(struct public_record *out, const struct record *record, struct scrubber *scrubber,
		  enum text_kind kind);
/* Both steps, where there is nothing else to learn from. `kept` is what --keep says, or NULL. */
void record_make_public(struct public_record *out, const struct record *record,
			const struct strv *kept);
/* Copy a part of a record, of that type, in the same way into the zeroed `out`. Returns the kinds
 * that were removed. */
unsigned value_scrub(void *out, const struct type *type, const void *value,
		     struct scrubber *scrubber, enum text_kind kind);

/*
 * The record lacks the values of secret variables, so --keep must give one as NAME=VALUE. Put each
 * into the shown cell, and add its value to `kept`. A bare NAME of such a variable is an error.
 */
int record_restore_kept(struct record *record, struct strv *kept, struct error *err);

void public_record_clear(struct public_record *public);
#define auto_public_record CLEANUP(public_record_clear)
