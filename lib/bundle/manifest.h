/*
 * repro.json: what a bundle says of its case and of the run that it was packed from. It has nothing
 * of the time or of this machine, so one run always gives the same bytes.
 */
#pragma once

#include "record/public.h"

#define BUNDLE_FORMAT 1
#define BUNDLE_MANIFEST "repro.json"
#define BUNDLE_LARGEST_MANIFEST (32 * MIB)

/* A manifest may be a stranger's. Of `bug` and `run` it has only what manifest.c's tables list. */
struct manifest {
	int64_t format;
	struct recorded_case bug;
	struct cell run;   /* its `sandbox` is never NULL */
	struct map files;  /* the SHA-256 of each, by its path */
	struct strv lacks; /* as options, what the run had that no bundle can give */
	struct strv notes; /* of its packing, in English */
	bool unchecked;	   /* the bundle differs from the run, and was not replayed */
};

/*
 * The manifest of a public record's shown cell, in `environment`. It has no files and no notes yet.
 * The caller owns the result.
 */
struct manifest *manifest_of_record(const struct public_record *public,
				    const struct recorded_environment *environment);
/* Read a manifest, and refuse one that is not whole or is too new. Free *out either way. */
int manifest_read(struct manifest **out, const char *path, struct error *err);
/* The manifest as the text of its file. */
char *manifest_text(const struct manifest *manifest);
/* An independent copy, which the caller owns. */
struct manifest *manifest_copy(const struct manifest *manifest);
/* Free a manifest, which may be NULL. */
void manifest_free(struct manifest **manifest);
#define auto_manifest CLEANUP(manifest_free)

/* Whether a stranger's path is relative, and never goes up. */
bool path_stays_inside(const char *path);
