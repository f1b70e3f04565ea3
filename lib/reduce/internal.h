/* What the steps of one minimisation share. */
#pragma once

#include "reduce/minimize.h"
#include "reduce/python.h"
#include "reduce/search.h"
#include "reduce/trials.h"

/* How long an operation must last to steer the search as a hang. A result gets the whole timeout.
 */
#define SHORTEST_HANG_MS 500

struct minimizer {
	const struct minimize_spec *spec;
	struct bug_case bug; /* borrows the case; its command and overlay are its own */
	struct trial_plan plan, good_plan;
	struct runners runners, good;
	struct python_editor editor;
	struct reduction search;
	json_t *passes;
	bool is_python;	       /* and is edited as that */
	const char *companion; /* the other file that is being reduced, or NULL */
	char *traced;	       /* the program of the editor's trace */

	/* The bug. */
	struct fingerprint original, target; /* of the script as it is, and with its marks */
	struct strv cures;
	int64_t seed;
	int64_t tries; /* seeds that a candidate gets */
	bool racy;     /* even one seed does not always show it */
	int64_t usual_ms, hang_ms;
	json_t *lightest; /* of the candidates that passed, since an edit may add weight */

	/* What has been confirmed cold. */
	json_t *fallback; /* the last candidate that was, or the first of all */
	json_t *best, *best_cell, *good_cell;
	bool is_strict; /* warm and cold have disagreed, so each step is */
	int64_t confirmed_at, confirming_ms;

	int64_t began, earlier_trials;
	const char *doing;
	struct strv notes;
};

/* oracle.c: each returns 1 for yes */
int64_t minimizer_trials(const struct minimizer *);
void minimizer_report(const struct minimizer *);
bool budget_is_spent(const struct minimizer *);
bool bug_is_hang(const struct minimizer *);
/* A warm run of `text`, with a deadline that suits the candidate at hand. */
struct run warm_run_of(const struct minimizer *, const char *text, int64_t seed);
int oracle_test(size_t *first, void *minimizer, const json_t *candidates, struct error *err);
/* Set `tries` by how often the current candidate shows the bug. Is that less than always? */
int oracle_measure(struct minimizer *, struct error *err);
int oracle_find_cures(struct minimizer *, struct error *err);

/* confirm.c */
struct run cold_run_of(const struct minimizer *, const char *text, const struct bug_case *like,
		       json_t **cell);
/* Does the result show the bug cold, and not on --good, with the arguments and files of `like`? */
int confirm_result(struct minimizer *, const struct bug_case *like, struct error *err);
/* Does the candidate, also on --good? Then it is the fallback, and the result if it is the
 * smallest. */
int confirm(struct minimizer *, json_t *candidate, struct error *err);
bool confirmation_is_due(const struct minimizer *);

/* editing.c */
/* Choose the editor, and the first candidate with its marks. `first` is the cell that showed the
 * bug. */
int editing_begin(struct minimizer *, const json_t *first, struct error *err);
void editing_by_lines(struct minimizer *, const char *text);
/* Write a seed into the current candidate. Did one do? */
int editing_add_seed(struct minimizer *, struct error *err);

/* needs.c */
/* Leave out of `bug` the arguments and the files that the result can do without; list the other
 * files. */
int needs_find(struct strv *files, struct minimizer *, struct error *err);
