/* Running a case's command in a trial's open sandbox. */
#pragma once

#include "trial/trial.h"

#define INPUT_FILE GUEST_RUNTIME "/input"

/* Append the arguments and the variables with which the case's command is started. */
void script_command(struct strv *args, struct strv *env, const struct trial *,
		    const struct trial_plan *);
/* Run the case's command cold, and fill in what the trial saw. */
int script_run(struct trial *, const struct trial_plan *, struct error *err);
