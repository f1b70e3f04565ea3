/* Edits for a file that is not Python: whole lines, and blocks of them that balance. Pure. */
#pragma once

#include "reduce/search.h"

/* The passes: removing blocks at each depth, and then the lines around a block's inside. */
struct passes lines_passes(void);
/* A text as a candidate. The caller owns the reference. */
struct candidate *lines_candidate(const char *text);
/* Make the candidates that a request asks for. Its pass must be one of lines_passes(). */
void lines_edit(struct edits *out, const struct edits_request *request);
