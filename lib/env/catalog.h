/* The catalog: names for images, from the built-in, the user's and the project's images.conf. */
#pragma once

#include "base/map.h"
#include "framework/framework.h"

struct catalog_entry {
	char *name;
	char *image; /* a reference; NULL for an unlisted release, whose `pip` goes on a Python
			image */
	bool gpu;
	bool redefined; /* the project changed what a known name means */
	char *cpu;	/* the entry to suggest where there is no GPU; may be NULL */
	struct strv aliases;
	struct strv fallbacks; /* other registries that have the image, each as HOST[/PREFIX] */
	struct strv with;      /* requirements that the image lacks, and is always given */
	char *oldest_gpu; /* the lowest capability with kernels, if above its CUDA's; may be NULL */
	/* For an engine with no images: */
	struct strv pip;     /* the framework's wheel, then what else its image has */
	char *pip_otherwise; /* for the first of those, if the index lacks it; may be NULL */
	char *python;	     /* the interpreter; NULL to choose one that has the wheels */
	char *origin;	     /* "FILE:LINE"; NULL for what no file names */
};

struct catalog {
	struct catalog_entry **entries; /* in version order */
	size_t count;
	struct map registry_mirrors; /* see mirror.h */
	char *project; /* the folder of the project's images.conf or images.lock, or NULL */
};

/*
 * The nearest folder, from the current one, that has an images.conf or an images.lock; NULL if
 * there is none. The search goes up to the root of a repository, but never into a folder such as
 * /tmp, where anyone can plant a file.
 */
char *catalog_find_project(void);
/*
 * Read the built-in text, then the user's file, then the file of the project that the current
 * folder is in.
 */
int catalog_load(struct catalog *out, const char *built_in, struct error *err);
/* Extend the catalog by one file's text. `origin` names the file in errors. */
int catalog_add_text(struct catalog *catalog, const char *text, const char *origin,
		     struct error *err);
/* Set a mirror as --mirror gives it: "HOST" for Docker Hub, or "REGISTRY=HOST". */
int catalog_set_mirror(struct catalog *catalog, const char *option, struct error *err);
/* Free the catalog and its entries, and leave it empty. */
void catalog_clear(struct catalog *catalog);
#define auto_catalog CLEANUP(catalog_clear)

/* The entry with that name or alias; NULL if there is none. */
const struct catalog_entry *catalog_find(const struct catalog *catalog, const char *name);

/* The entry if it has an image of its own; NULL for an unlisted release, and for NULL. */
static inline const struct catalog_entry *entry_with_image(const struct catalog_entry *entry)
{
	return entry && entry->image ? entry : NULL;
}

/* The version of `project` that an entry is the image of, or NULL. */
const char *entry_release(const struct catalog_entry *entry, const struct project *project);

/* As entry_release(), but a GPU variant goes by the entry that it names as `cpu`. */
const char *catalog_release(const struct catalog *, const struct catalog_entry *,
			    const struct project *);

/* Entries that live as long as their catalog. The caller frees `items`. */
struct selection {
	const struct catalog_entry **items;
	size_t count;
};

/* Free the selection, but not its entries. */
static inline void selection_clear(struct selection *selection)
{
	free(selection->items);
}
#define auto_selection CLEANUP(selection_clear)

/*
 * Append what the user means by `name`: an entry, those that a glob matches, an unlisted
 * release or a bare reference. The last two join the catalog without an origin. Fails with
 * ERROR_USAGE.
 */
int catalog_select(struct selection *out, struct catalog *catalog, const char *name,
		   struct error *err);
