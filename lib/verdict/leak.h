/* What a run's memory says about an expected leak. */
#pragma once

#include "verdict/match.h"

/* Whether the run leaked. This adds the evidence, or the doubt if it cannot be told. */
bool match_leak(struct match *match, const struct expectation *want, const struct observation *seen,
		const struct failure *failure);
