/* Putting a command's finished sweeps in its journal, and getting them back in a later attempt. */
#pragma once

#include "env/pin.h"
#include "runner/journal.h"
#include "runner/sweep.h"

/* What the engine has now, asked only when the journal has something to compare it with. */
struct resume_check {
	int cancel;
	struct engine *engine;
	bool engine_was_tried;
	/* The latest image that was looked up, as its cells come one after another. */
	const struct catalog_entry *entry;
	char *pinned_digest, *image_id; /* at most one is set */
};

/* Close the engine, if it was opened. */
void resume_check_clear(struct resume_check *check);

/* Put a sweep in the journal, unless another attempt may do better. */
void resume_save(struct journal *journal, const char *key, const struct sweep *sweep);
/*
 * Replace `sweep` with the journal's, if there is one and it ran on the engine and the image that
 * the request would get now. Returns whether there was.
 */
bool resume_load(struct sweep *sweep, const struct journal *journal, const char *key,
		 const struct cell_request *request, struct resume_check *check);
