/*
 * An engine starts sandboxes. It delivers the guest and returns a byte stream to
 * it, and knows nothing of seeds, trials or verdicts.
 */
#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "base/progress.h"
#include "base/str.h"

#define NOBODY 65534	       /* the user and the group */
#define GUEST_VOLUME "/.repro" /* where the guest is put if it cannot be mounted */

/* An engine with no images takes "python:3.N" to mean that interpreter on this machine. */
#define HOST_PYTHON "python:"
/* Where a store appears in a sandbox. */
#define STORE_MOUNT "/opt/repro"
#define STORE_FOLDER STORE_MOUNT "/env"
#define SPARES_FOLDER STORE_FOLDER "/spares"
/* Where the package store appears. Each layer's files are a tree in that folder. */
#define PACKAGES_MOUNT "/opt/repro-packages"
#define PACKAGES_FOLDER PACKAGES_MOUNT "/trees"

/* Engines differ: 1,048,576 on Docker 28, and 1,024 on Docker 29. */
#define USUAL_OPEN_FILES 65536
/* The guest gives a command descriptors just below 200. */
#define FEWEST_OPEN_FILES 256

/* How an image asks to be started. The guest is started in its place. */
struct image_start {
	struct strv entrypoint; /* empty if it has none, or the engine does not say */
	char *folder;
	bool as_root;
};

struct image {
	char *id;	 /* the engine's own name for it; NULL if it is not there */
	char *digest;	 /* the registry's; NULL for an image that came from none */
	char *reference; /* where to fetch it, for an engine that does so at each start */
	char *python;	 /* the interpreter to use, if not the one on its PATH */
	struct image_start start;
};

/* Free what the image's description owns, and zero it. */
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
	bool serves_gpu_run; /* a helper of a GPU run, which may start on the same nodes */
};

/* Whether the request is for any GPU at all. */
static inline bool gpus_wanted(const struct gpu_request *gpus)
{
	return gpus->count || gpus->devices.len;
}

/* With a source, a read-only view of the engine's machine. Without, empty and writable memory. */
struct sandbox_mount {
	char *source, *target;
};

struct blob {
	const char *bytes;
	size_t len;
};

enum network {
	NETWORK_NONE,
	NETWORK_OWN,  /* apart from the host's where the engine can do that */
	NETWORK_HOST, /* so that a proxy or an index on localhost works */
};

struct sandbox;

/* Fills a store afresh, through a guest that has it writable and has the network. */
struct refill {
	int (*run)(const struct refill *, struct sandbox *, struct error *);
};

struct sandbox_spec {
	const struct image *image;
	struct blob guest;
	uid_t uid;
	gid_t gid;
	const struct strv *groups; /* the numbers of more groups for that user; may be NULL */
	int64_t memory, scratch, processes;
	int64_t open_files; /* leave room for the guest to set this limit */
	enum network network;
	/* Calls that the engine's own filter should leave to the guest's; NULL for its default. */
	const struct strv *syscalls;
	const struct gpu_request *gpus;
	const struct sandbox_mount *mounts;
	size_t mount_count;
	/* A folder that the engine keeps between sandboxes, seen as STORE_FOLDER; may be NULL. */
	const char *store;
	bool fills_store; /* create it, and make it writable */
	/* A second store, seen as PACKAGES_FOLDER; may be NULL. */
	const char *package_store;
	/*
	 * The one folder in it that the sandbox may read. The engine shows no other, or else keeps
	 * their names from it. With NULL the store is created, and is all writable.
	 */
	const char *tree;
	const struct refill
		*refill; /* for an engine that forgets stores, to call as a first step; else NULL */
	/* It is for `commit`: its image is writable, and root there may own and change any file. */
	bool becomes_image;
	struct progress *progress; /* for a long wait */
};

/* Whether the sandbox has the whole package store, to write in. */
static inline bool fills_package_store(const struct sandbox_spec *spec)
{
	return spec->package_store && !spec->tree;
}

/* The engine's view of the end. Never evidence about a script. */
struct sandbox_end {
	struct error reason; /* has a message if the engine knows just what happened */
	bool engine_lost;
	bool out_of_memory;
	char *last_words; /* what was printed outside the protocol; may be NULL */
};

/* What repro has made on an engine. */
enum item_kind {
	ITEM_CONTAINER, /* that is not running, and was left behind */
	ITEM_STORE,
	ITEM_IMAGE,
};

struct items {
	struct item {
		char *name;
		int64_t bytes; /* -1 if it is not known */
	} * items;
	size_t count;
};

/* Append an item, with a copy of its name. */
void items_add(struct items *items, const char *name, int64_t bytes);
/* Append the names in a folder that start with `prefix`. The folder need not exist. */
int items_add_folder(struct items *items, const char *folder, const char *prefix,
		     struct error *err);
/* Free the list, and zero it. */
void items_clear(struct items *items);
#define auto_items CLEANUP(items_clear)

struct engine;
struct sandbox {
	struct engine *engine;
};

struct engine_ops {
	/* Find an image and its digest. `reference` is complete: it has a tag or a digest. */
	int (*resolve)(struct image *out, struct engine *, const char *reference, enum resolve_mode,
		       struct progress *, struct error *);
	/*
	 * Whether the registry of `reference` serves the digest that an image found under that name
	 * has. NULL for an engine that gives digests only to images that it pulled.
	 */
	bool (*registry_serves)(struct engine *, const char *reference, const char *digest);
	/* Start the guest. The sandbox carries a byte stream to it. */
	int (*start)(struct sandbox **out, struct engine *, const struct sandbox_spec *,
		     struct error *);
	/* Send all of the bytes. */
	int (*send)(struct sandbox *, struct blob, struct patience, struct error *);
	/* Append at least one byte to `out`. The end of the stream is an error. */
	int (*receive)(struct str *out, struct sandbox *, struct patience, struct error *);
	/* Destroy and free the sandbox. With `out`, first find out what became of it. */
	void (*stop)(struct sandbox_end *out, struct sandbox *);
	/*
	 * Make a copy of `original` in which the sandbox's user can reach those of `paths` that
	 * exist. The sandbox is of `opened` if that has an id, and otherwise of `original`. Returns
	 * 1 with the copy in `opened`, or 0 if there is nothing to open. `opened->reference` is set
	 * if the copy is new. A folder is made readable, or only
	 * passable if its path ends in a slash. NULL for an engine that cannot do this.
	 */
	int (*open_paths)(struct image *opened, struct sandbox *, const struct image *original,
			  const struct strv *paths, struct error *);
	/*
	 * Keep what a sandbox with `becomes_image` has written outside its mounts, as the image
	 * `reference`, which has a tag. NULL for an engine that cannot do this.
	 */
	int (*commit)(struct image *out, struct sandbox *, const char *reference, struct error *);
	/* List containers; stores whose names start with `name`; or the image of that reference. */
	int (*list)(struct items *out, struct engine *, enum item_kind, const char *name,
		    struct error *);
	/* Remove an item. An item that is already gone is no error. */
	int (*remove)(struct engine *, enum item_kind, const char *name, struct error *);
	/* Free the engine's own part. Callers use engine_close(). */
	void (*close)(struct engine *);
};

/* One thread uses an engine at a time. */
struct engine {
	const struct engine_ops *ops;
	int cancel; /* becomes readable to interrupt any call */

	const char *name;    /* as --engine has it */
	const char *product; /* such as "Docker" or "Podman" */
	char *version;	     /* may be NULL */
	char *address;	     /* tells it from other engines; free of credentials */
	char *data_folder;   /* where its images are, if on this machine; may be NULL */
	int64_t memory;	     /* of its machine; on a cluster, the default for each sandbox */
	bool has_images;
	bool is_remote;	     /* it cannot mount our files */
	bool is_cluster;     /* it finds room for sandboxes, and clears away those that are left */
	bool leaves_network; /* NETWORK_NONE is for the guest to enforce */
	bool forgets_stores; /* a store goes with its sandbox, and only its name is kept */
	bool lacks_package_store;
	bool maps_users;       /* rootless: a uid in the sandbox is not that uid on the host */
	bool runs_as_operator; /* whatever its uid in the sandbox, the script has our rights to what
				  it sees */
	char *passed_over;     /* why the default engine was not the one used; may be NULL */
	char *caveat; /* a protection that its last sandbox had to do without; may be NULL */
};

/* The name of bwrap when nobody chose it, and it only stands in for a Docker that is not there. */
#define ENGINE_FALLBACK "fallback"

/*
 * The engine to use: "docker" if it is there now, or else ENGINE_FALLBACK. A command asks once, so
 * that an engine that is lost on the way is never replaced by another.
 */
const char *engine_default(void);
/* Connect to the engine of that name; NULL means engine_default(). */
int engine_open(struct engine **out, const char *name, int cancel, struct error *err);
/* Fail with a usage error unless some engine has that name. */
int engine_check_name(const char *name, struct error *err);
/* After a loss that was no fault of the sandbox's, as by eviction: whether to start another. */
bool engine_retries(const struct error *failure, int attempts);
/* Remove the containers that interrupted runs left behind, as far as that works. */
void engine_sweep(struct engine *engine);
/* Disconnect and free the engine, which may be NULL. */
void engine_close(struct engine **engine);
#define auto_engine CLEANUP(engine_close)

/* For engines: the memory of this machine. */
int64_t local_memory(void);
/* Whether a cause says that the engine is out of reach, so that any other run would fail alike. */
bool engine_is_lost(enum cause cause);
