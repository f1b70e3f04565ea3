/* The clean environment for the host's framework. */
#pragma once

#include "diagnose/experiment.h"

/* Find the clean environment that runs the script best, and set `clean` and `clean_cell`. */
void clean_run(struct diagnosis *diagnosis);

/*
 * While `cell`, the result of `experiment`, lacks a module that the host has, add its package to
 * `environment`, which is the experiment's, and replace the cell by that of another run. With
 * `pinned`, packages get the host's versions.
 */
void clean_add_missing(struct cell *cell, struct env_spec *environment, struct diagnosis *diagnosis,
		       const struct experiment *experiment, bool pinned);

/* The module that a failure found missing, in full, which the caller frees; else NULL. */
char *missing_module(const struct recorded_failure *failure);
