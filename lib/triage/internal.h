/* What the steps of one triage share. */
#pragma once

#include "issue/claim.h"
#include "record/old.h"
#include "runner/venue.h"
#include "triage/triage.h"

struct stage {
	const char *role;
	const char *version;		   /* of the subject; NULL for the newest, or for none */
	const json_t *others;		   /* the versions of other packages; may be NULL */
	const struct catalog_entry *given; /* the operator's image, or NULL */
	struct env_spec venue;		   /* where it ran */
	json_t *cell;			   /* NULL if it did not */
};

struct triage {
	const struct triage_spec *spec;
	struct claim claim;
	const struct script *script; /* the one that is run; NULL if there is none */
	struct bug_case bug;
	struct stage *stages; /* the first is the nearest to what the reporter has */
	size_t stage_count;
	json_t *working; /* the claimed versions, but for those that are said to work */
	json_t *record;
};

/* triage.c */
void triage_use_script(struct triage *, const struct script *);

/* stages.c */
void stages_plan(struct triage *);
/* Whether the operator has said where to run. */
bool stages_are_given(const struct triage *);
/* The subject's name on the index, for the device that is granted. */
char *subject_distribution(const struct triage *);
/* Without `by_image`, wheels even if the catalog has an image. */
void stage_place(struct env_spec *out, const struct triage *, const struct stage *, bool by_image);
/* Those that the script needs beside the subject, and that it may have. */
void list_packages(struct strv *out, const struct triage *, const json_t *versions);
/* Whether the issue may have that package installed. */
bool may_install(const struct triage *, const char *package);

/* runs.c */
struct seeds triage_seeds(const struct triage *);
void runs_make(struct triage *);
/* The stage whose cell has the bug, or NULL. */
const struct stage *stage_with_bug(const struct triage *);

/* evidence.c */
void make_inconclusive(json_t *cell, enum cause cause, const char *why, const char *next);
/* Make a clean cell inconclusive if it could not have shown the bug. */
void doubt_cell(const struct triage *, json_t *cell);
/* Whether the cell has the reported bug, and not just any failure. */
bool shows_bug(const struct triage *, const json_t *cell);
/* The clean runs after which a bug that `bad` shows is not absent by luck. */
int64_t runs_to_clear(const struct triage *, const json_t *bad);

/* conclude.c */
/* Why the script is not even to be run, as a conclusion; NULL if it is. */
const char *reason_not_to_run(const struct triage *);
void conclude_triage(struct triage *);

/* further.c */
void triage_bisect(struct triage *, const struct stage *bad);
void triage_minimize(struct triage *, const struct stage *bad);

/* backlog.c: what likely duplicates share; NULL if the failure says too little */
char *triage_signature(const struct triage *, const json_t *failure);
