/*
 * From an issue to a conclusion. Each file calls only those below it:
 *
 *   triage.c      the steps in order, and the record
 *   further.c     once the bug is seen: bisection.c, place.c, and minimizing
 *   seek.c        which script to run where, until lib/recognise/ finds the bug in a run
 *   settle.c      the plain runs that a conclusion rests on
 *   inquiry.c     the witnessed runs, and the cases that they propose
 *   walk.c        further releases to try, pure
 *   sites.c       running at the targets side by side, with their fallbacks; asked.c has the cells
 *   candidates.c  the scripts, made ready to run, pure
 *   conclude.c    from the claim and the evidence to a conclusion, pure; with extent.c for the
 *                 releases, missing.c for the questions and labels.c
 *   evidence.c    what one cell says of the reported bug, pure
 *   targets.c     the environments to try, and what is installed in each, pure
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
