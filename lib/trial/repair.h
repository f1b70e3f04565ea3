/* An editor's encoding and line ends are not the bug, so we undo what would stop a script. */
#pragma once

#include "base/str.h"

/* Whether a file of this name and text is run by Python. */
bool is_python_source(const char *name, const char *text);
/*
 * Repair the text of a source file, and append a phrase to `repairs` for each change. Returns
 * whether it may now mean something else, because its encoding was a guess and its code is not all
 * ASCII.
 */
bool repair_source(struct str *text, struct strv *repairs, const char *name);
