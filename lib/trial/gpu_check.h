/* Whether a run that asks for a GPU can really use it. */
#pragma once

#include "trial/trial.h"

/*
 * Refuse an image that this machine has no GPU for, or that has no kernels for the GPU, before
 * gigabytes are pulled. An image that is already on the engine passes, as a run will tell more.
 */
int gpu_check_before_pull(const struct trial *trial, const struct trial_plan *plan,
			  struct error *err);

/* After the script has run: say in trial->seen why it cannot have used the GPU, if that is so. */
void gpu_check_after_run(struct trial *trial, const struct trial_plan *plan);
