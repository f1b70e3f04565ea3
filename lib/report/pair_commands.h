/* The commands that take up two cells whose values differ. In each, `bug` is the cells' case. */
#pragma once

#include "record/case.h"
#include "record/cell.h"

/* The `repro compare` command for two cells, on one line. `script` is as typed, and may be NULL. */
char *command_to_compare(const struct cell *reference, const struct cell *other, const char *script,
			 const struct recorded_case *bug);
/* The same for `repro minimize`, if the cells differ only in a setting. It needs a `script`. */
char *command_to_minimize(const struct cell *reference, const struct cell *other,
			  const char *script, const struct recorded_case *bug);
/* The same for `repro bisect`, over the releases of a package; NULL if none suggests itself. */
char *command_to_bisect(const struct cell *reference, const struct cell *other, const char *script,
			const struct recorded_case *bug);
