/* Shared by the files of the bwrap engine. */
#pragma once

#include "engine/bwrap/bwrap.h"

/* ---- arguments.c */

/* Append the command line that starts a sandbox, and the variables that it is started with. */
int bwrap_arguments(struct strv *args, struct strv *env, const struct engine *engine,
		    const struct sandbox_spec *spec, struct error *err);
/* Append the start of that command line: the namespaces, and the host's system folders. */
void bwrap_add_isolation(struct strv *args);
/* A store's folder on the host. */
char *bwrap_store_path(const char *name);

/* ---- python.c */

/* Find the host's Python of a version such as "3.11". out->id stays NULL if there is none. */
void bwrap_find_python(struct image *out, const char *version, int cancel);
/* The folder that holds an interpreter's bin and lib. */
char *python_prefix(const char *interpreter);
