/* The cells that diagnose and triage run for a purpose, in words. */
#pragma once

#include "record/record.h"

/* The English for a role, such as "on the CPU", for the caller to translate; NULL for no role. */
const char *role_phrase(enum cell_role role);
/*
 * The name of a cell's environment, with the version of the package `subject` if the name lacks
 * that. `subject` may be NULL.
 */
char *role_environment(const struct cell *cell, const char *subject);
/* Append a terminal row for each cell that has a role. `subject` is as above. */
void roles_render(struct str *out, const struct record *record, const char *subject);
