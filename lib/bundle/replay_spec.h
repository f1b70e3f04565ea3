/* The operator's side of a replay. */
#pragma once

#include "trial/trial.h"

struct replay_spec {
	const struct trial_settings *settings;
	struct catalog *catalog;
	const struct catalog_entry *entry; /* the image; NULL for each bundle's own */
	const struct recipe *recipe;	  /* packages to add, or to take in place of the bundle's */
	const struct expectation *expect; /* NULL or empty for each bundle's own */
	bool seed_given, gpus_given;
	bool may_pull; /* an image that only a bundle vouches for */

	/* For opening a file, as bundle_open() takes them. */
	const char *script;
	const struct strv *arguments;

	output_handler *on_output; /* gets a single bundle's output as it comes; may be NULL */
	struct progress *progress;
	int cancel;
};
