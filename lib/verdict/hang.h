/* Whether a script that was still running at the deadline had hung. */
#pragma once

#include "verdict/observation.h"

/* Fill `doubt` and return true if it was, or may have been, only slow or waiting for a server. */
bool may_not_have_hung(struct error *doubt, const struct observation *seen,
		       const struct failure *failure);
