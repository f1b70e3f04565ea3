/* What a replay's cell says about the bundle's bug. Pure. */
#pragma once

#include "bundle/manifest.h"
#include "bundle/replay_spec.h"

/* How many seeds must pass before the recorded bug counts as absent. */
int64_t seeds_to_rule_out(const struct manifest *manifest);
/*
 * Compare a cell with the recorded run: fill in all of `out` but the bundle's name, and append the
 * caveats to `notes`. `manifest` is NULL for a plain archive.
 */
void replay_compare(struct replay_result *out, struct strv *notes, const struct cell *cell,
		    const struct manifest *manifest, const struct replay_spec *spec);
