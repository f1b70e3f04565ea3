/* What is installed in a sandbox, asked before the script can have a say. */
#pragma once

#include "base/json.h"
#include "trial/link.h"

#define GUEST_PYTHON GUEST_RUNTIME "/python"
#define GUEST_PROBE GUEST_RUNTIME "/probe.py"

struct inventory {
	char *interpreter; /* "python" or "python3"; NULL if neither is 3.7 or later */
	char *python, *cuda, *driver_cuda;
	json_t *packages;	     /* normalised name: version */
	json_t *gpus;		     /* [{name, capability}] */
	char *gpu_error;	     /* why the driver cannot be used */
	struct strv gpu_unusable_by; /* frameworks that say they cannot use the GPU */
	char *python_error;	     /* why there is no interpreter */
};

/*
 * Starting Python is a seventh of a trivial run, so the answer is cached under
 * `identity`, which must change whenever the answer could. NULL asks afresh.
 */
int probe_sandbox(struct inventory *out, struct link *link, const char *identity, bool with_gpu,
		  struct error *err);
void inventory_clear(struct inventory *inventory);
