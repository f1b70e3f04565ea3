/* Explains a NaN that a cold trial has shown. It changes no verdict. */
#pragma once

#include "trial/trial.h"

/*
 * Run the script again under the recorder, and set first->nan_trail. If the origin cannot be found,
 * add a note that says so.
 */
void nan_origin_find(struct trial *first, const struct trial_plan *plan);
