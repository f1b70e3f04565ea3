/* Telling an environment whose framework cannot be imported from a script that breaks the import.
 */
#pragma once

#include "trial/trial.h"

/*
 * If the script failed while importing a known project, import that project alone in the same
 * sandbox, without the script's folder and variables. If that fails too, say so in the observation.
 */
int import_check_run(struct trial *trial, const struct trial_plan *plan, struct error *err);
