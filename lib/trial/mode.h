/* A framework's mode: how a trial is given one, and whether that changed anything. */
#pragma once

#include "trial/trial.h"

/* Have the settings ask for a mode, in place of any earlier one. */
void settings_set_mode(struct trial_settings *settings, const char *mode);
/* Copy settings, and give the copy a mode unless that is NULL. */
void settings_copy_in_mode(struct trial_settings *out, const struct trial_settings *settings,
			   const char *mode);
/* Free what such a copy owns. */
void settings_copy_clear(struct trial_settings *copy);
/* The mode that the settings ask for, or NULL. */
const char *settings_mode(const struct trial_settings *settings);
/*
 * If the trial's mode changed nothing, say why in the trial. `reported` has the lines of the
 * injected Python.
 */
void mode_check_use(struct trial *trial, const struct trial_settings *settings,
		    const struct strv *reported);
