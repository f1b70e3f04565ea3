/* The client's end of the protocol with the guest, above any engine's byte stream. */
#pragma once

#include <sys/types.h>

#include "engine/engine.h"
#include "wire/wire.h"

struct link {
	struct sandbox *sandbox;
	struct str inbox, outbox;
};

/* Frames are queued, and go out when enough have gathered or an answer is awaited. */
int link_send(struct link *, enum wire_type type, const void *payload, size_t len,
	      struct error *err);
/* The next frame that is not a pulse. The guest's own fault is an error. */
int link_receive(struct wire_frame *out, struct link *, struct error *err);

/* `kind` is "file", "folder" or "link"; `target` is for a link. */
int link_send_entry(struct link *, const char *kind, const char *path, mode_t mode, int64_t mtime,
		    const char *target, struct error *err);
int link_send_data(struct link *, struct blob bytes, struct error *err);

struct command {
	const struct strv *args, *env;
	const char *dir;
	int64_t timeout_ms;
	bool will_collect; /* what it writes will be asked for */
	void (*on_output)(void *context, bool is_stderr, const char *bytes, size_t len);
	void *context;
};

/* Run a command to its end. `result` gets the fields of the guest's report. */
int link_run(struct str *result, struct link *, const struct command *, struct error *err);
int link_unexpected(const struct wire_frame *frame, struct error *err);

/* Stop the sandbox, if there is one. `end` may be NULL. */
void link_close(struct sandbox_end *end, struct link *);
