/* What a diagnosis adds to its record. */
#pragma once

#include "record/cell.h"

/* What a diagnosis concludes. */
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

/* The id that a record has for it; NULL for DIAGNOSIS_NONE. */
const char *diagnosis_finding_id_name(enum diagnosis_finding_id value);

struct diagnosis_finding {
	enum diagnosis_finding_id id;
	char *text;
};

/* One of the first three is set. Either value may be NULL. */
struct culprit {
	char *package;
	char *variable;
	char *file;
	char *host;
	char *clean;
};

/* The operator's machine, and the script's run on it. */
struct recorded_host {
	char *python;
	struct map packages;
	char *cuda;
	char *driver_cuda;
	struct gpus gpus;
	struct map variables;
	char *executable;
	char *system;
	char *driver;
	struct recorded_failure *failure; /* NULL after a clean end */
	struct strv evidence;
	struct str output;
	struct str errors;
	int64_t duration_ms;
	struct strv created;
};

/* One trial of the search. */
struct diagnosis_step {
	struct strv moved;
	enum verdict verdict;
	char *summary;
};

/* What no run could take over from the host. */
struct unmoved_difference {
	char *name;
	char *host;
	char *clean;
	char *why;
};

struct diagnosis_part {
	struct recorded_host host;
	struct diagnosis_step *steps;
	size_t step_count;
	struct strv fix;
	struct unmoved_difference *differences;
	size_t difference_count;
	struct diagnosis_finding finding;
	char *subject; /* may be NULL */
	int64_t builds;
};

extern const struct type culprit_type, recorded_host_type, diagnosis_part_type;
