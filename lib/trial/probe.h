/* What is installed in a sandbox, asked before the script can have a say. */
#pragma once

#include "base/json.h"
#include "trial/link.h"

#define GUEST_PYTHON GUEST_RUNTIME "/python"
#define GUEST_PRELOAD GUEST_RUNTIME "/preload.so"
#define GUEST_FORK_SERVER GUEST_RUNTIME "/warm.py"
#define GUEST_PROBE GUEST_RUNTIME "/probe.py"

struct inventory {
	char *interpreter; /* NULL if there is none of 3.7 or later */
	char *python, *cuda, *driver_cuda;
	json_t *packages;	     /* normalised name: version */
	json_t *gpus;		     /* [{name, capability}] */
	json_t *bytecode;	     /* of the injected Python: in hexadecimal, by file name */
	char *gpu_error;	     /* why the driver cannot be used */
	struct strv gpu_unusable_by; /* frameworks that say they cannot use the GPU */
	char *missing_gpu_library;   /* that one of those looked for in vain; may be NULL */
	/* Frameworks whose small kernel gave the right value on the first GPU, and those whose did
	 * not. */
	struct strv kernel_ran_in, kernel_failed_in;
	struct strv closed; /* folders of editable packages that only root can reach */
	char *hidden;	    /* a package of the layer that another copy comes ahead of */
	char *python_error; /* why there is no interpreter */
};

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

int probe_sandbox(struct inventory *out, struct link *link, const struct probe *probe,
		  struct error *err);
/* From the lines that the probe prints. */
void inventory_read(struct inventory *out, const char *answer);
/* Fails if there is no interpreter. */
int inventory_needs_python(const struct inventory *inventory, struct error *err);
void inventory_clear(struct inventory *inventory);
