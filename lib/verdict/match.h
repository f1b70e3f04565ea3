/* Whether a run showed what was expected. */
#pragma once

#include "verdict/observation.h"

struct match {
	bool all;	      /* every part of the expectation held */
	struct strv evidence; /* what was seen of each part that held */
	struct strv notes;    /* near misses */
	struct error doubt;   /* has a message if some part cannot be decided */
};

void match_expectation(struct match *out, const struct expectation *want,
		       const struct observation *seen, const struct failure *failure);
void match_clear(struct match *match);
