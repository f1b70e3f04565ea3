/* Whether a script would miss the credential files that were kept out of its workspace. */
#pragma once

#include "trial/case.h"
#include "verdict/withheld.h"

/* Fill `out` for the files at `paths`, which are relative to the case's folder. */
void withheld_assess(struct withheld *out, const struct strv *paths, const struct bug_case *bug);
