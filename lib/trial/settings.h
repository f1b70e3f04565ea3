/* The operator's choices of how every trial is run. */
#pragma once

#include "env/catalog.h"
#include "policy/limits.h"
#include "trial/mounts.h"

#define NO_SEED (-1)
#define DEFAULT_SEED 1024

struct trial_settings {
	const char *engine;   /* NULL for the default */
	struct limits limits; /* zero for a default */
	bool network;
	struct gpu_request gpus;
	int64_t seed;
	bool deterministic; /* turn on the frameworks' own switches */
	bool marks;	    /* the script may have those of a reduction */
	bool unreviewed;    /* a clean end counts as it is, whatever the script passed by */
	bool plain;	    /* keep our code out of its Python */
	struct strv env;    /* NAME=VALUE, or NAME to unset it */
	struct mounts mounts;
	struct strv allowed_files; /* credential files to let into the workspace */
	const char *save;	   /* a folder for what the script wrote, or NULL */
	/* Archives on the host, each of which may be NULL. */
	const char *downloads;	  /* of what an earlier trial downloaded */
	const char *downloads_to; /* to write what this one does */
};

/* A text of everything in the settings that can change a result, for the key of a cache. */
char *settings_identity(const struct trial_settings *);
/* Unless the operator has said otherwise, a GPU image gets them all. `entry` may be NULL. */
void settings_suit_image(struct trial_settings *, bool gpus_given,
			 const struct catalog_entry *entry);
