/* Looks for the expected texts, expressions and NaN in output as it streams by. */
#pragma once

#include "verdict/expect.h"
#include "verdict/scan.h"

struct sighting {
	char *line;	      /* where it was first seen, or NULL */
	char *in_deprecation; /* a warning that names it, which does not count */
	char *in_file_name;   /* a file's name that has it, which does not count either */
	bool gave_up;	      /* the expression took too much work to tell */
};

/* One for each text, then each regex, then NaN if that is expected. */
struct sightings {
	struct sighting *items;
	size_t count;
	const struct strv
		*command; /* of the run, for its scripts' names; borrowed, and may be NULL */
};

/* Make an empty sighting for each thing that `want` expects in the output. */
void sightings_init(struct sightings *out, const struct expectation *want);
/* Free the sightings. */
void sightings_clear(struct sightings *sightings);

/* One for each stream; they share their sightings. */
struct watch {
	const struct expectation *want;
	struct sightings *sightings;
	struct str window;
	bool starts_mid_line;
};

/* A scan_listener whose context is a struct watch. */
scan_listener watch_listen;
/* Search what is left of a stream that has ended, and free the window. */
void watch_finish(struct watch *watch);
