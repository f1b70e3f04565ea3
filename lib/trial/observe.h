/* Turns a command's output and the guest's report into an observation. */
#pragma once

#include "trial/capture.h"
#include "verdict/observation.h"

struct observer {
	struct observation *seen;
	const struct expectation *want;
	struct scanner *scanners[2]; /* standard output, standard error */
	struct watch watches[2];
	struct capture last_words[2];
};

/* Begin to fill `seen`. The observer must stay where it is until it is finished. */
void observer_start(struct observer *out, struct observation *seen, const struct expectation *want);
/* Take in the next piece of the command's output. */
void observer_feed(struct observer *observer, bool is_stderr, const char *bytes, size_t len);
/*
 * Complete the observation, and free the observer. `report` holds the fields of the guest's result;
 * it is empty if none came.
 */
void observer_finish(struct observer *observer, const struct str *report);
