/* What `repro compare` does about a divergence once it has found one. */
#pragma once

#include "compare/compare.h"
#include "record/record.h"

/*
 * A compiled function is compared as a whole. If the divergence is there, reduce the script to find
 * what matters inside, and make the result the comparison's reproduction. `output` is its path.
 */
void divergence_narrow(struct comparison *comparison, struct runner *runner,
		       const struct compare_spec *spec, const char *output);
/* Give a record that diverges the commands that go on from there. `script` is as typed. */
void divergence_offer_commands(struct record *record, const char *script);
