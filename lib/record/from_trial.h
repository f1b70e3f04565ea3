/* One trial as a cell of the record. */
#pragma once

#include "record/cell.h"
#include "trial/trial.h"

/* Overwrite `out` with the cell of one cold trial. */
void cell_from_trial(struct cell *out, const struct trial_plan *plan, const struct trial *trial,
		     const struct judgement *judgement);
/* Append what was kept of a stream, as valid UTF-8. */
void record_output(struct str *out, const struct capture *capture);
/* Whether the value of NAME=VALUE is one that no record keeps. */
bool record_is_secret(const char *setting);
/* Add NAME=VALUE settings to a map, with NULL for what is unset or looks like a secret. */
void record_variables(struct map *out, const struct strv *env);

/* secrets.c: add what lets a report know the run's secrets, whose values no record keeps. */
void cell_note_secrets(struct cell *cell, const struct trial_plan *plan, const struct trial *trial);
