/* What `report` and `pack` share. Both pass a record on, and may run its case again to check it. */
#pragma once

#include "setup.h"

/* It comes first among a command's options, so that its tables need no offset. */
struct publish_options {
	struct command_line line;
	struct trial_options trial; /* for the check */
	bool no_check;
	struct strv kept;   /* what is not to be taken for private */
	const char *output; /* may be NULL */
};

extern const struct cli_option no_check_option[];

/* clang-format off */
#define PUBLISH_TABLES { no_check_option, 0 }, { check_options, offsetof(struct publish_options, trial) }, \
	{ keep_option, offsetof(struct publish_options, kept) }, { json_option, 0 }
/* clang-format on */

/* A command's `init` and `clear`. */
void publish_options_init(void *options);
void publish_options_clear(void *options);

/* Load the record that the command line names, or else the latest. Its cells get the packages of
 * --system, so that the reader's commands have whatever the check had. */
int publish_load_record(struct record *out, const struct publish_options *options,
			struct error *err);
/* Get ready to run a record's case again. `out` borrows from `setup` and `options`. */
int publish_prepare_check(struct checker *out, struct setup *setup,
			  const struct trial_options *options, struct error *err);
