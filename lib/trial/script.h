/* Running a case's command in a trial's open sandbox. */
#pragma once

#include "trial/trial.h"

#define INPUT_FILE GUEST_RUNTIME "/input"

/* Its arguments and its variables. */
void script_command(struct strv *args, struct strv *env, const struct trial *,
		    const struct trial_plan *);
/* Run it cold, and fill in what the trial saw. */
int script_run(struct trial *, const struct trial_plan *, struct error *err);
