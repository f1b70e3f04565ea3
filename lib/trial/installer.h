/*
 * Running cmd/guest/python/installer/, in a sandbox of its own that has the host's network and pip
 * settings and none of the user's files. install.h has the things that it is run for.
 */
#pragma once

#include "base/json.h"
#include "trial/install.h"

/* One run of the installer. It borrows everything. */
struct installer_task {
	const char *name; /* one of TASKS in installer/__main__.py */
	json_t *details;  /* more members for the request; may be NULL */
	const struct installation *installation;
	const char *store;	  /* of the layer to fill; may be NULL */
	const char *tree_of;	  /* the store of a layer whose tree it works on; may be NULL */
	struct sandbox *borrowed; /* to run it in, or NULL for one of its own */
};

/* Run the task, again if the engine's trouble may pass. *answer is replaced, even on failure. */
int installer_run(json_t **answer, const struct installer_task *task, struct error *err);
