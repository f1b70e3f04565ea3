/*
 * A bundle: one archive with all that is needed to run a case again. docs/bundles.md has the
 * format.
 *
 *   packing.h  making one
 *   unpack.c   a stranger's archive, into a folder
 *   open.c     that folder as a case
 *   place.c    the environment to replay it in
 *   replay.c   the run, and how it compares
 */
#pragma once

#include <locale.h>

#include "record/old.h"
#include "runner/venue.h"

#define BUNDLE_FORMAT 1
#define BUNDLE_MANIFEST "repro.json"
#define BUNDLE_FILES "files"

#define BUNDLE_MOST_BYTES (512 * MIB)
#define BUNDLE_MOST_ENTRIES 10000
#define BUNDLE_DEEPEST 64
#define BUNDLE_LARGEST_MANIFEST (32 * MIB)
/* Past that size, what was packed this many times smaller is a bomb. */
#define BUNDLE_FREE_BYTES (64 * MIB)
#define BUNDLE_MOST_RATIO 200

/* Only plain files and folders, within the limits above, and none outside `folder`. */
int bundle_unpack(const char *path, const char *folder, int cancel, struct error *err);

struct bundle {
	char *scratch;	  /* where it was unpacked */
	json_t *manifest; /* NULL for a plain archive of a folder */
	struct bug_case bug;
	struct expectation expect; /* its own */
	struct recipe recipe;	   /* of a plain archive's requirements.txt */
};

/* `script` chooses among a plain archive's files, and may be NULL. `args` replace its own, if there
 * are any. */
int bundle_open(struct bundle *out, const char *path, const char *script, const struct strv *args,
		int cancel, struct error *err);
/* Fill `expect` from the manifest: what was expected, or else the failure that was recorded. */
int bundle_restore_expectation(struct bundle *bundle, struct error *err);
void bundle_clear(struct bundle *bundle);

/* The operator's side of a replay. */
struct replay_spec {
	const struct trial_plan *plan; /* but for its case and environment */
	struct catalog *catalog;
	const struct catalog_entry *entry; /* NULL for the bundle's own */
	const struct recipe *recipe;
	const struct expectation *expect;
	bool seed_given, gpus_given, may_pull;
};

/* Fails if the bundle's image may not be pulled, or is not to be had. `notes` says how it is not
 * the same. */
int replay_place(struct env_spec *out, struct strv *notes, const struct bundle *,
		 const struct replay_spec *, struct error *err);
/* A second try, after a cell that says nothing. Returns false if there is none to make. */
bool replay_place_again(struct env_spec *venue, const json_t *cell, const struct bundle *,
			const struct replay_spec *);
/* Its `replay` says how the run compares with the recorded one. */
json_t *replay(const struct bundle *, const char *name, const struct replay_spec *);
/* The record of a file that could not be opened. */
json_t *replay_refusal(const char *name, const struct error *why);

/* libarchive converts names by the locale. Ours are UTF-8 for as long as this is in scope. */
struct utf8_scope {
	locale_t ours, before;
};

struct utf8_scope utf8_scope_enter(void);
void utf8_scope_leave(struct utf8_scope *scope);
