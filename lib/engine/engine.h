/*
 * An engine starts sandboxes. It delivers the guest and returns a byte stream to
 * it, and knows nothing of seeds, trials or verdicts.
 */
#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "base/progress.h"
#include "base/str.h"

struct image {
	char *id;     /* the engine's own name for it; NULL if it is not there */
	char *digest; /* the registry's; NULL for an image that came from none */
};

void image_clear(struct image *image);
#define auto_image CLEANUP(image_clear)

enum resolve_mode {
	RESOLVE_LOCAL,	/* look, and leave `id` NULL if it is missing */
	RESOLVE_PULL,	/* ask the registry, and fetch what is missing */
	RESOLVE_DIGEST, /* ask the registry; fetch only if there is no other way to learn the digest
			 */
};

struct gpu_request {
	int count;	     /* -1 for all; 0 for none, or for those listed */
	struct strv devices; /* indexes or UUIDs */
};

static inline bool gpus_wanted(const struct gpu_request *gpus)
{
	return gpus->count || gpus->devices.len;
}

/* With a source, a read-only view of the host. Without, empty and writable memory. */
struct sandbox_mount {
	char *source, *target;
};

struct blob {
	const char *bytes;
	size_t len;
};

struct sandbox_spec {
	const struct image *image;
	struct blob guest;
	uid_t uid;
	gid_t gid;
	int64_t memory, scratch, processes;
	bool network;
	const struct gpu_request *gpus;
	const struct sandbox_mount *mounts;
	size_t mount_count;
};

/* The engine's view of the end. Never evidence about a script. */
struct sandbox_end {
	bool engine_lost;
	bool out_of_memory;
	char *last_words; /* what was printed outside the protocol; may be NULL */
};

struct engine;
struct sandbox {
	struct engine *engine;
};

struct engine_ops {
	/* Find an image and its digest. `reference` is complete: it has a tag or a digest. */
	int (*resolve)(struct image *out, struct engine *, const char *reference, enum resolve_mode,
		       struct progress *, struct error *);
	/* Start the guest. The sandbox carries a byte stream to it. */
	int (*start)(struct sandbox **out, struct engine *, const struct sandbox_spec *,
		     struct error *);
	/* Send all of the bytes. */
	int (*send)(struct sandbox *, struct blob, struct patience, struct error *);
	/* Append at least one byte to `out`. The end of the stream is an error. */
	int (*receive)(struct str *out, struct sandbox *, struct patience, struct error *);
	/* Destroy and free the sandbox. With `out`, first find out what became of it. */
	void (*stop)(struct sandbox_end *out, struct sandbox *);
	/* Remove what interrupted runs left behind. */
	int (*sweep)(struct engine *, struct error *);
	void (*close)(struct engine *);
};

/* One thread uses an engine at a time. */
struct engine {
	const struct engine_ops *ops;
	const char *name;
	char *version;
	int cancel; /* becomes readable to interrupt any call */
};

/* Connect to the engine of that name, or to the default one if `name` is NULL. */
int engine_open(struct engine **out, const char *name, int cancel, struct error *err);
int engine_check_name(const char *name, struct error *err);
void engine_close(struct engine **engine);
#define auto_engine CLEANUP(engine_close)
