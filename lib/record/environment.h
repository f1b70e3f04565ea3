/* Where a cell ran, as a record keeps it: the environment, and the sandbox around it. */
#pragma once

#include "policy/gpu.h"
#include "record/fields.h"

/* What was added to the image. */
struct recorded_packages {
	struct strv requirements;  /* without credentials */
	struct strv chosen;	   /* those of them that the operator gave */
	struct strv extra_indexes; /* those of --extra-index-url, without credentials */
	char *exclude_newer;	   /* a day, or NULL */
	bool source_builds;
	bool no_deps;
	struct map spares;    /* for each package that diagnose keeps off the path, its trouble */
	struct map installed; /* versions by name */
};

/* The Debian or Ubuntu packages that were asked for. */
struct recorded_system {
	struct strv chosen;   /* by the operator */
	struct strv packages; /* those, and what frameworks.conf lists for the pip packages */
	struct map installed; /* the versions of those, and of all that came with them */
};

/* The git checkout of --project. */
struct recorded_project {
	char *source, *commit;
	bool changed; /* it had changes beyond that commit */
	bool built;
};

/* Only the first three texts are never NULL. */
struct recorded_environment {
	char *name; /* as it was given, or its pins */
	char *base; /* the image's name */
	char *engine;
	char *engine_product; /* NULL if the engine was never reached */
	char *engine_version;
	bool remote;
	char *image;
	char *digest;
	char *image_id;
	bool pinned;
	bool local_only; /* so `digest` is only the engine's id of it */
	struct recorded_packages pip;
	struct recorded_system system;
	struct recorded_project *project; /* may be NULL */
	char *python;
	char *interpreter;
	struct map packages; /* versions by normalised name */
	char *cuda;
	char *driver_cuda;
	struct gpus gpus; /* each has only its name and capability */
};

struct recorded_workspace {
	char *method;
	int64_t copied_bytes;
	struct strv read_only;
	struct strv mounts; /* their targets */
	struct strv
		*withheld_files; /* NULL in a record from before credential files were kept out */
	struct strv allowed_files;
	char *saved_to; /* may be NULL */
	int64_t saved_files;
	bool downloads; /* it had those of --downloads */
};

/* What the guest found in force, not what was asked for. A limit that was not enforced is -1. */
struct recorded_sandbox {
	int64_t uid;
	bool capabilities;
	bool network;
	char *isolation; /* what cut the network, or NULL */
	char *gpus;	 /* as --gpus takes it */
	int64_t timeout_ms;
	int64_t millicpus;
	int64_t memory;
	int64_t processes;
	int64_t open_files;
	int64_t chosen_open_files; /* -1 unless --open-files was given */
	bool entrypoint;
	int64_t scratch;
	struct recorded_workspace workspace;
};

extern const struct type gpu_type, recorded_system_type, recorded_environment_type,
	recorded_sandbox_type;
