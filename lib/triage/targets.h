/* The environments that a triage tries, what is installed in each, and over which seeds. */
#pragma once

#include "record/triage.h"
#include "triage/spec.h"

/* One environment to try. It borrows from the case. */
struct target {
	enum cell_role role;
	const char *version;	  /* of the subject; NULL for the newest, or for no subject */
	const struct map *others; /* the versions of other packages; may be NULL */
	const char *day;	  /* after which no package is taken; may be NULL */
	const struct catalog_entry *image; /* the operator's, or NULL */
};

/* The first is the nearest to what the reporter has. They must not be moved. */
struct targets {
	struct target *items;
	size_t count;
	struct map working_versions; /* the claimed ones, but for those that are said to work */
};

/* Whether a run could say anything of the issue. */
bool is_worth_running(const struct triage_case *reported);
/* Choose the targets of a case that is to be run. `out` must be zeroed. */
void targets_choose(struct targets *out, const struct triage_case *reported);
/* Free a list of targets. */
void targets_clear(struct targets *targets);
/* Whether the operator has said where to run, so that the issue's versions do not decide. */
bool targets_are_given(const struct triage_case *reported);

/* Where the subject's release comes from. */
enum release_source {
	FROM_IMAGE, /* the catalog's image of the release, or its wheel if there is no image */
	FROM_WHEEL,
};

/* Replace `out` with the environment spec of a target. */
void target_environment(struct env_spec *out, const struct triage_case *reported,
			const struct target *target, enum release_source source);
/* The operator's settings, suited to a target's image. They borrow from the operator's. */
struct trial_settings target_settings(const struct triage_case *reported,
				      const struct target *target);
/* The seeds to run a target over, as long as no other has shown how rare the bug is. */
struct seeds usual_seeds(const struct triage_case *reported);

/* The subject's name on the index, for the device that is granted. The caller frees it. */
char *subject_distribution(const struct triage_case *reported);
/* Append the packages that the script needs beside the subject, and that it may have. */
void list_other_packages(struct strv *out, const struct triage_case *reported,
			 const struct map *versions);
/* The first toolkit that a script imports, or NULL. */
const struct project *script_toolkit(const struct script *script);
/* Whether the issue gives a version of that toolkit. */
bool claims_toolkit_version(const struct triage_case *reported);
/* Whether the script imports another framework than the subject. */
bool script_has_references(const struct triage_case *reported);
/* Whether an issue may have that package installed. */
bool issue_may_install(const struct triage_spec *spec, const char *package);
