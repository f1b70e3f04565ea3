/* What the search for boundaries hands to the files that describe its result. */
#pragma once

#include "runner/sweep.h"
#include "survey/boundaries.h"

/* One environment of a bisection. */
struct candidate {
	struct env_spec environment; /* with the script's own packages */
	struct variant variant;	     /* the search's last */
	struct variant reference;    /* its first */
	struct error refusal;	     /* has a message if its commit could not be read */
	bool is_tested;
	struct sweep sweep; /* its seeds so far */
	struct cell cell;   /* the same, as a result */
};

/* boundary_record.c */
/* Fill `out` with the record of a finished bisection. */
void record_bisection(struct record *out, const struct boundary_search *search,
		      const struct candidate *candidates, const struct bisection *bisection);
/* A name without the last part of its version: "numpy==2.1" for "numpy==2.1.3". */
char *series_of(const char *name);

/* changes_link.c: the project's page of what changed between two environments, or NULL. */
char *changes_link(const struct recorded_environment *before,
		   const struct recorded_environment *after);
