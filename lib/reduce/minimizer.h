/* What the steps of one minimisation share. */
#pragma once

#include "reduce/editor.h"
#include "reduce/pool.h"
#include "reduce/spec.h"

/* How long an operation must last to steer as a hang. A result gets the whole timeout. */
#define SHORTEST_HANG_MS 500

/* The cells of one text's cold trials. */
struct confirmation {
	struct cell bad;
	struct cell good; /* only with --good */
};

/* A minimizer points into itself, so it must not be moved. */
struct minimizer {
	const struct minimizer_spec *spec;
	struct runner *runner;
	struct bug_case bug; /* borrows the spec's, but for its command and its changed files */
	struct env_spec bad_environment, good_environment;
	struct pool bad, good;

	/* Where candidates come from. */
	struct reduction search;
	const struct pass *pass; /* the latest that the search began */
	struct editor editor;
	struct opening opening;
	bool edits_python;     /* otherwise whole lines are removed */
	char *traced;	       /* the program whose trace the editor has */
	const char *companion; /* the other file that is being reduced, or NULL */

	/* The bug. */
	struct fingerprint original;   /* of the script as it is */
	struct fingerprint target;     /* of the script with its marks */
	struct divergence *divergence; /* NULL unless the bug shows only in a comparison */
	bool reference_fails;	       /* in that comparison, after the divergence */
	int64_t plain_ms;	       /* and how long its slower side took without the recorder */
	struct map differing;	       /* for the hash of each program tried: "" if it diverged */
	struct strv cures;
	int64_t seed;
	int64_t tries;	  /* how many seeds a candidate gets */
	bool is_racy;	  /* even one seed does not always show the bug */
	int64_t usual_ms; /* how long the last candidate that passed took */
	int64_t hang_ms;  /* how long a candidate must last to count as a hang */
	int64_t good_ms;  /* how long the best candidate took on --good */
	struct candidate
		*lightest; /* of the candidates that passed, since an edit may add weight */

	/* What has been confirmed cold. */
	struct candidate *fallback; /* the last candidate that was, or the first of all */
	struct candidate *best;	    /* the lightest that was, or the script itself */
	struct confirmation best_cells;
	bool has_best_cells;
	bool is_strict; /* warm and cold trials have disagreed, so each step is confirmed */
	int64_t confirmed_at, confirming_ms;

	int64_t began;
	int64_t original_tokens;
	int64_t first_trials; /* those that the runner made */
	const char *step;     /* what to show as progress, translated */
	struct strv notes;
};

/* Set up the case and the first result, which is the script. Nothing runs yet. */
void minimizer_init(struct minimizer *out, struct runner *runner,
		    const struct minimizer_spec *spec);
/* Stop the minimizer's sandboxes, and release the rest. */
void minimizer_clear(struct minimizer *minimizer);
/* Release both cells. */
void confirmation_clear(struct confirmation *cells);

/* Whether there is a --good environment. */
bool has_good(const struct minimizer *minimizer);
/* Whether the original script ran out of time. */
bool bug_is_hang(const struct minimizer *minimizer);
/* Whether --budget has run out. */
bool budget_is_spent(const struct minimizer *minimizer);
/* How many trials have been made in all. */
int64_t minimizer_trials(const struct minimizer *minimizer);
/* Tell the spec's on_progress how the search stands. */
void minimizer_report(const struct minimizer *minimizer);
