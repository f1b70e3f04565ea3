/* Whether a run showed what was expected. */
#pragma once

#include "verdict/observation.h"

struct match {
	bool all;	      /* every part of the expectation held */
	struct strv evidence; /* what was seen of each part that held; never translated */
	struct strv notes;    /* near misses */
	struct error doubt;   /* has a message if some part cannot be decided */
};

/* Compare a run, and the way it failed, with each part of an expectation. */
void match_expectation(struct match *out, const struct expectation *want,
		       const struct observation *seen, const struct failure *failure);
/* Free what a match holds. */
void match_clear(struct match *match);
