/* The cells as JUnit XML. Names and types are the same in every language, since CI tracks them. */
#pragma once

#include "record/public.h"

/* Append a test case for each cell. A cell with no answer is an error: skipped, it would pass
 * unseen. */
void junit_render(struct str *out, const struct public_record *public);
