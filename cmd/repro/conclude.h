/* The end of every command that makes a record: saving it, and showing it. */
#pragma once

#include "cell_options.h"
#include "verdict/hints.h"

/* Appends a record as the terminal shows it. `saved_at` may be NULL. */
typedef void record_renderer(struct str *out, const struct record *record, const char *saved_at,
			     bool colour);

/* Add the hints, save the record, write its reports and print it. Returns the exit status for its
 * verdict, or -1. */
int conclude(struct record *record, record_renderer *render, const struct catalog *catalog,
	     const struct cell_options *options, struct error *err);

/* The steps of that, for a command with a record for each of many inputs. */

/* A bad rule gets a warning, and is left out with those after it. */
void load_hint_rules(struct hint_rules *out, const struct catalog *catalog);
/* Returns the record's path; or NULL, after a warning. */
char *save_or_warn(const struct record *record);
/* Print the record as JSON; with `as_line`, on one line even at a terminal. */
int print_record_json(const struct record *record, bool as_line, struct error *err);
/* 0, 1 or 125. */
int exit_status_of(enum verdict verdict);
