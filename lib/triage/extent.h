/* Which releases have a bug that was seen, and so whether it is fixed or a regression. Pure. */
#pragma once

#include "triage/evidence.h"

/* Fill the zeroed `out` with the finding about the bug that `bad`, a cell of the evidence, shows.
 */
void find_extent(struct triage_finding *out, const struct triage_case *reported,
		 const struct evidence *evidence, const struct cell *bad);
