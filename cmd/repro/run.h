/* What `repro run` lends to the server of `repro mcp`. */
#pragma once

#include "cell_options.h"
#include "setup.h"

/* The server sets this for a run that is to stay, and answer again for each line of its input. */
#define STANDBY_VARIABLE "REPRO_STANDBY"

/* One cold run, with its output shown as it comes. Returns as a command does. */
int run_once(const struct setup *setup, struct cell_options *options, struct error *err);
/* run_standby.c: the same; and then, for each line of input, a run of the script as it then is. */
int run_on_standby(struct setup *setup, struct cell_options *options, struct error *err);
