/* The labels to suggest for an issue. Pure. */
#pragma once

#include "triage/evidence.h"

/* Append one for the conclusion, and then those for the kind of bug that was seen. */
void labels_suggest(struct strv *out, const struct triage_finding *finding,
		    const struct claim *claim, const struct evidence *evidence);
