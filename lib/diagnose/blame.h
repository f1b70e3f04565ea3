/* The failure is the host's own: find which of its differences are to blame. */
#pragma once

#include "diagnose/experiment.h"

/*
 * Search, and set the finding unless the search is interrupted. Returns whether there is a culprit.
 * Then `shown` is the experiment that confirmed it, in `environment`. Clear both either way.
 */
bool blame_differences(struct experiment *shown, struct env_spec *environment,
		       struct diagnosis *diagnosis);

/*
 * Blame a module that the host lacks, if the clean environment has its package. Returns whether
 * it has, and then sets the finding.
 */
bool blame_absence(struct diagnosis *diagnosis, const char *module);
