/* --downloads: one trial with the network, whose new files every later trial gets. */
#pragma once

#include "record/downloads.h"
#include "runner/runner.h"

/* A zeroed one has none. */
struct downloads {
	char *archive; /* in the cache */
	struct downloaded_files files;
};

/*
 * Find what the request's script downloaded before, or else run it with the network. If that run
 * was cut short, this fails and keeps nothing.
 */
int downloads_obtain(struct downloads *out, struct runner *runner,
		     const struct cell_request *request, struct progress *progress,
		     struct error *err);
/* Free the members. The archive stays. */
void downloads_clear(struct downloads *downloads);
