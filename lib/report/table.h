/* The grid, for a terminal. */
#pragma once

#include "record/record.h"

/* Append the result of a matrix or a bisection. `saved_at` is the record's file, or NULL. */
void table_render(struct str *out, const struct record *record, const char *saved_at, bool colour);
