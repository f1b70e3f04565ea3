/* Cold runs of the text as it will be handed over. Only these make a result. */
#include <sys/param.h>

#include "reduce/internal.h"

/* Of the time, no more than one part in this many goes on confirming steps on the way. */
#define CONFIRMING_SHARE 5
#define RACY_RUNS 3
/* A candidate may deadlock where the original did not. */
#define COLD_PATIENCE(original_ms) ((original_ms)*5 + 10 * SECONDS)

struct run cold_run_of(const struct minimizer *m, const char *text, const struct bug_case *like,
		       json_t **cell)
{
	return (struct run){ text,
			     like,
			     WAY_COLD,
			     m->seed,
			     .cold_ms = bug_is_hang(m) ? 0 : COLD_PATIENCE(m->original.duration_ms),
			     .cell = cell };
}

struct checks {
	json_t *bad, *good;
};

static void checks_clear(struct checks *cells)
{
	json_decref(cells->bad);
	json_decref(cells->good);
}

static int is_clean_on_good(json_t **cell, struct minimizer *m, const char *text,
			    const struct bug_case *like, struct error *err)
{
	struct run run = cold_run_of(m, text, like, cell);

	run.cold_ms = COLD_PATIENCE(json_get_integer(m->good_cell, "duration_ms"));
	return runners_run(&m->good, &run, 1, err) < 0 ? -1
						       : run.seen.verdict == VERDICT_NOT_REPRODUCED;
}

/* It gets at least `runs` chances to show the bug. */
static int holds_cold(struct checks *out, struct minimizer *m, const char *text,
		      const struct bug_case *like, int64_t runs, struct error *err)
{
	for (int64_t i = 0; i < (m->racy ? RACY_RUNS * MAX(m->tries, 3) : runs); i++) {
		struct run run = cold_run_of(m, text, like, &out->bad);

		if (runners_run(&m->runners, &run, 1, err) < 0)
			return -1;
		if (has_same_error(&m->original, &run.seen)) {
			m->racy |= i > 0;
			return m->spec->good ? is_clean_on_good(&out->good, m, text, like, err) : 1;
		}
	}
	return 0;
}

static void keep_cells(struct minimizer *m, const struct checks *cells)
{
	json_assign(&m->best_cell, cells->bad);
	json_assign(&m->good_cell, cells->good);
}

int confirm_result(struct minimizer *m, const struct bug_case *like, struct error *err)
{
	CLEANUP(checks_clear) struct checks cells = { 0 };
	int result = holds_cold(&cells, m, json_get_text(m->best, "text"), like, 1, err);

	if (result > 0)
		keep_cells(m, &cells);
	return result;
}

int confirm(struct minimizer *m, json_t *candidate, struct error *err)
{
	const char *text = json_get_text(candidate, "text");
	CLEANUP(checks_clear) struct checks cells = { 0 };
	int64_t began = now_ms();
	/* A race may show itself only now. */
	int result =
		holds_cold(&cells, m, text, &m->bug, m->is_strict || bug_is_hang(m) ? 1 : 2, err);

	m->confirmed_at = now_ms();
	m->confirming_ms = m->confirmed_at - began;
	if (result <= 0)
		return result;
	json_assign(&m->fallback, candidate);
	json_object_set_new(candidate, "seed", json_integer(m->seed));
	if (json_get_integer(candidate, "weight") > json_get_integer(m->best, "weight"))
		return 1;
	json_assign(&m->best, candidate);
	keep_cells(m, &cells);
	if (m->spec->on_result)
		m->spec->on_result(m->spec->context, text);
	return 1;
}

bool confirmation_is_due(const struct minimizer *m)
{
	return now_ms() - m->confirmed_at >= (CONFIRMING_SHARE - 1) * m->confirming_ms;
}
