/* The record: the one result of every command, from which every output is rendered. See
 * docs/record.md. */
#pragma once

#include "record/from_trial.h"
#include "record/store.h"
#include "verdict/hints.h"
#include "verdict/verdict.h"

/* A record with a new id and no cells. */
json_t *old_record_new(const char *command, const struct bug_case *bug);
/* For a record of several scripts, add each of them in turn. */
void old_record_add_case(json_t *record, const struct bug_case *bug);
/* Takes the cell, and brings the record's verdict up to date. */
void old_record_add_cell(json_t *record, json_t *cell);
/* What a search or a diagnosis concluded: an id for programs, and a sentence. */
void old_record_set_finding(json_t *record, const char *id, const char *text);
/* Unless the record has it already. */
void old_record_note(json_t *record, const char *format, ...) PRINTF(2, 3);
/* For runs that are in none of its cells. */
void old_record_add_trials(json_t *record, int64_t trials);
/* Of a record or of a cell. */
enum verdict old_record_verdict(const json_t *record);
/* The first cell that has the record's verdict. */
const json_t *old_record_main_cell(const json_t *record);
/* The one to pass on to others: that, or the result of a minimisation. */
const json_t *old_record_shown_cell(const json_t *record);
/* The first with that `role`, or NULL. */
const json_t *old_record_cell_with_role(const json_t *record, const char *role);
/* The id of what made a cell inconclusive; "" if nothing did. */
enum cause old_record_cell_cause(const json_t *cell);
/* Whether the operator or the engine ended its run, so that another may do better. */
bool old_record_cell_was_cut_short(const json_t *cell);
/* Whether the engine could not even be reached for it, so that no other cell can run either. */
bool old_record_cell_had_no_engine(const json_t *cell);
/* Fails, in that cell's words, if the record has such a cell. */
int old_record_check_engine(const json_t *record, struct error *err);
const json_t *old_record_cell_packages(const json_t *cell);
/* Whether it ran with a GPU. */
bool old_record_cell_had_gpu(const json_t *cell);
/* Append the names of its variables whose values it lacks, or has only a stand-in for. */
void old_record_cell_list_withheld(struct strv *names, const json_t *cell);
/* Give each of those the value REMOVED, for a script that needs it to be set. */
void old_record_cell_add_stand_ins(json_t *cell);
/* Append, as options, what its run was given that no record can give back. */
void old_record_cell_list_unrecorded(struct strv *out, const json_t *cell);
/* A cell's failure or obstacle, in a line; "" if it has neither. */
const char *old_record_cell_line(const json_t *cell);
/* Append "NAME=VALUE" for each of a cell's `vary`. */
void old_record_name_variant(struct strv *out, const json_t *vary);
/* The case that a cell ran. */
const json_t *old_record_case_of(const json_t *record, const json_t *cell);
json_t *old_record_describe_case(const struct bug_case *bug);

/* hinting.c: fill in `hints`, from each cell and from the run on the host. */
void old_record_add_hints(json_t *record, const struct hint_rules *, const struct catalog *);

/* store.c: write the record atomically among the user's. The caller owns *path. */
int old_record_save(char **path, const json_t *record, struct error *err);

/* A saved record by its id or the start of one; the latest if `id` is NULL. */
int old_record_load(json_t **out, const char *id, struct error *err);

/* The ids of them all, oldest first. */
/* For each command, the latest of the recent records in which the same script showed a bug. */
json_t *old_record_companions(const json_t *record);

/* cell.c */
json_t *old_record_cell(const struct trial_plan *plan, const struct trial *trial,
			const struct judgement *judgement);
json_t *old_record_failure(const struct failure *failure, const struct observation *seen);
json_t *old_record_output(const struct capture *capture);
/* secrets.c: add what lets a report know the run's secrets, whose values no record keeps. */
void old_record_note_secrets(json_t *cell, const struct trial_plan *plan,
			     const struct trial *trial);
/* Whether the value of NAME=VALUE is one that no record keeps. */
/* NAME=VALUE settings as an object, with null for what looks like a secret. */
json_t *old_record_variables(const struct strv *env);
json_t *old_record_signature(const struct signature *signature);
