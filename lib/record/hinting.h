/* Asking the rules of hints about each run of a record. */
#pragma once

#include "record/record.h"
#include "verdict/hints.h"

/* Add to the record's hints, from each cell and from a diagnosis's run on the host. */
void record_add_hints(struct record *record, const struct hint_rules *rules,
		      const struct catalog *catalog);
