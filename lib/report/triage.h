/* A record of `repro triage`, for a terminal. */
#pragma once

#include "record/record.h"

/* Append one issue's conclusion, claim, runs and reply. `saved_at` may be NULL. */
void triage_render(struct str *out, const struct record *record, const char *saved_at, bool colour);
/* A conclusion other than CONCLUSION_NONE, in the operator's language. In English this is its id.
 */
const char *conclusion_word(enum conclusion conclusion);
