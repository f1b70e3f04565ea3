/* Output names files whatever happens in a run, so a word within such a name is no symptom. */
#pragma once

#include "base/pattern.h"

/*
 * Find the first name of a file or a module that overlaps `word`, in the line of `text` where that
 * starts. `command` is the run's, or NULL: a logger prints the names of its scripts without their
 * endings. Only names that start at `from` or later count. Returns whether there is one.
 */
bool find_file_name(struct span *name, const char *text, size_t len, struct span word, size_t from,
		    const struct strv *command);
/* Whether an expected text or expression asks for this file, by a folder or by its ending. */
bool asks_for_file(const char *expected, const char *name);
