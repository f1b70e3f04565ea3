/* From a record back to what made it. The record may be a stranger's. */
#pragma once

#include "record/case.h"
#include "record/cell.h"
#include "trial/trial.h"

/* Add to `out` what a case expected. Fails if no run could satisfy it. */
int restore_expectation(struct expectation *out, const struct recorded_expectation *recorded,
			struct error *err);
/* Expect the way in which a run failed, given its failure, which may be NULL, and its two streams.
 */
int expect_failure(struct expectation *out, const struct recorded_failure *failure,
		   const struct str *output, const struct str *errors, struct error *err);
/* Expect the signal of a crash, and its place in native code as far as stacks can tell. */
void expect_same_crash(struct expectation *out, const struct recorded_failure *failure);
/*
 * Give `settings` the cell's seed, deterministic switches, variables, and limit on open files up to
 * `most_open_files`. What the operator gave wins. A secret was not recorded, and the network,
 * mounts and GPUs are grants, so none of those comes back.
 */
void restore_settings_of(struct trial_settings *settings, const struct cell *cell, bool seed_given,
			 int64_t most_open_files);
