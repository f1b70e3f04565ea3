/* Across many issues: which have not changed since they were triaged, and which are alike. */
#pragma once

#include "triage/triage.h"

/* Fill `out` with the saved record of this very text under these options. Returns false if there is
 * none. */
bool backlog_recall(struct record *out, const struct issue *issue, const struct triage_spec *spec);
/* Note that a saved record answers an issue, unless another run might do better. */
void backlog_remember(const struct record *record, const struct issue *issue,
		      const struct triage_spec *spec);
/* Set `duplicate_of` if an earlier record had this signature. `seen` maps signatures to issues, and
 * starts empty. */
void backlog_mark_duplicate(struct triage_part *part, struct map *seen);
