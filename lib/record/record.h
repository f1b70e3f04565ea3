/* The record: the one result of every command, from which every output is rendered. See
 * docs/record.md. */
#pragma once

#include "trial/trial.h"
#include "verdict/verdict.h"

#define RECORD_FORMAT 1

/* A record with a new id and no cells. */
json_t *record_new(const char *command, const struct bug_case *bug);
/* For a record of several scripts, add each of them in turn. */
void record_add_case(json_t *record, const struct bug_case *bug);
/* Takes the cell, and brings the record's verdict up to date. */
void record_add_cell(json_t *record, json_t *cell);
/* Of a record or of a cell. */
enum verdict record_verdict(const json_t *record);
/* The first cell that has the record's verdict. */
const json_t *record_main_cell(const json_t *record);
/* A cell's failure or obstacle, in a line; "" if it has neither. */
const char *record_cell_line(const json_t *cell);
/* Append "NAME=VALUE" for each of a cell's `vary`. */
void record_name_variant(struct strv *out, const json_t *vary);
/* The case that a cell ran. */
const json_t *record_case_of(const json_t *record, const json_t *cell);
json_t *record_describe_case(const struct bug_case *bug);

/* store.c: write the record atomically among the user's. The caller owns *path. */
int record_save(char **path, const json_t *record, struct error *err);

/* A saved record by its id or the start of one; the latest if `id` is NULL. */
int record_load(json_t **out, const char *id, struct error *err);

/* cell.c */
json_t *record_cell(const struct trial_plan *plan, const struct trial *trial,
		    const struct judgement *judgement);
bool record_is_secret(const char *setting);
/* NAME=VALUE settings as an object, with null for what looks like a secret. */
json_t *record_variables(const struct strv *env);
json_t *record_signature(const struct signature *signature);
