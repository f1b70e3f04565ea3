/* Confirming the few lines that the recorder made of a divergence. */
#pragma once

#include "compare/passes.h"

/*
 * Run the report's reproduction cold in both cells. If they then differ, it becomes the
 * comparison's; otherwise a note says why there is none.
 */
void reproduction_confirm(struct comparison *out, struct passes *passes,
			  const struct recorder_report *report);
