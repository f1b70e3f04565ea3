/* The commands by which someone else runs what a cell ran. In each, `bug` is the cell's case. */
#pragma once

#include "env/catalog.h"
#include "record/case.h"
#include "record/cell.h"

/* A `repro run` command. An image is given by its name only if `catalog` has that name. */
char *command_with_repro(const struct cell *cell, const struct recorded_case *bug,
			 const struct catalog *catalog);
/* The `repro compare` command for two cells, on one line. `script` is as typed, and may be NULL. */
char *command_to_compare(const struct cell *reference, const struct cell *other, const char *script,
			 const struct recorded_case *bug);
/* The same for `repro minimize`, if the cells differ only in a setting. It needs a `script`. */
char *command_to_minimize(const struct cell *reference, const struct cell *other,
			  const char *script, const struct recorded_case *bug);
/* The same for `repro bisect`, over the releases of a package; NULL if none suggests itself. */
char *command_to_bisect(const struct cell *reference, const struct cell *other, const char *script,
			const struct recorded_case *bug);
/* A `docker run` command, for someone who lacks repro. */
char *command_with_docker(const struct cell *cell, const struct recorded_case *bug);
/* Whether nothing was said of what the bug looks like, so that any failure counted as the bug. */
bool expects_any_failure(const struct recorded_expectation *expect);
