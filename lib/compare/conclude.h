/* From the runs of a comparison to its finding. Nothing here runs anything. */
#pragma once

#include "compare/passes.h"

/* Make the finding unknown, for a reason that the caller translates. */
void conclude_unknown(struct comparison *out, const char *format, ...) PRINTF(2, 3);
/* If a run could not be made or finished, make the finding unknown and return true. */
bool conclude_if_broken(struct comparison *out, const struct cell *cell, const char *name);
/*
 * Conclude from the plain runs, which `out` has, from the reference's run under the recorder, and
 * from the other side's run along its trace. `names` has a name for each side. Returns whether the
 * finding would be wrong of a script that differs from itself.
 */
bool conclude_comparison(struct comparison *out, const struct pass *recorded,
			 const struct pass *followed, const char *const *names);
/* Make the finding unknown if the reference's run along its own trace was unlike `recorded`. */
void conclude_repeat(struct comparison *out, const struct pass *recorded,
		     const struct pass *repeated, const char *name);

/* Whether two runs both ended cleanly, or failed in the same way. */
bool ended_alike(const struct cell *one, const struct cell *other);
