/* Which of its arguments, and of the files beside it, the result still needs. */
#pragma once

#include "reduce/minimizer.h"

/*
 * Leave out of the minimizer's case the arguments and files that the result can do without. Append
 * the other files to `files`; a folder that is needed whole ends with a slash.
 */
int needs_find(struct strv *files, struct minimizer *minimizer, struct error *err);
