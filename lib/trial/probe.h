/* What is installed in a sandbox, asked before the script can have a say. */
#pragma once

#include "base/map.h"
#include "policy/gpu.h"
#include "trial/link.h"

#define GUEST_PYTHON GUEST_RUNTIME "/python"
#define GUEST_PRELOAD GUEST_RUNTIME "/preload.so"
#define GUEST_FORK_SERVER GUEST_RUNTIME "/warm.py"
#define GUEST_PROBE GUEST_RUNTIME "/probe.py"

/* What the probe found. Each string may be NULL. */
struct inventory {
	char *interpreter;   /* NULL if there is none of 3.7 or later */
	char *python_error;  /* why there is none */
	char *python;	     /* its version */
	struct map versions; /* of the packages, by normalised name */
	struct map bytecode; /* of the injected Python: in hexadecimal, by file name */
	struct strv closed;  /* folders of editable packages that only root can reach */
	char *hidden;	     /* a package of the layer that another copy comes ahead of */

	char *cuda, *driver_cuda;
	struct gpus devices;	     /* each with only its name and capability */
	char *gpu_error;	     /* why the driver cannot be used */
	struct strv gpu_unusable_by; /* frameworks that say they cannot use the GPU */
	char *missing_gpu_library;   /* that one of those looked for in vain */
	/* Frameworks whose small kernel gave the right value on the first GPU, or did not. */
	struct strv kernel_ran_in, kernel_failed_in;
};

/* How to probe a sandbox. */
struct probe {
	const struct strv *env;
	const char *interpreter; /* NULL to look on the PATH */
	/*
	 * Starting Python is a seventh of a trivial run, so the answer is cached under
	 * this, which must change whenever the answer could. NULL asks afresh.
	 */
	const char *identity;
	bool with_gpu;
};

/*
 * Take the sandbox's inventory, and send it the bytecode of the injected Python. A sandbox with no
 * Python is not an error.
 */
int probe_sandbox(struct inventory *out, struct link *link, const struct probe *probe,
		  struct error *err);
/* Fill an inventory from the lines that the probe prints. */
void inventory_read(struct inventory *out, const char *answer);
/* Fail, with advice, if the inventory has no interpreter. */
int inventory_needs_python(const struct inventory *inventory, struct error *err);
/* Free the inventory, and leave it empty. */
void inventory_clear(struct inventory *inventory);
