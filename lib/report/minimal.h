/* The result of `repro minimize`, for a terminal. */
#pragma once

#include "record/record.h"

/* Append the result, or why the script was refused. `saved_at` may be NULL. */
void minimal_render(struct str *out, const struct record *record, const char *saved_at,
		    bool colour);
