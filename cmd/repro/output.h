/* The files that a command is asked to write. */
#pragma once

#include "cell_options.h"

/* Refuse a path that cannot be written, or that is a folder or one of the command's `inputs`. */
int output_check(const char *path, const struct strv *inputs, struct error *err);
/* Check the files of --markdown, --junit and --html: now, and not after an hour of trials. */
int output_check_reports(const struct cell_options *options, struct error *err);
/* Write a file whole, or not at all. "-" is standard output. */
int output_write(const char *path, const struct str *text, struct error *err);

#define HARMFUL_OUTPUT \
	N_("writing '%s' would harm the script, or a file that it names; choose another with -o")

/* Refuse a path for a new script that cannot be written, or whose file the case needs. */
int output_check_script(const char *path, const struct cell_options *options,
			const struct bug_case *bug, struct error *err);
