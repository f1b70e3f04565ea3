#include "record/triage.h"

const char *conclusion_name(enum conclusion value)
{
	static const char *const names[CONCLUSION_COUNT] = {
		[CONCLUSION_CONFIRMED] = "confirmed",
		[CONCLUSION_FIXED] = "fixed",
		[CONCLUSION_REGRESSION] = "regression",
		[CONCLUSION_FAILS_DIFFERENTLY] = "fails-differently",
		[CONCLUSION_NOT_REPRODUCED] = "not-reproduced",
		[CONCLUSION_NEEDS_GPU] = "needs-gpu",
		[CONCLUSION_NEEDS_INFORMATION] = "needs-information",
		[CONCLUSION_UNKNOWN] = "unknown",
	};

	return names[value];
}

static const char *name_conclusion(int value)
{
	return conclusion_name(value);
}

static const struct type conclusion_type =
	ENUM_TYPE(name_conclusion, CONCLUSION_COUNT, CONCLUSION_NONE);

/* clang-format off */
const struct type recorded_claim_type = STRUCT_TYPE(struct recorded_claim,
	FIELD(struct recorded_claim, packages, 0),
	FIELD(struct recorded_claim, works, 0),
	FIELD(struct recorded_claim, python, NULLABLE),
	FIELD(struct recorded_claim, device, NULLABLE),
	FIELD(struct recorded_claim, platform, NULLABLE),
	FIELD(struct recorded_claim, symptom, NULLABLE),
	FIELD(struct recorded_claim, output, NULLABLE),
	FIELD(struct recorded_claim, sometimes, 0),
	FIELD(struct recorded_claim, needs_device, 0));

static const struct type recorded_issue_type = STRUCT_TYPE(struct recorded_issue,
	FIELD(struct recorded_issue, name, 0),
	FIELD(struct recorded_issue, title, NULLABLE),
	FIELD(struct recorded_issue, repository, NULLABLE),
	FIELD(struct recorded_issue, number, NULLABLE),
	FIELD(struct recorded_issue, url, NULLABLE));

static const struct type triage_finding_type = STRUCT_TYPE(struct triage_finding,
	FIELD_OF("id", struct triage_finding, id, &conclusion_type, 0),
	FIELD(struct triage_finding, text, 0),
	FIELD(struct triage_finding, package, NULLABLE | OPTIONAL),
	FIELD(struct triage_finding, first, NULLABLE | OPTIONAL),
	FIELD(struct triage_finding, last, NULLABLE | OPTIONAL),
	FIELD(struct triage_finding, before, NULLABLE | OPTIONAL),
	FIELD(struct triage_finding, after, NULLABLE | OPTIONAL),
	FIELD(struct triage_finding, exact, OPTIONAL),
	FIELD(struct triage_finding, also, OPTIONAL));

static const struct type planned_environment_type = STRUCT_TYPE(struct planned_environment,
	FIELD_OF("role", struct planned_environment, role, &cell_role_type, 0),
	FIELD(struct planned_environment, image, NULLABLE),
	FIELD(struct planned_environment, requirements, 0),
	FIELD(struct planned_environment, seeds, 0));

static const struct type missing_information_type = STRUCT_TYPE(struct missing_information,
	FIELD(struct missing_information, id, 0),
	FIELD(struct missing_information, detail, NULLABLE));

static const struct type recorded_post_type = STRUCT_TYPE(struct recorded_post,
	FIELD(struct recorded_post, action, 0),
	FIELD(struct recorded_post, url, NULLABLE | OPTIONAL),
	FIELD(struct recorded_post, error, NULLABLE | OPTIONAL));

const struct type triage_part_type = STRUCT_TYPE(struct triage_part,
	FIELD_OF("conclusion", struct triage_part, conclusion, &conclusion_type, 0),
	FIELD_OF("issue", struct triage_part, issue, &recorded_issue_type, 0),
	FIELD_OF("plan", struct triage_part, plan, LIST_OF(&planned_environment_type), 0),
	FIELD_OF("missing", struct triage_part, missing, LIST_OF(&missing_information_type), 0),
	FIELD_OF("finding", struct triage_part, finding, POINTER_TO(&triage_finding_type), OPTIONAL),
	FIELD(struct triage_part, subject, NULLABLE),
	FIELD(struct triage_part, language, NULLABLE),
	FIELD(struct triage_part, repository, NULLABLE),
	FIELD(struct triage_part, signature, NULLABLE),
	FIELD(struct triage_part, duplicate_of, NULLABLE),
	FIELD(struct triage_part, reply, NULLABLE),
	FIELD_OF("minimal", struct triage_part, minimal, POINTER_TO(&minimal_type), OPTIONAL),
	FIELD_OF("posted", struct triage_part, posted, POINTER_TO(&recorded_post_type), OPTIONAL),
	FIELD(struct triage_part, unchanged, OPTIONAL));
/* clang-format on */
