/* .reproignore: what stays out of the sandbox, in the syntax of .gitignore. */
#pragma once

#include "base/error.h"
#include "base/str.h"

#define IGNORE_FILE ".reproignore"

/* Append the folder's rules, if it has any. */
int ignore_load(struct strv *rules, const char *folder, struct error *err);
/* Whether the rules leave out `path`, which is relative to their folder. */
bool is_ignored(const struct strv *rules, const char *path, bool is_folder);
