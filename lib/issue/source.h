/* Where issues come from: an operand of `repro triage`. */
#pragma once

#include "issue/issue.h"

struct source {
	char *repository; /* NULL for a file */
	int64_t number;	  /* 0 for all that are open */
	char *host;	  /* of a URL, or NULL */
};

/* Parse an operand. Whatever exists here, or is not spelt like an issue's address, is a file. */
int source_parse(struct source *out, const char *operand, struct error *err);
/* Free a source's members. */
void source_clear(struct source *source);
