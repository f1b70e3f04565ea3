/* Image names of the form FRAMEWORK-VERSION-cpu, which mean a release whether it is listed or not.
 */
#pragma once

#include "env/catalog.h"

/* The framework or library that a name's first word means, such as "tf"; NULL if none. */
const struct project *project_of_image_word(const char *word);
/* Whether `name` is FRAMEWORK-VERSION-cpu or FRAMEWORK-VERSION-gpu. */
bool is_release_name(const char *name);

/*
 * What a release's name means, if no file lists that name: a new entry that has wheels in place of
 * an image, or the GPU image of exactly that release. The catalog owns it. Fails with ERROR_USAGE.
 */
int catalog_add_release(const struct catalog_entry **out, struct catalog *, const char *name,
			struct error *err);

/*
 * The listed entry that says best what goes with a release: the last of its series or of an earlier
 * one, or else the first. NULL if the catalog has no release of the project for that device.
 */
const struct catalog_entry *catalog_nearest_release(const struct catalog *, const struct project *,
						    const char *version, bool gpu);
