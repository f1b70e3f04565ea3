/* What a stranger's script may use, and what the operator has granted it. */
#pragma once

#include "engine/engine.h"

struct limits {
	int64_t timeout_ms;
	int64_t memory;
	int64_t scratch; /* for each writable folder, /dev/shm included; all count as memory */
	int64_t processes;
	int64_t open_files;  /* of each process */
	int64_t kept_output; /* of each stream, in the record */
	int64_t copy;	     /* of the script's folder; the rest is mounted read-only */
	int64_t sharers;     /* sandboxes that split the default memory between them; 0 for one */
	bool chosen;	     /* the operator set the memory, scratch or process limit */
};

#define DEFAULT_KEPT_OUTPUT (256 * KIB)

/* What all of our sandboxes together may use. */
int64_t limits_memory_budget(const struct engine *engine);
/* Give each limit that is zero its default on that engine. */
void limits_complete(struct limits *limits, const struct engine *engine, bool expects_hang);

struct identity {
	uid_t uid;
	gid_t gid;
};

/* Who the script runs as: never root, and if possible someone who can read `folder`. */
struct identity identity_for(const struct engine *engine, const char *folder);
/* Whose rights on the host the script's user has. */
struct identity identity_on_host(const struct engine *engine, const char *folder);
