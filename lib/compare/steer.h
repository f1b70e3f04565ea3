/* A comparison in two runs, which the caller makes. It steers a search, and proves nothing. */
#pragma once

#include "compare/compare.h"

/* Runs a side under the recorder. Returns 1 if the run can be used, 0 if not, or -1. */
typedef int side_runner(void *context, enum side side, const struct recording *recording,
			struct error *err);

/* Record the reference, and follow it on the other side. Returns 1 if that has `wanted`. */
int compare_to_steer(const struct divergence *wanted, side_runner *run, void *context,
		     struct error *err);
