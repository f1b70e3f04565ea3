/*
 * From a script that shows a bug to the least code that shows it. Each file calls only those below:
 *
 *   minimize.c   the steps in order, and the record
 *   needs.c      the arguments and files that the result can do without
 *   diverging.c  the first and last steps of --expect-different
 *   editing.c    where candidates come from
 *   oracle.c     whether a candidate has the same bug, by warm trials
 *   confirm.c    the same by cold trials, which alone make a result
 *   pairs.c      the trials of a divergence, which are pairs under the recorder
 *   minimizer.c  what those steps share
 *   search.c, lines.c, editor.c and pool.c know nothing of the steps.
 */
#pragma once

#include "record/record.h"
#include "reduce/spec.h"
#include "runner/runner.h"

/*
 * Minimize, and fill `out` with the record. A record with no `minimized` has the cell for which the
 * script was refused. Clear `out` either way.
 */
int minimize_script(struct record *out, struct runner *runner, const struct minimizer_spec *spec,
		    struct error *err);
