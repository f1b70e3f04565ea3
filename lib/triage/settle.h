/* The plain runs that a conclusion rests on. A witnessed run only proposes. */
#pragma once

#include "triage/inquiry.h"

/*
 * Run a proposal at every site. If it shows the bug at `found`, those runs become the inquiry's
 * evidence, and this returns true.
 */
bool settle_with_bug(struct inquiry *inquiry, const struct proposal *proposal,
		     const struct site *found);
/* Make the inquiry's evidence from the runs that came nearest to showing the bug. */
void settle_without_bug(struct inquiry *inquiry);
