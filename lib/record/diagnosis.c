#include "record/diagnosis.h"

const char *diagnosis_finding_id_name(enum diagnosis_finding_id value)
{
	static const char *const names[DIAGNOSIS_COUNT] = {
		[DIAGNOSIS_CULPRIT] = "culprit",	   [DIAGNOSIS_CLEARED] = "cleared",
		[DIAGNOSIS_PACKAGES] = "packages",	   [DIAGNOSIS_UNEXPLAINED] = "unexplained",
		[DIAGNOSIS_PREREQUISITE] = "prerequisite", [DIAGNOSIS_HOST_PASSES] = "host-passes",
		[DIAGNOSIS_UNKNOWN] = "unknown",
	};

	return names[value];
}

bool diagnosis_finding_is_answer(enum diagnosis_finding_id id)
{
	return id != DIAGNOSIS_NONE && id != DIAGNOSIS_HOST_PASSES && id != DIAGNOSIS_UNKNOWN;
}

static const char *name_diagnosis_finding_id(int value)
{
	return diagnosis_finding_id_name(value);
}

static const struct type diagnosis_finding_id_type =
	ENUM_TYPE(name_diagnosis_finding_id, DIAGNOSIS_COUNT, DIAGNOSIS_NONE);

/* clang-format off */
static const struct type diagnosis_finding_type = STRUCT_TYPE(struct diagnosis_finding,
	FIELD_OF("id", struct diagnosis_finding, id, &diagnosis_finding_id_type, 0),
	FIELD(struct diagnosis_finding, text, 0));

const struct type culprit_type = STRUCT_TYPE(struct culprit,
	FIELD(struct culprit, package, NULLABLE | OPTIONAL),
	FIELD(struct culprit, variable, NULLABLE | OPTIONAL),
	FIELD(struct culprit, file, NULLABLE | OPTIONAL),
	FIELD(struct culprit, host, NULLABLE),
	FIELD(struct culprit, clean, NULLABLE));

const struct type recorded_host_type = STRUCT_TYPE(struct recorded_host,
	FIELD(struct recorded_host, python, NULLABLE),
	FIELD(struct recorded_host, packages, 0),
	FIELD(struct recorded_host, cuda, NULLABLE),
	FIELD(struct recorded_host, driver_cuda, NULLABLE),
	FIELD_OF("gpus", struct recorded_host, gpus, LIST_OF(&gpu_type), 0),
	FIELD(struct recorded_host, variables, 0),
	FIELD(struct recorded_host, executable, NULLABLE | OPTIONAL),
	FIELD(struct recorded_host, system, NULLABLE | OPTIONAL),
	FIELD(struct recorded_host, driver, NULLABLE | OPTIONAL),
	FIELD_OF("failure", struct recorded_host, failure, POINTER_TO(&recorded_failure_type), 0),
	FIELD(struct recorded_host, evidence, 0),
	FIELD_AS("stdout", struct recorded_host, output, 0),
	FIELD_AS("stderr", struct recorded_host, errors, 0),
	FIELD(struct recorded_host, duration_ms, 0),
	FIELD(struct recorded_host, created, 0));

static const struct type diagnosis_step_type = STRUCT_TYPE(struct diagnosis_step,
	FIELD(struct diagnosis_step, moved, 0),
	FIELD_OF("verdict", struct diagnosis_step, verdict, &verdict_type, 0),
	FIELD(struct diagnosis_step, summary, 0));

static const struct type unmoved_difference_type = STRUCT_TYPE(struct unmoved_difference,
	FIELD(struct unmoved_difference, name, 0),
	FIELD(struct unmoved_difference, host, NULLABLE),
	FIELD(struct unmoved_difference, clean, NULLABLE),
	FIELD(struct unmoved_difference, why, NULLABLE));

const struct type diagnosis_part_type = STRUCT_TYPE(struct diagnosis_part,
	FIELD_OF("host", struct diagnosis_part, host, &recorded_host_type, 0),
	FIELD_OF("steps", struct diagnosis_part, steps, LIST_OF(&diagnosis_step_type), 0),
	FIELD(struct diagnosis_part, fix, 0),
	FIELD_OF("differences", struct diagnosis_part, differences, LIST_OF(&unmoved_difference_type), 0),
	FIELD_OF("finding", struct diagnosis_part, finding, &diagnosis_finding_type, 0),
	FIELD(struct diagnosis_part, subject, NULLABLE),
	FIELD(struct diagnosis_part, builds, 0));
/* clang-format on */
