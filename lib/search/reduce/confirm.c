/* Cold runs of the text as it will be handed over. Only these make a result. */
#include <sys/param.h>

#include "search/reduce/internal.h"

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

int shows_cold(json_t **cell, struct minimizer *m, const char *text, const struct bug_case *like,
	       struct error *err)
{
	for (int64_t i = 0; i < (m->racy ? RACY_RUNS * MAX(m->tries, 3) : 1); i++) {
		struct run run = cold_run_of(m, text, like, cell);

		if (runners_run(&m->runners, &run, 1, err) < 0)
			return -1;
		if (has_same_error(&m->original, &run.seen))
			return 1;
	}
	return 0;
}

static int is_clean_on_good(json_t **cell, struct minimizer *m, const char *text, struct error *err)
{
	struct run run = { text,
			   &m->bug,
			   WAY_COLD,
			   m->seed,
			   .cold_ms = COLD_PATIENCE(json_get_integer(m->good_cell, "duration_ms")),
			   .cell = cell };

	return runners_run(&m->good, &run, 1, err) < 0 ? -1
						       : run.seen.verdict == VERDICT_NOT_REPRODUCED;
}

static void set_json(json_t **slot, json_t *value)
{
	json_incref(value);
	json_decref(*slot);
	*slot = value;
}

int confirm(struct minimizer *m, json_t *candidate, struct error *err)
{
	const char *text = json_get_text(candidate, "text");
	auto_json json_t *cell = NULL, *good_cell = NULL;
	int64_t began = now_ms();
	int result = shows_cold(&cell, m, text, &m->bug, err);

	/* A race may show itself only now. */
	if (result == 0 && !m->racy && !m->is_strict && !bug_is_hang(m)) {
		struct run again = cold_run_of(m, text, &m->bug, &cell);

		result = runners_run(&m->runners, &again, 1, err) < 0
				 ? -1
				 : has_same_error(&m->original, &again.seen);
		m->racy = result > 0;
	}
	if (result > 0 && m->spec->good)
		result = is_clean_on_good(&good_cell, m, text, err);
	m->confirmed_at = now_ms();
	m->confirming_ms = m->confirmed_at - began;
	if (result <= 0)
		return result;
	set_json(&m->fallback, candidate);
	json_object_set_new(candidate, "seed", json_integer(m->seed));
	if (json_get_integer(candidate, "weight") > json_get_integer(m->best, "weight"))
		return 1;
	set_json(&m->best, candidate);
	set_json(&m->best_cell, cell);
	set_json(&m->good_cell, good_cell);
	return m->spec->on_result(m->spec->context, text, err) < 0 ? -1 : 1;
}

bool confirmation_is_due(const struct minimizer *m)
{
	return now_ms() - m->confirmed_at >= (CONFIRMING_SHARE - 1) * m->confirming_ms;
}
