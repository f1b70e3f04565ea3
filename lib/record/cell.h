/* A cell: a case in an environment under one --vary setting, over its seeds. */
#pragma once

#include "privacy/mark.h"
#include "record/comparison.h"
#include "record/environment.h"
#include "record/failure.h"
#include "record/measures.h"
#include "record/nan_origin.h"
#include "verdict/verdict.h"

/* Why a diagnosis or a triage ran the cell. */
enum cell_role {
	CELL_ROLE_NONE,
	CELL_ROLE_CLEAN,
	CELL_ROLE_CULPRIT,
	CELL_ROLE_NEWEST,
	CELL_ROLE_CPU,
	CELL_ROLE_NO_WORKERS,
	CELL_ROLE_ONE_THREAD,
	CELL_ROLE_CLAIMED,
	CELL_ROLE_NEAREST,
	CELL_ROLE_WORKS,
	CELL_ROLE_GIVEN,
	CELL_ROLE_DATED,
	CELL_ROLE_OTHER,
	CELL_ROLE_COUNT
};

/* The id that a record has for it; NULL for CELL_ROLE_NONE. */
const char *cell_role_name(enum cell_role value);

/* Why a cell is inconclusive. */
struct recorded_cause {
	enum cause id;
	char *text;
};

/* What the seed reached beyond libraries. */
struct recorded_seeding {
	bool entropy;
	bool addresses;
	int64_t missed_draws;
	bool deterministic;
};

/* One distinct way in which a cell's seeds ended. */
struct seed_outcome {
	enum verdict verdict;
	char *summary; /* may be NULL */
	int64_t count;
	int64_t seed; /* that showed it cold, or NO_SEED */
};

struct seed_outcomes {
	struct seed_outcome *items;
	size_t count;
};

/* Where the output has a secret's value. */
struct printed_secret {
	char *stream; /* "stdout" or "stderr" */
	int64_t start;
	int64_t length;
};

/* It owns all that it points to. docs/record.md describes each member. A member is stored, copied
 * and freed only if it has a row in cell.c. */
struct cell {
	struct recorded_environment environment;
	char *script; /* NULL for a command */
	int64_t seed; /* of the output shown, or NO_SEED */
	struct strv seeded;
	struct recorded_seeding seeding;
	struct map vary;
	char *unused_mode; /* why its mode changed nothing; NULL if it did, or there was none */
	struct map env;	   /* a secret's value is NULL */
	enum verdict verdict;
	enum cell_role role;
	int64_t runs;
	int64_t trials;
	int64_t reproduced;
	int64_t *failing_seeds;
	size_t failing_seed_count;
	struct recorded_failure *failure; /* NULL after a clean end */
	struct recorded_cause *cause;	  /* NULL unless it is inconclusive */
	struct strv evidence;
	struct strv notes;
	char *next; /* may be NULL */
	int64_t duration_ms;
	struct nan_origin *nan_origin;	  /* NULL unless a NaN was traced to it */
	struct recorded_memory *memory;	  /* NULL unless a leak was expected */
	struct work_time *work;		  /* NULL unless a slowdown was */
	struct timing *timing;		  /* NULL unless it was timed beside another cell */
	struct divergence *divergence;	  /* NULL unless a difference was expected, and found */
	struct recorded_sandbox *sandbox; /* NULL if none started */
	struct str output;
	struct str errors;
	struct secret_marks secret_marks;
	struct printed_secret *printed_secrets;
	size_t printed_secret_count;
	int64_t warm_runs;		/* -1 for a single run */
	struct seed_outcomes *outcomes; /* NULL for a single run */
	int64_t case_index;		/* in the record's `cases`; -1 if it has only one */
	bool truncated, resumed;
};

struct cells {
	struct cell *items;
	size_t count;
};

extern const struct type cell_type, verdict_type, cell_role_type, recorded_seeding_type;

#define UNRECORDED_VARIABLE "-e %s=..."

/* A new JSON object for the cell. */
json_t *cell_to_json(const struct cell *cell);
/* These two fill `out`, which must be zeroed. */
void cell_from_json(struct cell *out, const json_t *json);
void cell_copy(struct cell *out, const struct cell *cell);
/* Hand over the cell's contents, and leave it zeroed. */
struct cell cell_take(struct cell *cell);
void cell_clear(struct cell *cell);
#define auto_cell CLEANUP(cell_clear)

/* What made the cell inconclusive; CAUSE_NONE if nothing did, or `cell` is NULL. */
enum cause cell_cause(const struct cell *cell);
/* The cell's obstacle or failure, in a line; "" if it has neither, or `cell` is NULL. */
const char *cell_line(const struct cell *cell);
/* Whether the operator or the engine ended the cell's run, so that another run may do better. */
bool cell_was_cut_short(const struct cell *cell);
/* Whether the engine could not even be reached, so that no other cell can run either. */
bool cell_had_no_engine(const struct cell *cell);
/* Whether the cell's sandbox had a GPU. */
bool cell_had_gpu(const struct cell *cell);
/* Append the names of the variables whose values the cell lacks, or has only a stand-in for. */
void cell_list_withheld(struct strv *names, const struct cell *cell);
/* Give each of those variables the value REMOVED, for a script that needs it to be set. */
void cell_add_stand_ins(struct cell *cell);
/* Append, as options, what the cell's run was given that no record can give back. */
void cell_list_unrecorded(struct strv *out, const struct cell *cell);
/* Append "NAME=VALUE" for each setting of a cell's `vary`. */
void vary_describe(struct strv *out, const struct map *vary);
