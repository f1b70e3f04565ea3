/* The files on their way into a bundle, and the steps that choose, search and write them. */
#pragma once

#include "bundle/bundle.h"
#include "bundle/remark.h"

struct packed {
	char *path; /* in the workspace */
	struct str content;
	bool executable;
	bool is_kept; /* --keep names it, so it goes in as it is */
};

struct packed_files {
	struct packed *items;
	size_t count;
};

struct packing {
	struct packed_files files; /* the script first, if there is one */
	/* Copies, without their secrets, of files that were left out for holding one. */
	struct packed_files spares;
	int64_t bytes;		/* of `files` */
	struct map left_out;	/* for each path, the reason in the operator's language */
	struct remarks changes; /* how the bundle differs from what ran */
	struct remarks notes;
	struct manifest *manifest;
	bool was_checked; /* the bundle was run, and gave the recorded result */
};

/* packing.c */

/* Free the files, and leave the list empty. */
void packed_files_clear(struct packed_files *files);
/* Release all that a packing holds. */
void packing_clear(struct packing *packing);
/* Put the files' hashes and the notes into the manifest, in place of any that it has. */
void packing_update_manifest(struct packing *packing);

/* gather.c */

/*
 * Read the record's script and the files of its folder, as they are. `kept` is what --keep says,
 * and `output` is the bundle's own path, which is never taken.
 */
int packing_gather(struct packing *out, const struct record *record, const struct strv *kept,
		   const char *output, struct error *err);

/* search.c */

/* Beside the private kinds, this bit says that a part of a file could not be read. */
#define NOT_SEARCHED (1U << 31)
/* Teach the scrubber the file's secrets. Returns the kinds that patterns alone found there. */
unsigned file_teach(struct scrubber *scrubber, const struct packed *file);
/* The kinds that the file has of what the scrubber knows. */
unsigned file_recognise(struct scrubber *scrubber, const struct packed *file);
/* Whether it is text in which ASCII is one byte a character, so that parts can be replaced. */
bool is_plain_text(const struct str *content);

/* screen.c */

/* Teach the scrubber the files' secrets, then rewrite or leave out what is private. */
void packing_screen(struct packing *packing, struct scrubber *scrubber, bool has_script);
/* Take the spares in place of the files that they are copies of. */
void packing_take_spares(struct packing *packing);

/* write.c */

/* Fill the empty `out` with the manifest and the files, as the kind of archive that `name` is. */
int packing_write(struct str *out, const struct packing *packing, const char *name,
		  struct error *err);
