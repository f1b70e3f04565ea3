/*
 * A system image is a copy of an image with more of its distribution's packages. A manifest in the
 * user's data folder says what is in it, and is how `repro gc` knows that it is ours.
 *
 * shared_build.h says how processes share a system image.
 */
#pragma once

#include "base/map.h"
#include "engine/engine.h"

/* What came of adding packages to an image. */
struct system_contents {
	char *image_id; /* of the copy; NULL if the image lacked nothing, or on a failure */
	struct map
		installed; /* the version of each package that was named, or that came with one */
	char *failure;	   /* why packages that a run can do without are not there; may be NULL */
};

struct system_image {
	char *reference; /* of the copy; NULL if none was sought */
	struct system_contents contents;
	int lock;
	bool is_new; /* this call built the copy */
};

struct system_request {
	const char *base_id;
	const struct strv *packages;
	bool rebuild;
	bool is_optional; /* a failure to install is no error, and is not tried again for a while */
	/* Make the copy under `reference`, if the image lacks anything, and fill `out`. */
	int (*build)(struct system_contents *out, const char *reference, void *context,
		     struct error *);
	void *context;
};

/* Find the copy or build it, waiting for any other process that is doing so. */
int system_image_obtain(struct system_image *out, struct engine *, const struct system_request *,
			struct progress *, struct error *err);
/* Release the copy, which stays on the engine, and leave the struct empty. */
void system_image_clear(struct system_image *image);

/* This user's copies on the engine, finished or not, each with what it adds to its base's size. */
int system_image_list(struct items *out, struct engine *engine, struct error *err);
/* Remove the copy of that reference. Fails with ERROR_PASSING if it is in use. */
int system_image_remove(struct engine *engine, const char *reference, struct error *err);
