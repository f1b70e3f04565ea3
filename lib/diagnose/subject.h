/* The packages that the script uses, and the one under suspicion. */
#pragma once

#include "diagnose/experiment.h"

/* Set the diagnosis's `direct`, `subject` and `hidden`. */
void subject_choose(struct diagnosis *diagnosis);
/* The project of the diagnosis's subject; NULL if it has none. */
const struct project *subject_project(const struct diagnosis *diagnosis);
