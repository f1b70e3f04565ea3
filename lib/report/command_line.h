/* Writing a command for someone to paste into a shell. */
#pragma once

#include "record/case.h"
#include "record/cell.h"

/* Append a word, quoted if it needs that. */
void line_add_word(struct str *line, const char *word);
/* Append an option, and fold the line first if it would grow too long. `value` may be NULL. */
void line_add_option(struct str *line, const char *name, const char *value);
/* Append an option whose value is a number. */
void line_add_number(struct str *line, const char *name, int64_t number);
/* Append the option once for each value. */
void line_add_each(struct str *line, const char *name, const struct strv *values);
/* Append -e for each variable. One whose value is withheld, and has no stand-in, is left out. */
void line_add_variables(struct str *line, const struct map *variables);
/* Whether nothing was said of what the bug looks like, so that any failure counted as the bug. */
bool expects_any_failure(const struct recorded_expectation *expect);
/* Append the options that expect, of one run, the bug that `cell` was run for. */
void line_add_expectation(struct str *line, const struct recorded_expectation *expect,
			  const struct cell *cell);
/* Append the words of the case's command that follow the script's name, or all if it has none. */
void line_add_arguments(struct str *line, const struct recorded_case *bug);
/* The command without its folds. The caller frees it. */
char *line_unfolded(const struct str *line);
