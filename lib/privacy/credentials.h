/* The files that hold credentials: the one list for the workspace and for bundles. */
#pragma once

#include "base/str.h"

/* Whether this file or folder is where credentials are kept. `relative` is its path in `top`. */
bool is_credential_path(const char *top, const char *relative, bool is_folder);

/*
 * Append the secrets in the credential file at `path`. With `every_value`, also the values that a
 * script could have printed with no sign of what they are. A link or a large file gives none.
 */
void credential_file_values(struct strv *out, const char *path, bool every_value);

/* Append NAME=VALUE for each variable that a file such as .env sets, without quotes. */
void credential_file_settings(struct strv *out, const char *text);
