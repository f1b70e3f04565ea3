/* What to ask the reporter for, when the bug was not seen. Pure. Each function appends to `out`. */
#pragma once

#include "triage/evidence.h"

/* Ask for what the text lacks and no run made up for: a whole script, a symptom, a version. */
void ask_about_text(struct missing_list *out, const struct triage_case *reported,
		    const struct evidence *evidence);
/* Ask for a script without what stopped this run. Returns whether that would stop it on any device.
 */
bool ask_about_obstacle(struct missing_list *out, const struct triage_case *reported,
			const struct weighed_cell *run);
/* Ask about each way in which this run may not have been the reporter's. Call this one last. */
void ask_about_differences(struct missing_list *out, const struct triage_case *reported,
			   const struct evidence *evidence);
