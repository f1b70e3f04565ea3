/* Edits for a file that is not Python: whole lines, and blocks of them that balance. Pure. */
#pragma once

#include "reduce/search.h"

json_t *lines_passes(void);
json_t *lines_candidate(const char *text);
json_t *lines_edits(const struct edits_request *request);
