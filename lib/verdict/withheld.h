/* The credential files that were kept out of a run, and whether the verdict depends on them. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct withheld {
	struct strv paths;     /* relative to the workspace */
	struct strv wanted;    /* those of them that the script's code reads */
	struct strv variables; /* NAME=PATH for each variable that one of them would have set */
};

/* Append each list of `from` to the same list of `out`. */
void withheld_copy(struct withheld *out, const struct withheld *from);
/* Free the lists. */
void withheld_clear(struct withheld *withheld);

/* Whether code or a message has the file at `path`, and not only a word that is spelt like it. */
bool text_names_file(const char *text, const char *path);

/* Whether a failure's words name such a file, or a variable of one. If so, fills `why`. */
bool failed_for_withheld_file(struct error *why, const struct withheld *withheld,
			      const char *words);
/* Whether the script reads such a file, so that any ending may be for want of it. Fills `why`. */
bool wants_withheld_file(struct error *why, const struct withheld *withheld);
