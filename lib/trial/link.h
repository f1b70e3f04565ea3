/* The client's end of the protocol with the guest, above any engine's byte stream. */
#pragma once

#include <sys/types.h>

#include "base/process.h"
#include "engine/engine.h"
#include "wire/wire.h"

struct link;

/* A command's terminal, which is the operator's. */
struct terminal {
	int rows, columns;
	int wake; /* readable when there is input or a new size, or on an interrupt */
	/* The command is about to start. */
	void (*on_start)(struct terminal *);
	/* Pass on what there is, with link_send(). */
	int (*on_wake)(struct terminal *, struct link *, struct error *);
};

struct link {
	struct terminal *terminal; /* of the command that is running */
	struct sandbox *sandbox;
	bool is_borrowed; /* the sandbox is not ours to stop */
	struct str inbox, outbox;
};

/* Queue a frame. Frames go out when enough have gathered, or an answer is awaited. */
int link_send(struct link *, enum wire_type type, const void *payload, size_t len,
	      struct error *err);
/* Wait for the next frame that is not a pulse. The guest's own fault is an error. */
int link_receive(struct wire_frame *out, struct link *, struct error *err);

/* Have the guest create something. `kind` is "file", "folder" or "link"; `target` is a link's. */
int link_send_entry(struct link *, const char *kind, const char *path, mode_t mode, int64_t mtime,
		    const char *target, struct error *err);
/* Send what `fd` holds as the content of the file that an entry began. `name` is for errors. */
int link_send_content(struct link *, int fd, const char *name, struct error *err);
/* Send a whole file from memory. */
int link_send_file(struct link *, const char *path, mode_t mode, struct blob content,
		   struct error *err);

struct command {
	const struct strv *args, *env;
	const char *dir;
	int64_t timeout_ms;
	int64_t grace_ms;	   /* after the timeout, to show that it is only slow; may be 0 */
	const int64_t *seed;	   /* for the kernel's entropy; NULL to leave that alone */
	bool serves;		   /* it is a fork server, and the result comes when it is ready */
	bool will_collect;	   /* what it writes will be asked for */
	bool samples_memory;	   /* the result is to have a memory_log */
	const char *input;	   /* a file in the sandbox; NULL for none */
	struct terminal *terminal; /* NULL for pipes */
	output_handler *on_output;
	void *context;
};

/* Run a command to its end. `result` gets the fields of the guest's report. */
int link_run(struct str *result, struct link *, const struct command *, struct error *err);
/*
 * As link_run(), for a trial of the fork server's. Of the command, only the seed, the timeout and
 * the output handler are used.
 */
int link_fork(struct str *result, struct link *, const struct command *, bool new_files,
	      struct error *err);
/* Fill `err` for a frame that the protocol does not allow here. Returns -1. */
int link_unexpected(const struct wire_frame *frame, struct error *err);

/* Stop the sandbox, if there is one. `end` may be NULL. */
void link_close(struct sandbox_end *end, struct link *);
