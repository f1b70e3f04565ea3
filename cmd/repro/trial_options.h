/* The options of every command that starts a sandbox: where a script runs, and what it is granted.
 */
#pragma once

#include "option_values.h"
#include "survey/environments.h"

struct trial_options {
	struct env_choice where;
	struct strv mirrors;
	struct recipe recipe;
	struct trial_settings settings;
	bool gpus_given, seed_given;
	const char *dir, *project; /* each may be NULL */
};

/* Tables that fill that struct. */
extern const struct cli_option sandbox_options[]; /* the image, packages, seed and limits */
extern const struct cli_option folder_options[];  /* if the script's folder is the operator's */
extern const struct cli_option exact_package_options[]; /* if it runs in just what is named */
extern const struct cli_option release_options[];	/* --across */
extern const struct cli_option project_option[];
extern const struct cli_option keep_output_option[];
extern const struct cli_option
	check_options[]; /* in place of the rest, to run a record's case again */

/* The tables of a command whose options have the struct as `member`. */
/* clang-format off */
#define SANDBOX_TABLES(owner, member) \
	{ sandbox_options, offsetof(owner, member) }, \
	{ engine_option, offsetof(owner, member.settings.engine) }, \
	{ mirror_option, offsetof(owner, member.mirrors) }
/* clang-format on */

/* Set the defaults in a zeroed struct. */
void trial_options_init(struct trial_options *options);
void trial_options_clear(struct trial_options *options);
