/* The record: the one result of every command, from which every output is rendered. See
 * docs/record.md. */
#pragma once

#include "trial/trial.h"
#include "verdict/verdict.h"

#define RECORD_FORMAT 1

/* A record with a new id and no cells. */
json_t *record_new(const char *command, const struct bug_case *bug);
/* Add the cell of one trial, and bring the record's verdict up to date. */
void record_add_trial(json_t *record, const struct trial_plan *plan, const struct trial *trial,
		      const struct judgement *judgement);
enum verdict record_verdict(const json_t *record);

/* store.c: write the record atomically among the user's. The caller owns *path. */
int record_save(char **path, const json_t *record, struct error *err);

/* A saved record by its id or the start of one; the latest if `id` is NULL. */
int record_load(json_t **out, const char *id, struct error *err);

/* cell.c */
json_t *record_cell(const struct trial_plan *plan, const struct trial *trial,
		    const struct judgement *judgement);
json_t *record_signature(const struct signature *signature);
