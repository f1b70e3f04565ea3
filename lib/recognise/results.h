/* The bug as a wrong result. */
#pragma once

#include "recognise/recognition.h"

/* Look for a wrong result in one run. Fills the zeroed `out` if it returns true. */
bool find_wrong_result(struct recognition *out, const struct hearing *hearing);
/* Whether the run shows that its results are right, and not just that they are not the issue's. */
bool results_are_right(const struct hearing *hearing);
