/* What a triage adds to its record. */
#pragma once

#include "record/cell.h"
#include "record/minimal.h"

/* What a triage concludes. */
enum conclusion {
	CONCLUSION_NONE,
	CONCLUSION_CONFIRMED,
	CONCLUSION_FIXED,
	CONCLUSION_REGRESSION,
	CONCLUSION_FAILS_DIFFERENTLY,
	CONCLUSION_NOT_REPRODUCED,
	CONCLUSION_NEEDS_GPU,
	CONCLUSION_NEEDS_INFORMATION,
	CONCLUSION_UNKNOWN,
	CONCLUSION_COUNT
};

/* The id that a record has for it; NULL for CONCLUSION_NONE. */
const char *conclusion_name(enum conclusion value);

/* What the issue says. It is written as the case's `claimed`. */
struct recorded_claim {
	struct map packages;
	struct map works;
	char *python;
	char *device;
	char *platform;
	char *symptom;
	char *output;
	bool sometimes;
	bool needs_device;
};

/* All but the name may be absent. */
struct recorded_issue {
	char *name;
	char *title;
	char *repository;
	int64_t number;
	char *url;
};

struct triage_finding {
	enum conclusion id;
	char *text;
	char *package;
	char *first;
	char *last;
	char *before;
	char *after;
	bool exact;
	struct strv also;
};

struct planned_environment {
	enum cell_role role;
	char *image;
	struct strv requirements;
	int64_t seeds;
};

/* What to ask the reporter for. */
struct missing_information {
	char *id;
	char *detail;
};

/* What became of the comment. */
struct recorded_post {
	char *action;
	char *url;
	char *error;
};

struct triage_part {
	enum conclusion conclusion;
	struct recorded_issue issue;
	struct planned_environment *plan;
	size_t plan_count;
	struct missing_information *missing;
	size_t missing_count;
	struct triage_finding *finding;
	char *subject;
	char *language;
	char *repository;
	char *signature;
	char *duplicate_of;
	char *reply;
	struct minimal_script *minimal;
	struct recorded_post *posted;
	bool unchanged;
};

extern const struct type recorded_claim_type, triage_part_type;
