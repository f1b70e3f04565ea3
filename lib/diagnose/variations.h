/* What maintainers always ask to have tried: the CPU, no workers, one thread, the newest release.
 */
#pragma once

#include "diagnose/experiment.h"

/*
 * Run, side by side, the variations that apply to `shown`, the experiment that showed the bug, and
 * keep their cells. `newest` is the environment of the newest release, or NULL not to try that.
 */
void variations_try(struct diagnosis *diagnosis, const struct experiment *shown,
		    struct env_spec *newest);
