#include "record/triage.h"

const char *conclusion_name(enum conclusion conclusion)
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

	return names[conclusion];
}

const char *missing_name(enum missing missing)
{
	static const char *const names[MISSING_COUNT] = {
		[MISSING_SCRIPT] = "script",
		[MISSING_NAMES] = "names",
		[MISSING_CALL] = "call",
		[MISSING_WHOLE_SCRIPT] = "whole-script",
		[MISSING_TRIGGER] = "trigger",
		[MISSING_STANDALONE] = "standalone",
		[MISSING_MODULE] = "module",
		[MISSING_DATA] = "data",
		[MISSING_DOWNLOAD] = "download",
		[MISSING_SMALLER] = "smaller",
		[MISSING_ASSERTION] = "assertion",
		[MISSING_SYMPTOM] = "symptom",
		[MISSING_TEXT] = "text",
		[MISSING_VERSION] = "version",
		[MISSING_SAME_SCRIPT] = "same-script",
		[MISSING_PLATFORM] = "platform",
		[MISSING_RETEST] = "retest",
	};

	return names[missing];
}

const char *basis_name(enum basis basis)
{
	static const char *const names[BASIS_COUNT] = {
		[BASIS_LOG] = "named-failure",
		[BASIS_ERROR] = "error-in-issue",
		[BASIS_CRASH] = "crash",
		[BASIS_INTERNAL_ERROR] = "internal-error",
		[BASIS_NAMED_CALL] = "named-call",
		[BASIS_OWN_CHECK] = "own-check",
		[BASIS_COMPILER] = "compiler",
		[BASIS_OUTPUT] = "pasted-output",
		[BASIS_VALUE] = "value-in-issue",
		[BASIS_NAN] = "nan",
		[BASIS_REFERENCE] = "other-library",
		[BASIS_WISH] = "not-the-right-value",
		[BASIS_CHANGE] = "other-release",
		[BASIS_NO_ERROR] = "no-error",
	};

	return names[basis];
}

static const char *name_basis(int value)
{
	return basis_name(value);
}

static const char *name_missing(int value)
{
	return missing_name(value);
}

static const char *name_action(int value)
{
	static const char *const names[COMMENT_ACTION_COUNT] = {
		[COMMENT_FAILED] = "failed",
		[COMMENT_CREATED] = "created",
		[COMMENT_UPDATED] = "updated",
		[COMMENT_UNCHANGED] = "unchanged",
	};

	return names[value];
}

static const char *name_language(int value)
{
	return value == CHINESE ? "zh" : "en";
}

static const char *name_conclusion(int value)
{
	return conclusion_name(value);
}

static const struct type conclusion_type =
	ENUM_TYPE(name_conclusion, CONCLUSION_COUNT, CONCLUSION_NONE);
static const struct type missing_type = ENUM_TYPE(name_missing, MISSING_COUNT, MISSING_NOTHING);
static const struct type basis_type = ENUM_TYPE(name_basis, BASIS_COUNT, BASIS_NONE);
static const struct type action_type = ENUM_TYPE(name_action, COMMENT_ACTION_COUNT, COMMENT_FAILED);
static const struct type language_type = ENUM_TYPE(name_language, CHINESE + 1, ENGLISH);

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

const struct type triage_finding_type = STRUCT_TYPE(struct triage_finding,
	FIELD_OF("id", struct triage_finding, id, &conclusion_type, 0),
	FIELD(struct triage_finding, text, 0),
	FIELD(struct triage_finding, package, NULLABLE),
	FIELD(struct triage_finding, first, NULLABLE),
	FIELD(struct triage_finding, last, NULLABLE),
	FIELD(struct triage_finding, before, NULLABLE),
	FIELD(struct triage_finding, after, NULLABLE),
	FIELD(struct triage_finding, exact, 0),
	FIELD(struct triage_finding, also, 0));

static const struct type triage_evidence_type = STRUCT_TYPE(struct triage_evidence,
	FIELD_OF("id", struct triage_evidence, id, &basis_type, 0),
	FIELD(struct triage_evidence, seen, NULLABLE));

static const struct type triage_place_type = STRUCT_TYPE(struct triage_place,
	FIELD(struct triage_place, line, 0),
	FIELD(struct triage_place, code, 0),
	FIELD(struct triage_place, operation, NULLABLE),
	FIELD(struct triage_place, backward, 0),
	FIELD(struct triage_place, stage, NULLABLE));

static const struct type planned_environment_type = STRUCT_TYPE(struct planned_environment,
	FIELD_OF("role", struct planned_environment, role, &cell_role_type, 0),
	FIELD(struct planned_environment, image, NULLABLE),
	FIELD(struct planned_environment, requirements, 0),
	FIELD(struct planned_environment, seeds, 0));

static const struct type missing_item_type = STRUCT_TYPE(struct missing_item,
	FIELD_OF("id", struct missing_item, id, &missing_type, 0),
	FIELD(struct missing_item, detail, NULLABLE));

const struct type missing_list_type = { .kind = TYPE_LIST, .size = sizeof(struct missing_list), .element = &missing_item_type };

const struct type recorded_comment_type = STRUCT_TYPE(struct recorded_comment,
	FIELD_OF("action", struct recorded_comment, action, &action_type, 0),
	FIELD(struct recorded_comment, url, NULLABLE | OPTIONAL),
	FIELD(struct recorded_comment, error, NULLABLE | OPTIONAL));

const struct type triage_part_type = STRUCT_TYPE(struct triage_part,
	FIELD_OF("conclusion", struct triage_part, conclusion, &conclusion_type, 0),
	FIELD_OF("issue", struct triage_part, issue, &recorded_issue_type, 0),
	FIELD_OF("plan", struct triage_part, plan, LIST_OF(&planned_environment_type), 0),
	FIELD_OF("missing", struct triage_part, missing, &missing_list_type, 0),
	FIELD_OF("finding", struct triage_part, finding, POINTER_TO(&triage_finding_type), OPTIONAL),
	FIELD_OF("evidence", struct triage_part, evidence, POINTER_TO(&triage_evidence_type), OPTIONAL),
	FIELD_OF("place", struct triage_part, place, POINTER_TO(&triage_place_type), OPTIONAL),
	FIELD(struct triage_part, tried, OPTIONAL),
	FIELD(struct triage_part, labels, OPTIONAL),
	FIELD(struct triage_part, subject, NULLABLE),
	FIELD_OF("language", struct triage_part, language, &language_type, 0),
	FIELD(struct triage_part, repository, NULLABLE),
	FIELD(struct triage_part, signature, NULLABLE),
	FIELD(struct triage_part, duplicate_of, NULLABLE),
	FIELD(struct triage_part, reply, NULLABLE),
	FIELD_OF("minimal", struct triage_part, minimal, POINTER_TO(&minimal_type), OPTIONAL),
	FIELD_OF("posted", struct triage_part, posted, POINTER_TO(&recorded_comment_type), OPTIONAL),
	FIELD(struct triage_part, unchanged, OPTIONAL));
/* clang-format on */

void triage_part_add_members(json_t *record, const struct triage_part *part)
{
	static const char *const from_the_text[] = { "subject",	  "language",	  "repository",
						     "signature", "duplicate_of", "reply" };
	static const char *const about_the_bug[] = { "package", "first", "last", "before",
						     "after",	"exact", "also" };

	value_add_members(record, &triage_part_type, part);
	/* An issue that could not be read has nothing that comes from its text. */
	for (size_t i = 0; !part->issue.title && i < COUNT(from_the_text); i++)
		json_object_del(record, from_the_text[i]);
	if (part->conclusion == CONCLUSION_CONFIRMED || part->conclusion == CONCLUSION_FIXED ||
	    part->conclusion == CONCLUSION_REGRESSION)
		return;
	/* A finding with no bug has only its id and its text. */
	for (size_t i = 0; i < COUNT(about_the_bug); i++)
		json_object_del(json_object_get(record, "finding"), about_the_bug[i]);
}
