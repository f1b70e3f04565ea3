/* From a claim and its cells to a conclusion. Pure. */
#pragma once

#include "triage/evidence.h"

/* What a triage makes of an issue. It owns its members. */
struct triage_answer {
	struct triage_finding finding;
	struct missing_list missing; /* what to ask the reporter for */
	char *next;		     /* what the operator can do; may be NULL */
};

/* Conclude, into the zeroed `out`. The evidence is empty if the script was not run. */
void triage_conclude(struct triage_answer *out, const struct triage_case *reported,
		     const struct evidence *evidence);
/* Free an answer's members. */
void triage_answer_clear(struct triage_answer *answer);
#define auto_triage_answer CLEANUP(triage_answer_clear)

/* The ruling on a cell of the evidence, once the conclusion is known. */
enum ruling final_ruling(const struct weighed_cell *weighed, const struct claim *claim,
			 enum conclusion conclusion);
