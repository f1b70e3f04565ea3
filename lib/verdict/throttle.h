/* What a CPU limit, which some clusters demand, means for a verdict. */
#pragma once

#include "verdict/verdict.h"

/*
 * If the script spent a good part of its run at the limit, a hang or a timeout may be the limit's
 * doing, and the judgement becomes inconclusive. Any other verdict stands, and gets a note.
 */
void allow_for_cpu_limit(struct judgement *, const struct observation *seen,
			 const struct expectation *want);
