/* Whether a candidate still has the same bug. These trials are warm, and only steer. */
#pragma once

#include "reduce/minimizer.h"

/* A warm trial of `program`, with a deadline that suits the candidate at hand. */
struct pool_trial warm_trial(const struct minimizer *minimizer, const char *program, int64_t seed);
/*
 * The `test` of struct reduction, whose context is the minimizer. Fails with ERROR_PASSING if a
 * cold trial contradicts the warm ones, which puts every step since the last confirmation in doubt.
 */
int oracle_test(size_t *first, void *context, const struct candidates *candidates,
		struct error *err);
/*
 * Run the current candidate under several seeds, and set `tries` by how often it shows the bug.
 * Returns 1 if that is less than always.
 */
int oracle_measure(struct minimizer *minimizer, struct error *err);
/* Find the cures of the current candidate. They must then cure every later one too. */
int oracle_find_cures(struct minimizer *minimizer, struct error *err);
/* Append the names of the cures that work on a candidate that has passed. */
void oracle_cures_of(struct strv *out, const struct minimizer *minimizer,
		     const struct candidate *candidate);
