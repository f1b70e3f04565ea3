/* A sandbox whose guest has spoken, has passed inspection, and is ready to run commands. */
#pragma once

#include "env/layer.h"
#include "policy/limits.h"
#include "trial/mounts.h"
#include "trial/probe.h"

#define GUEST_REVIEW GUEST_RUNTIME "/review"

struct guest_file {
	const char *path;    /* in the sandbox */
	struct blob content; /* none for a folder */
};

/* What repro carries for the inside of the sandbox. Each list ends at a file with no path. */
struct guest_kit {
	struct blob program, preload;
	struct guest_file files[64];
	struct guest_file review[16];	/* sent only when a run is reviewed */
	struct guest_file recorder[48]; /* sent only when a run is recorded */
	struct guest_file installer[24];
};

/* Send one of those lists. */
int guest_files_send(const struct guest_file *files, struct link *link, struct error *err);

/* What every step towards a trial works with. */
struct context {
	struct engine *engine;
	const struct guest_kit *guest;
	struct progress *progress;
};

/* The sandbox that a session is to have. */
struct session_spec {
	const struct image *image;
	const struct layer *layer; /* may be NULL or empty; an unfinished layer is to be filled */
	struct identity user;
	const struct limits *limits;
	enum network network;
	const struct gpu_request *gpus;
	const struct mounts *mounts;
	struct strv given;	     /* borrowed: the operator's variables, for the entrypoint */
	const struct refill *refill; /* for the layer, on an engine that forgets stores */
	struct sandbox *borrowed;    /* one that is running, in place of a new one; may be NULL */
	bool fills_packages;	     /* it has the whole package store, to write in */
	bool seeded;		     /* its command will have a seed */
	bool covers_image;	     /* a mount may hide what the image has */
};

/* A failed session still holds what was learnt, and must still be closed. */
struct session {
	struct link link;
	struct str enforced;   /* the fields of the guest's hello; empty if it never spoke */
	struct strv env;       /* what every command needs */
	struct strv inherited; /* the variables that the image's entrypoint passed on */
	struct inventory inventory;
	struct strv notes;
	struct error doubt; /* set if this may not be the environment that the image means */
	struct limits limits;
	int64_t open_files;  /* the limit that is in force, which may be less than was asked for */
	struct image opened; /* a copy of the image, if only root could reach its Python */
	struct strv groups;  /* that the sandbox's user joined, to reach the GPU */
	bool cuts_network;   /* the guest does, as the engine does not */
	bool wraps_commands; /* the image's entrypoint would start a command that followed it */
	bool found_damage;   /* in the layer, which the next layer_obtain() builds again */
	bool out_of_memory;  /* the engine says that this is what ended it */
};

/* Start a sandbox, give it the variables of its image's entrypoint, and take its inventory. */
int session_open(struct session *out, const struct context *, const struct session_spec *,
		 struct error *err);
/*
 * Stop the sandbox. If `failure`, which may be NULL, names no cause, ask the engine what happened
 * and put that in it.
 */
void session_close(struct session *session, struct error *failure);
/* Free a session that has been closed. */
void session_clear(struct session *session);
