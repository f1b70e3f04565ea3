/* Where in the script a bug that was seen first goes wrong. */
#pragma once

#include "triage/inquiry.h"

/* The script's line in the traceback or the stack of a failure; NULL if it has none. Pure. */
struct triage_place *place_of_failure(const struct inquiry *inquiry);
/* The place of a wrong result, by a comparison or by tracing a NaN; NULL if those do not tell. */
struct triage_place *place_by_running(int64_t *trials, const struct inquiry *inquiry);
