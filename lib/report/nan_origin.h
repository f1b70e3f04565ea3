/* The words for where a NaN came from. */
#pragma once

#include "record/nan_origin.h"

/* Append a line for the origin, and one for where its infinity became NaN, if it made one. */
void nan_origin_lines(struct strv *out, const struct nan_origin *origin);
