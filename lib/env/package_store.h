/*
 * The package store: one store for each user of an engine, in which each wheel is unpacked once.
 * A layer's files are a tree of hard links in it. installer/store.py keeps what is inside.
 *
 * Whoever uses or builds such a layer holds the package store's lock shared.
 */
#pragma once

#include "engine/engine.h"

/* The name of this user's package store. */
char *package_store_name(const struct engine *engine);
/*
 * The name of the folder in it that holds the tree of that layer; with NULL, of the folder that
 * holds the packages. A script cannot work out the one from the other.
 */
char *package_store_folder(const struct engine *engine, const char *layer_store);
/* Take the lock shared, waiting for anyone who is removing the store. */
int package_store_hold(int *lock, const struct engine *engine, struct error *err);

/* What installers have last said of the store. */
struct package_store_notes {
	int64_t bytes;	    /* -1 if it is not known */
	struct strv images; /* on which they ran, as the engine's resolve() takes them */
};

/* Read the notes. */
void package_store_read_notes(struct package_store_notes *out, const struct engine *engine);
/* Note the store's size, and an image on which an installer ran. This may fail in silence. */
void package_store_note(const struct engine *engine, int64_t bytes, const char *image);
/* Free the notes. */
void package_store_notes_clear(struct package_store_notes *notes);
#define auto_package_store_notes CLEANUP(package_store_notes_clear)
