/* What every command shows while its cells run: a live table on a terminal, or else a line for
 * each. */
#pragma once

#include "cell_options.h"

/*
 * Open the runner of a command, with its --jobs, --cold, --drop, --fresh, --quiet and reports.
 * The runner borrows `command` and `guest`.
 */
struct runner *board_open_runner(const char *command, const struct guest_kit *guest,
				 const struct cell_options *options);
