/* The record: the one result of every command, from which every output is rendered. See
 * docs/record.md. */
#pragma once

#include "record/boundary.h"
#include "record/case.h"
#include "record/cell.h"
#include "record/comparison.h"
#include "record/diagnosis.h"
#include "record/difference.h"
#include "record/downloads.h"
#include "record/minimal.h"
#include "record/replay.h"
#include "record/triage.h"
#include "verdict/hint.h"

#define RECORD_FORMAT 1

/* The commands that make a record. */
enum record_command {
	RECORD_RUN,
	RECORD_MATRIX,
	RECORD_BISECT,
	RECORD_MINIMIZE,
	RECORD_DIAGNOSE,
	RECORD_REPLAY,
	RECORD_TRIAGE,
	RECORD_COMPARE,
	RECORD_COMMAND_COUNT
};

/* It owns all that it points to. A zeroed one may be cleared. */
struct record {
	int64_t format;
	char *id, *created, *repro;
	enum record_command command;
	enum verdict verdict; /* of the cells together */
	bool is_dry_run;      /* so there is no verdict */
	struct recorded_case first_case;
	struct recorded_case *cases; /* only with several scripts: each of them */
	size_t case_count;
	struct cells cells;
	int64_t trials;
	struct strv notes;
	char *next; /* may be NULL */
	struct hints hints;
	struct recorded_boundary *boundaries; /* of a bisection, or of a triage's */
	size_t boundary_count;
	struct culprit *culprits;
	size_t culprit_count;
	struct printed_difference *printed_differences; /* of a matrix */
	size_t printed_difference_count;

	struct downloaded_files downloads;

	/* Each of these is NULL unless the record is of that command. record_init() makes them. */
	struct bisect_part *bisection;
	struct diagnosis_part *diagnosis;
	struct comparison_part *comparison;
	struct triage_part *triage;
	struct recorded_claim *claimed; /* of a triage too */
	/* The command sets these, which may stay NULL. */
	struct minimal_script *minimized;
	struct replay_result *replay;

	/* Of a record that was loaded: as it is stored, with any members that this release does not
	 * know. */
	json_t *stored;
};

/* The command's name, such as "run". */
const char *record_command_name(enum record_command command);

/* Start a record with a new id and no cells. Until it has one it is inconclusive. */
void record_init(struct record *out, enum record_command command, const struct bug_case *bug);
void record_clear(struct record *record);
#define auto_record CLEANUP(record_clear)

/* A new JSON object for the record. */
json_t *record_to_json(const struct record *record);
/* Overwrite `out` with the record that `json` describes. */
void record_from_json(struct record *out, const json_t *json);

/* For a record of several scripts, add each of them in turn. */
void record_add_case(struct record *record, const struct bug_case *bug);
/* Move the cell into the record, and update the verdict and the trials. Returns its place, which is
 * good until the next call. */
struct cell *record_add_cell(struct record *record, struct cell *cell);
/* Add a caveat about the whole, unless the record has it already. The format is translated. */
void record_note(struct record *record, const char *format, ...) PRINTF(2, 3);

/* The first cell that has the record's verdict, or else the very first; NULL if there is none. */
const struct cell *record_main_cell(const struct record *record);
/* The cell to pass on to others: the result of a minimisation, or else the main one. */
const struct cell *record_shown_cell(const struct record *record);
/* The first cell with that role, or NULL. */
const struct cell *record_cell_with_role(const struct record *record, enum cell_role role);
/* The case that a cell ran; the first one if `cell` is NULL. */
const struct recorded_case *record_case_of(const struct record *record, const struct cell *cell);
/* The sentence that the command concluded; NULL if there is none. */
const char *record_finding_text(const struct record *record);
/* Fails, in a cell's own words, if the engine could not be reached for that cell. */
int record_check_engine(const struct record *record, struct error *err);
