/*
 * From an issue to a conclusion. Each file calls only those below it:
 *
 *   triage.c    the steps in order, and the record
 *   further.c   bisecting and minimizing a bug that was seen
 *   rounds.c    running the targets side by side, with their fallbacks
 *   asked.c     the cells that the rounds have asked for
 *   conclude.c  from the claim and the evidence to a conclusion, pure
 *   extent.c    which releases have the bug, pure
 *   missing.c   what to ask the reporter for, pure
 *   evidence.c  what one cell says of the reported bug, pure
 *   targets.c   the environments to try, and what is installed in each, pure
 *
 * backlog.c, signature.c and memory.c hold what carries over from one issue to another.
 */
#pragma once

#include "record/record.h"
#include "triage/memory.h"
#include "triage/spec.h"

/* Triage one issue, and fill `out` with its record, which has no reply yet. */
void triage(struct record *out, struct runner *runner, struct triage_memory *memory,
	    const struct issue *issue, const struct triage_spec *spec);
/* Fill `out` with the record of an issue that could not be read. */
void triage_refusal(struct record *out, const char *name, const struct error *why);
/* Whether a triage's record can be told to the reporter: nothing on the operator's side was in the
 * way. */
bool triage_is_answer(const struct record *record);
