/* The result of `repro diagnose`, for a terminal. */
#pragma once

#include "record/record.h"

/* Append the finding, and what it rests on. `saved_at` is the record's file, or NULL. */
void diagnosis_render(struct str *out, const struct record *record, const char *saved_at,
		      bool colour);
