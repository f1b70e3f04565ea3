/* How pip reaches an index from this machine: its files, its variables, and the proxy. */
#pragma once

#include "base/json.h"

struct pip_settings {
	json_t *options;   /* pip's name for each, such as "index-url": its value */
	struct strv proxy; /* NAME=VALUE */
	char *authorities; /* the file of trusted certificates; may be NULL */
	char *netrc;	   /* the logins of the indexes' own hosts, and of no other; may be NULL */
};

/*
 * Read the settings as pip would, keeping only those that say where packages come from.
 * The hosts of `more_indexes` get their logins from .netrc too.
 */
int pip_settings_load(struct pip_settings *out, const struct strv *more_indexes, struct error *err);
/* Free the settings, and leave them empty. */
void pip_settings_clear(struct pip_settings *settings);
#define auto_pip_settings CLEANUP(pip_settings_clear)

/* The value of one of pip's options, such as "trusted-host"; "" if it is not set. */
const char *pip_option(const struct pip_settings *settings, const char *name);
/* The URL of the main index. */
const char *pip_index(const struct pip_settings *settings);
/* Append the folders of this machine that the settings name as sources. */
void pip_local_sources(struct strv *out, const struct pip_settings *settings);
