/*
 * Marks: how a secret is recognised later, in any text, though its value was never stored.
 *
 * A mark has the value's length and two hashes of it. Both depend on a random key that is kept
 * beside the user's records, so a record alone does not let anyone test a guess.
 */
#pragma once

#include "base/base.h"
#include "privacy/mark.h"

/* The user's key, which is made on first use. NULL if it can be neither read nor stored. */
char *marks_key(void);

/* Append a mark for each spelling of `value`. */
void secret_marks_add(struct secret_marks *marks, const char *key, const char *value);
/* Free the list, and zero it. */
void secret_marks_clear(struct secret_marks *marks);

/* The value that `mark` stands for, if the text has it; else NULL. The caller owns it. */
char *mark_find(const struct secret_mark *mark, const char *key, const char *text, size_t len);
