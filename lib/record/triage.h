/* What a triage adds to its record. docs/triage.md describes the ids. */
#pragma once

#include "record/cell.h"
#include "record/minimal.h"

/* What a triage concludes. */
enum conclusion {
	CONCLUSION_NONE, /* after --dry-run */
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

/* A conclusion's id in a record; NULL for CONCLUSION_NONE. */
const char *conclusion_name(enum conclusion conclusion);

/* What shows that a run has the reported bug. */
enum basis {
	BASIS_NONE,
	BASIS_LOG,
	BASIS_ERROR,
	BASIS_CRASH,
	BASIS_INTERNAL_ERROR,
	BASIS_NAMED_CALL,
	BASIS_OWN_CHECK,
	BASIS_COMPILER,
	BASIS_OUTPUT,
	BASIS_VALUE,
	BASIS_NAN,
	BASIS_REFERENCE,
	BASIS_WISH,
	BASIS_CHANGE,
	BASIS_NO_ERROR,
	BASIS_COUNT
};

/* Its id in a record; NULL for BASIS_NONE. */
const char *basis_name(enum basis basis);

struct triage_evidence {
	enum basis id;
	char *seen; /* the value or the error, in a line; may be NULL */
};

/* Where the script first goes wrong. */
struct triage_place {
	int64_t line;
	char *code;	 /* of that line's statement; may be "" */
	char *operation; /* may be NULL, like `stage` */
	bool backward;
	char *stage; /* of the compiler */
};

/* What a reply can ask the reporter for. */
enum missing {
	MISSING_NOTHING,
	MISSING_SCRIPT,
	MISSING_NAMES,
	MISSING_CALL,
	MISSING_WHOLE_SCRIPT,
	MISSING_TRIGGER,
	MISSING_STANDALONE,
	MISSING_MODULE,
	MISSING_DATA,
	MISSING_DOWNLOAD,
	MISSING_SMALLER,
	MISSING_ASSERTION,
	MISSING_SYMPTOM,
	MISSING_TEXT,
	MISSING_VERSION,
	MISSING_SAME_SCRIPT,
	MISSING_PLATFORM,
	MISSING_RETEST,
	MISSING_COUNT
};

/* The id in a record of something that is missing; NULL for MISSING_NOTHING. */
const char *missing_name(enum missing missing);

struct missing_item {
	enum missing id;
	char *detail; /* names, a package, an environment or a cell's line; may be NULL */
};

struct missing_list {
	struct missing_item *items;
	size_t count;
};

/* What the issue says. It is written as the case's `claimed`. Each text may be NULL. */
struct recorded_claim {
	struct map packages, works; /* the versions said to have the bug, and not to have it */
	char *python;
	char *device, *platform, *symptom; /* as issue/claim.h names them */
	char *output;			   /* the wrong one */
	bool sometimes, needs_device;
};

struct recorded_issue {
	char *name;
	char *title;		/* NULL if the issue could not be read */
	char *repository, *url; /* NULL unless it is from GitHub */
	int64_t number;		/* -1 unless it is from GitHub */
};

struct triage_finding {
	enum conclusion id;
	char *text;

	/* The rest is empty unless the bug was seen. Each text may be NULL even then. */
	char *package;
	char *first, *last;   /* the package's releases that have the bug */
	char *before, *after; /* the nearest clean releases */
	bool exact;	      /* `after` is the very release that fixed it */
	struct strv also;     /* how else that run differed: "numpy 2.0", or "no numpy" */
};

/* An environment that a triage means to try, before any fallback. */
struct planned_environment {
	enum cell_role role;
	char *image; /* NULL for any Python */
	struct strv requirements;
	int64_t seeds;
};

/* What became of the comment that --post was to write. */
struct recorded_comment {
	enum comment_action {
		COMMENT_FAILED,
		COMMENT_CREATED,
		COMMENT_UPDATED,
		COMMENT_UNCHANGED,
		COMMENT_ACTION_COUNT
	} action;
	char *url, *error; /* at most one is set */
};

/* Each pointer may be NULL. */
struct triage_part {
	enum conclusion conclusion;
	struct recorded_issue issue;
	struct planned_environment *plan;
	size_t plan_count;
	struct missing_list missing;
	struct triage_finding *finding;
	struct triage_evidence *evidence;
	struct triage_place *place;
	struct strv tried; /* the subject's releases that were run, if none showed the bug */
	struct strv labels;
	char *subject;		/* the package whose releases are tried */
	enum language language; /* the reporter's */
	char *repository;	/* that the failure comes from */
	char *signature;	/* what likely duplicates share */
	char *duplicate_of;	/* the first issue of this command with that signature */
	char *reply;
	struct minimal_script *minimal;
	struct recorded_comment *posted;
	bool unchanged; /* this is an earlier run's record */
};

extern const struct type recorded_claim_type, missing_list_type, triage_finding_type,
	recorded_comment_type, triage_part_type;

/* Add the members of a triage's part to the JSON of its record. */
void triage_part_add_members(json_t *record, const struct triage_part *part);
