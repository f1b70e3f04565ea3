/* Shared by the files of the bwrap engine. */
#pragma once

#include "engine/bwrap/bwrap.h"

/* arguments.c */
int bwrap_arguments(struct strv *args, struct strv *env, const struct engine *,
		    const struct sandbox_spec *, struct error *err);
void bwrap_add_isolation(struct strv *args);
/* A store's folder on the host. */
char *bwrap_store_path(const char *name);

/* python.c: out->id stays NULL if there is no such version */
void bwrap_find_python(struct image *out, const char *version, int cancel);
/* The folder that holds an interpreter's bin and lib. */
char *python_prefix(const char *interpreter);
