/* What a comparison says about the modes of its cells. */
#pragma once

#include "compare/passes.h"

/* Make a finding of agreement unknown if the cells' modes changed nothing. */
void modes_doubt_agreement(struct comparison *out, const struct compare_spec *spec);
/*
 * If a divergence lies between two modes of a compiler with stages, follow the `recorded` reference
 * in the mode of each stage, and name the first that has it.
 */
void modes_find_stage(struct comparison *out, struct passes *passes, const struct pass *recorded);
