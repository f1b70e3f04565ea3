/* What the steps of one diagnosis share. */
#pragma once

#include "diagnose/diagnose.h"
#include "record/old.h"
#include "runner/venue.h"

struct diagnosis {
	const struct diagnose_spec *spec;
	const struct host *host;
	json_t *record;
	struct bug_case bug;		/* borrows the operator's; expects what the host showed */
	struct trial_settings settings; /* likewise */
	struct strv direct;		/* the packages that the script's own files import */
	char *subject;			/* the one of them that is under suspicion, or NULL */
	struct strv hidden; /* files that shadow a module, and that the clean runs do without */
	struct env_spec clean;
	json_t *clean_cell;
	bool has_hosts_pins; /* no other versions of the script's packages would run it */
	json_t *built;	     /* the environments that had packages installed */
	bool interrupted;
};

/* One run's departures from the clean one. */
struct setting {
	const struct env_spec *venue;
	struct strv env;
	struct strv restored; /* those of `hidden` that are there after all */
	bool on_cpu;
};

void setting_clear(struct setting *setting);

/* diagnose.c */
json_t *diagnosis_run(struct diagnosis *, const char *doing, const struct setting *, struct seeds);
/* The seed of the first cell that showed the bug, or else the operator's. */
struct seeds diagnosis_seed(const struct diagnosis *);
/* From that seed on, enough for a clean result not to be luck. */
struct seeds diagnosis_seeds(const struct diagnosis *);
/* Takes the cell. */
const json_t *diagnosis_keep(struct diagnosis *, const char *role, json_t *cell);
void diagnosis_find(struct diagnosis *, const char *id, const char *format, ...) PRINTF(3, 4);

/* clean.c */
void clean_choose_subject(struct diagnosis *);
/* Set `clean` and `clean_cell`. */
void clean_run(struct diagnosis *, struct seeds);
void clean_try_newest(struct diagnosis *);
/* The host's package that provides a module, or NULL. */
const char *host_package_of(const struct host *, const char *module);
/* The one that the script called when it failed, or NULL. */
const char *outermost_package(const struct host *);
/* The module that a run found missing, in full; NULL if it did not fail of that. */
char *missing_module(const json_t *run);

/* differences.c */
enum difference_kind {
	DIFFERENT_FILE,
	DIFFERENT_PACKAGE,
	DIFFERENT_VARIABLE
};

struct differences {
	struct difference {
		enum difference_kind kind;
		const char *name, *host, *clean; /* borrowed; the last two may be NULL */
		int rank;			 /* the likeliest is 0 */
		const char *stuck;		 /* why it cannot be moved, or NULL */
	} * items;
	size_t count;
};

#define RANK_NOT_IMPORTED 4

void differences_list(struct differences *out, const struct diagnosis *);
json_t *difference_describe(const struct difference *);
/* What no run could take over from the host. `differences` may be empty. */
json_t *differences_remaining(const struct differences *, const struct diagnosis *);

/* blame.c: makes the finding. `shown` gets the setting that showed the bug, if one did. */
void blame(struct diagnosis *, struct env_spec *venue, struct setting *shown);

/* culprits.c: `cause_of` numbers from 1 the causes, each of which brings the failure about alone */
#define MOST_CAUSES 3
void culprits_announce(struct diagnosis *, const struct differences *, const int *cause_of);

/* variations.c */
void variations_try(struct diagnosis *, const struct setting *shown);
