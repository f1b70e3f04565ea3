/* The script's run on the operator's own machine. There is no sandbox. */
#pragma once

#include "diagnose/host_facts.h"
#include "trial/trial.h"

/* cmd/guest/python/host, and the probe that it builds on. */
struct host_kit {
	struct blob probe, facts, watcher, imports, clock;
};

struct host_spec {
	/* A path, a name on PATH or a virtual environment; NULL for the default. */
	const char *python;
	const char *script; /* absolute */
	const struct host_kit *kit;
	const struct trial_plan *plan; /* the case, the settings, and where output goes */
};

/*
 * Read the host's facts, and run the script there. Fails only if the interpreter cannot be run, or
 * on an interrupt. Clear `out` either way.
 */
int host_examine(struct host *out, const struct host_spec *spec, struct error *err);
