/* One cold run of a case in an environment. */
#pragma once

#include "env/pin.h"
#include "trial/capture.h"
#include "trial/probe.h"
#include "trial/workspace.h"
#include "verdict/observation.h"

#define NO_SEED (-1)
#define DEFAULT_SEED 1024

/* What repro carries for the inside of the sandbox. */
struct guest_kit {
	struct blob program;
	struct guest_file {
		const char *path; /* in the sandbox */
		struct blob content;
	} files[16]; /* the probe first; up to one with no path */
};

/* The operator's choices. */
struct trial_settings {
	const char *engine; /* NULL for the default */
	struct limits limits;
	bool network;
	struct gpu_request gpus;
	int64_t seed;
	struct strv env; /* NAME=VALUE */
	struct mounts mounts;
	const char *save; /* a folder for what the script wrote, or NULL */
};

struct trial_plan {
	const struct bug_case *bug;
	struct pin *pin;
	const struct trial_settings *settings;
	const struct guest_kit *guest;
	struct progress *progress;
	int cancel;
	/* The script's output as it comes; may be NULL. */
	void (*on_output)(void *context, bool is_stderr, const char *bytes, size_t len);
	void *context;
};

/* Whatever went wrong, what was learnt up to then is here, and the reason is in seen.broken. */
struct trial {
	const char *engine;
	char *engine_version;
	struct image image;
	struct workspace workspace;
	struct str enforced; /* the fields of the guest's hello; empty if it never spoke */
	struct inventory inventory;
	bool ran; /* the script was started */
	struct observation seen;
	struct capture output[2];
	struct strv seeded; /* the libraries that the seed reached */
	int64_t saved_files;
	struct strv notes;
};

void trial_run(struct trial *out, const struct trial_plan *plan);
void trial_clear(struct trial *trial);
