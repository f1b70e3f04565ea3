/* One cold run of a case in an environment. */
#pragma once

#include "trial/capture.h"
#include "trial/environment.h"
#include "trial/workspace.h"
#include "verdict/observation.h"

#define NO_SEED (-1)
#define DEFAULT_SEED 1024

/* The operator's choices. */
struct trial_settings {
	const char *engine;   /* NULL for the default */
	struct limits limits; /* zero for a default */
	bool network;
	struct gpu_request gpus;
	int64_t seed;
	bool deterministic; /* turn on the frameworks' own switches */
	bool marks;	    /* the script may have those of a reduction */
	bool plain;	    /* keep our code out of its Python */
	struct strv env;    /* NAME=VALUE, or NAME to unset it */
	struct mounts mounts;
	struct strv allowed_files; /* credential files to let into the workspace */
	const char *save;	   /* a folder for what the script wrote, or NULL */
};

struct trial_plan {
	const struct bug_case *bug;
	const struct env_spec *environment;
	const struct trial_settings *settings;
	const struct guest_kit *guest;
	struct progress *progress;
	int cancel;
	const struct error *unavailable; /* if set, why not even to try; may be NULL */
	int64_t sweep_ms; /* after that long no more seeds are started; 0 for no limit */
			  /* The script's output as it comes; may be NULL. */
	output_handler *on_output;
	void *context;
	/* For a shell: a terminal, or else what to give it as its input. Both may be NULL. */
	struct terminal *terminal;
	const struct str *input;
};

/* What the seed reached. */
struct seeding {
	struct strv libraries;
	bool entropy, addresses;
	int64_t missed_draws;
};

/* Whatever went wrong, what was learnt up to then is here, and the reason is in seen.broken. */
struct trial {
	struct engine *engine; /* NULL if none could be opened */
	struct environment environment;
	struct workspace workspace;
	struct session session;
	bool ran; /* the script was started */
	struct observation seen;
	struct capture output[2];
	struct seeding seeding;
	int64_t saved_files;
	struct error unsaved; /* has a message if some files could not be saved */
	struct strv notes;
};

void trial_run(struct trial *out, const struct trial_plan *plan);
/* All that the operator should know about how it was run. */
void trial_notes(struct strv *out, const struct trial *trial);
void trial_clear(struct trial *trial);

/* The steps of trial_run(), for those who need only the first ones. */
void trial_init(struct trial *out, const struct trial_plan *plan);
/* Open the engine, then pull and install. */
int trial_prepare(struct trial *trial, const struct trial_plan *plan, struct error *err);
/* Start the sandbox, and fill its workspace. The caller closes trial->session. */
int trial_open(struct trial *trial, const struct trial_plan *plan, struct error *err);

/* Everything in the settings that can change a result. */
char *settings_identity(const struct trial_settings *);
/* Unless the operator has said otherwise, a GPU image gets them all. `entry` may be NULL. */
void settings_suit_image(struct trial_settings *, bool gpus_given,
			 const struct catalog_entry *entry);
