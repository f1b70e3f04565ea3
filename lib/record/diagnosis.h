/* What a diagnosis adds to its record. */
#pragma once

#include "record/cell.h"

/* What a diagnosis concludes. docs/locate.md explains each. */
enum diagnosis_finding_id {
	DIAGNOSIS_NONE,
	DIAGNOSIS_CULPRIT,
	DIAGNOSIS_CLEARED,
	DIAGNOSIS_PACKAGES,
	DIAGNOSIS_UNEXPLAINED,
	DIAGNOSIS_PREREQUISITE,
	DIAGNOSIS_HOST_PASSES,
	DIAGNOSIS_UNKNOWN,
	DIAGNOSIS_COUNT
};

/* A finding's id in a record, such as "host-passes"; NULL for DIAGNOSIS_NONE. */
const char *diagnosis_finding_id_name(enum diagnosis_finding_id value);
/* Whether a finding says where the fault lies. */
bool diagnosis_finding_is_answer(enum diagnosis_finding_id id);

struct diagnosis_finding {
	enum diagnosis_finding_id id;
	char *text;
};

/* A difference of the host's that brings the failure about. */
struct culprit {
	/* Its name is in exactly one of these, and the others are NULL. */
	char *package;
	char *variable;
	char *file;
	/* Its version or value on each side; NULL where there is none. */
	char *host;
	char *clean;
};

/* The operator's machine, and the script's run on it. */
struct recorded_host {
	char *executable; /* the interpreter */
	char *python;	  /* its version */
	struct map packages;
	struct map variables; /* those that frameworks heed; a secret's value is NULL */
	struct gpus gpus;
	char *cuda, *driver_cuda, *driver, *system; /* each may be NULL */

	struct recorded_failure *failure; /* NULL after a clean end */
	struct strv evidence;
	struct str output;
	struct str errors;
	int64_t duration_ms;
	struct strv created; /* the paths that the run added to the script's folder */
};

/* One trial of the search. */
struct diagnosis_step {
	struct strv moved; /* the names of the differences */
	enum verdict verdict;
	char *summary;
};

/* What no run could take over from the host. */
struct unmoved_difference {
	char *name;
	char *host, *clean; /* its value on each side; NULL where there is none */
	char *why;	    /* it is listed; NULL if the values say it all */
};

struct diagnosis_part {
	struct recorded_host host;
	struct diagnosis_step *steps;
	size_t step_count;
	struct strv fix; /* for each culprit, the command that mends it */
	struct unmoved_difference *differences;
	size_t difference_count;
	struct diagnosis_finding finding;
	char *subject;	/* the package under suspicion; may be NULL */
	int64_t builds; /* how many environments had packages installed */
};

extern const struct type culprit_type, recorded_host_type, diagnosis_part_type;
