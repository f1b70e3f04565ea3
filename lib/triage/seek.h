/* Looking for the reported bug: which script to run where, and in what order. */
#pragma once

#include "triage/inquiry.h"

/* Give an inquiry, which has only the first members of its sites, an outcome and its evidence. */
void seek_bug(struct inquiry *inquiry, const struct targets *targets);
