/* From a command's options to its one environment, and the plan of a trial there. */
#pragma once

#include "bundle/check.h"
#include "embedded.h"
#include "trial_options.h"

/* Choose the image, load `bug`, then finish. It points into itself, so it must not be moved. */
struct setup {
	struct catalog catalog;
	struct bug_case bug;
	struct env_spec environment;
	struct guest_kit guest;
	struct trial_plan plan;
};

/* Load the catalog, with the mirrors of --mirror. */
int load_catalog(struct catalog *out, const struct strv *mirrors, struct error *err);

/* Load the catalog, and find the image of --image in it, if one is named. */
int setup_choose_image(struct setup *setup, const struct trial_options *options, struct error *err);
/* Add the packages, suit the settings to the image, and fill the plan. */
int setup_finish(struct setup *setup, struct trial_options *options, struct error *err);
/* Only fill the plan, for a command that works out its own environments. */
void setup_plan(struct setup *setup, const struct trial_options *options);
void setup_clear(struct setup *setup);
#define auto_setup CLEANUP(setup_clear)
