/* A run's output beside the output that the reporter pasted, value by value and line by line. */
#pragma once

#include "recognise/recognition.h"

struct agreement {
	/* The subject's results, and the lines of its branches, that the reporter has too. */
	struct picked_events agreeing;
	bool is_contradicted; /* where the reporter has one thing, the run has another */
	bool is_cured;	      /* and that is not just other numbers: a NaN or a mismatch is gone */
	/* The issue has another value of the same form, so the one that agrees may be the right
	 * one. */
	bool has_rival;
};

/* Fill the zeroed `out`. */
void agreement_find(struct agreement *out, const struct hearing *hearing);
/* Free what an agreement holds. */
void agreement_clear(struct agreement *agreement);
