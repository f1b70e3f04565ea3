/* What is run in a trial's sandbox before and after its script: cmd/guest/python/steps/. */
#pragma once

#include "trial/trial.h"

/* Whether the sandbox gets files that the workspace's plan does not have. */
bool steps_bring_files(const struct trial_plan *plan);
/* Append the variables that a project and --downloads call for. */
void steps_add_variables(struct strv *env, const struct trial_plan *plan);
/* Unpack and build the project, and put back what was downloaded. */
int steps_before_script(struct trial *trial, const struct trial_plan *plan, struct error *err);
/* Save what the script downloaded, if that is asked for. Find all of the modules that it lacks. */
int steps_after_script(struct trial *trial, const struct trial_plan *plan, struct error *err);
