/* The environment of the subject's newest release. */
#pragma once

#include "diagnose/experiment.h"

/* Fill a zeroed `out`. Returns false if there is none to try, and notes why if that is news. */
bool newest_choose(struct env_spec *out, struct diagnosis *diagnosis);
