#include "runner/request.h"

#include <math.h>
#include <sys/param.h>

int64_t runs_to_rule_out(int64_t shown, int64_t runs)
{
	const double luck = 0.05;

	/* As if there had been two more clean runs, since a few say little of the rate. */
	return (int64_t)MIN(ceil(log(luck) / log1p(-(double)shown / ((double)runs + 2))), 1e9);
}
