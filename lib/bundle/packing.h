/*
 * Making a bundle of a record.
 *
 *   gather.c    which files go in
 *   search.c    what is private in a file
 *   screen.c    taking that out
 *   manifest.c  repro.json
 *   check.c     running what was changed, to see that it still gives the recorded result
 *   pack.c      those steps in turn, and the archive
 */
#pragma once

#include "bundle/bundle.h"
#include "record/public.h"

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

void packed_files_clear(struct packed_files *files);

struct packing {
	struct packed_files files; /* the script first, if there is one */
	/* Copies, without their secrets, of files that were left out for holding one. */
	struct packed_files spares;
	int64_t bytes;	  /* of `files` */
	json_t *left_out; /* {path, why} */
	struct strv notes;
	struct strv changes; /* how it differs from what ran, as phrases */
	bool was_checked;    /* it was run, and gave the recorded result */
};

/* The operator's side of a check. The plan lacks its case and its environment. */
struct checker {
	const struct trial_plan *plan;
	struct catalog *catalog;
	const struct recipe *recipe; /* for packages that a bundle cannot name */
	bool gpus_given;
};

struct pack_spec {
	const json_t *record;
	const char *output;	       /* the kind of archive follows from this name */
	const struct strv *kept;       /* values, names and files that are not private */
	const struct checker *checker; /* NULL to write a changed bundle unchecked */
};

/* Write the bundle, unless it fails its check. *manifest is what was written. */
int bundle_pack(struct packing *out, json_t **manifest, const struct pack_spec *spec,
		struct error *err);
void packing_clear(struct packing *packing);

/* check.c */

enum check_result {
	CHECK_SAME,
	CHECK_DIFFERS,
	CHECK_IMPOSSIBLE, /* it could not be run here */
};

struct check {
	enum check_result result;
	bool needs_stand_ins; /* it passed with each withheld variable set to REMOVED */
	struct error why;     /* unless it passed: what happened instead. It may be private */
};

/* Append, as phrases, how the script, command and variables of a public record differ. */
void list_case_changes(struct strv *out, const json_t *record,
		       const struct old_public_record *public);
/* Run an opened bundle of `record`, with and without stand-ins for its withheld variables. */
void check_bundle(struct check *out, const struct bundle *bundle, const json_t *record,
		  const struct checker *checker);
/* The same for the script that a public record shows, among the files of the run's folder. */
void check_public_script(struct check *out, const json_t *record,
			 const struct old_public_record *public, const struct checker *checker);
void check_clear(struct check *check);

/* The rest is for the files named above. */

/* gather.c: read the script and the folder's files, as they are. */
int packing_gather(struct packing *out, const struct pack_spec *spec, struct error *err);
/* Add to `left_out`. */
void packing_leave_out(struct packing *packing, const char *path, const char *why);

/* search.c: beside the private kinds, this bit says that a part of a file could not be read. */
#define NOT_SEARCHED (1U << 31)
/* Teach the scrubber the file's secrets. Returns the kinds that patterns alone found there. */
unsigned file_teach(struct scrubber *scrubber, const struct packed *file);
/* The kinds that the file has of what the scrubber knows. */
unsigned file_recognise(struct scrubber *scrubber, const struct packed *file);
/* Whether it is text in which ASCII is one byte a character, so that parts can be replaced. */
bool is_plain_text(const struct str *content);

/* screen.c: teach the scrubber the files' secrets, then rewrite or leave out what is private. */
void packing_screen(struct packing *packing, struct scrubber *scrubber, bool has_script);
/* Take the spares in place of the files that they are copies of. */
void packing_take_spares(struct packing *packing);

/* manifest.c: that of the record's shown cell, with no files or notes. */
json_t *manifest_describe(const struct old_public_record *public, const json_t *environment);
/* Add the files' hashes and the packing's notes. */
void manifest_add_files(json_t *manifest, const struct packing *packing);
