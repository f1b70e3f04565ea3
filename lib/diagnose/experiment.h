/* The state of one diagnosis, and running its cells. */
#pragma once

#include "diagnose/host_facts.h"
#include "record/record.h"
#include "runner/runner.h"

/* What the operator asked for. All of it is borrowed. */
struct diagnose_options {
	struct runner *runner;
	const struct bug_case *bug;
	const struct trial_settings *settings;
	const struct catalog *catalog;
	const struct catalog_entry *image; /* may be NULL */
	const struct recipe *recipe;
	struct seeds seeds; /* with a count of 0 to choose */
	bool gpus_given;
};

struct diagnosis {
	const struct diagnose_options *options;
	const struct host *host;
	struct record *record;
	struct bug_case bug;		/* borrows the operator's; expects what the host showed */
	struct trial_settings settings; /* borrows the operator's; has the GPU if the host does */

	struct strv direct; /* the packages that the script's own files import */
	char *subject;	    /* the one of them that is under suspicion, or NULL */
	struct strv hidden; /* files that hide a module, and that the clean runs do without */

	struct env_spec clean;
	struct cell clean_cell;
	bool has_hosts_pins; /* no other versions of the script's packages would run it */

	int64_t trials;	  /* of every cell, kept in the record or not */
	struct map built; /* the set of environments that had packages installed */
	bool interrupted;
};

/* Free what a diagnosis owns, which does not include its record. */
void diagnosis_clear(struct diagnosis *diagnosis);
/* Set the finding. The caller translates the format. */
void diagnosis_conclude(struct diagnosis *diagnosis, enum diagnosis_finding_id id,
			const char *format, ...) PRINTF(3, 4);
/* Move a cell into the record, under a role. */
void diagnosis_keep(struct diagnosis *diagnosis, enum cell_role role, struct cell *cell);

/* The seeds for the clean cell. The host's run had none, so one clean run may only be lucky. */
struct seeds diagnosis_first_seeds(const struct diagnosis *diagnosis);
/* The one seed that showed the bug, or else the clean cell's. */
struct seeds diagnosis_one_seed(const struct diagnosis *diagnosis);
/* From that seed on, enough for a clean result not to be luck. */
struct seeds diagnosis_enough_seeds(const struct diagnosis *diagnosis);

/* One cell, by how it departs from the clean one. It owns only its two lists. */
struct experiment {
	const char *name; /* for the operator to see */
	const struct env_spec *environment;
	struct seeds seeds;    /* tried until one shows the bug */
	struct strv variables; /* NAME=VALUE, or NAME+=VALUE to put that first in a path */
	struct strv restored;  /* those of the hidden files that are there after all */
	bool on_cpu;
	bool is_repeat; /* it checks an earlier result, so the journal cannot answer for it */
};

/* Free an experiment's lists. */
void experiment_clear(struct experiment *experiment);
#define auto_experiment CLEANUP(experiment_clear)

/* Run `count` experiments side by side, and overwrite `out[i]` with each one's cell. */
void experiments_run(struct cell *out, struct diagnosis *diagnosis,
		     const struct experiment *experiments, size_t count);
