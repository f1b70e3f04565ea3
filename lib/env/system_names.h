/* The names of Debian's and Ubuntu's packages: which are valid, and which has a library or a
 * command. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* Append a package's name, once. Anything else, which apt could read as more, is ERROR_USAGE. */
int system_names_add(struct strv *names, const char *name, struct error *err);
/* The same for each of `more`, which may be a stranger's. */
int system_names_add_all(struct strv *names, const struct strv *more, struct error *err);
/* Append, once each, what frameworks.conf lists for the projects of these pip requirements. */
void system_names_add_implied(struct strv *names, const struct strv *requirements);

/*
 * The packages that bring a shared library or a command, with spaces between them; NULL if they are
 * not known. Only the last part of a path counts.
 */
const char *system_names_with_file(const char *file);
/* Such a list as options: "--system gcc --system libc6-dev". */
char *system_names_as_options(const char *names);
/* "; did you mean ...?" for a name that is no package, or "". `known` may be empty. */
char *system_names_suggest(const char *typed, const struct strv *known);
