#include "reduce/diverging.h"

#include <sys/param.h>

#include "compare/as_cell.h"
#include "reduce/confirm.h"
#include "reduce/lines.h"

/* How many times its plain time the script's first warm pair is taken to need. */
#define RECORDING_SLOWDOWN 10

bool diverges_by_failing(const struct comparison *comparison)
{
	const struct divergence *found = comparison->found.divergence;

	return found && found->kind == DIVERGENCE_EXCEPTION &&
	       comparison->cells[SIDE_OTHER].failure && !comparison->cells[SIDE_REFERENCE].failure;
}

void diverging_adopt(struct cell *out, struct minimizer *minimizer,
		     const struct comparison *comparison)
{
	const struct cell *reference = &comparison->cells[SIDE_REFERENCE];

	cell_copy(out, &comparison->cells[SIDE_OTHER]);
	comparison_judge_cell(out, comparison, NULL);
	if (out->verdict != VERDICT_REPRODUCED) {
		strv_add(&out->notes, comparison->found.finding.text);
		return;
	}
	value_copy(&minimizer->divergence, POINTER_TO(&divergence_type), &out->divergence);
	minimizer->reference_fails = reference->failure;
	minimizer->plain_ms = MAX(reference->duration_ms, out->duration_ms);
	minimizer->original =
		(struct fingerprint){ .verdict = VERDICT_REPRODUCED,
				      .duration_ms = minimizer->plain_ms * RECORDING_SLOWDOWN };
	minimizer->confirmed_at = now_ms();
	minimizer->confirming_ms = minimizer->plain_ms * comparison_trials(comparison);
}

int diverging_try_operation(struct minimizer *minimizer, const struct comparison *comparison,
			    struct error *err)
{
	const struct reproduction *reproduction = comparison->found.reproduction;

	if (!reproduction || reproduction->tokens >= minimizer->best->tokens)
		return 0;

	auto_candidate struct candidate *candidate = lines_candidate(reproduction->script);

	candidate->tokens = reproduction->tokens;
	candidate->weight = 0;
	return confirm_candidate(minimizer, candidate, err);
}

static bool prints_the_same(const struct confirmation *cells)
{
	return streq(str_text(&cells->bad.output), str_text(&cells->good.output));
}

int diverging_add_print(struct minimizer *minimizer, struct error *err)
{
	const struct confirmation *cells = &minimizer->best_cells;
	auto_candidates struct candidates printing = { 0 };

	if (!minimizer->has_best_cells || !prints_the_same(cells))
		return 0;
	if (minimizer->edits_python && cells->bad.divergence->phase == PHASE_FORWARD &&
	    streq(cells->bad.divergence->file, minimizer->bug.script) &&
	    editor_print(&printing, &minimizer->editor, minimizer->best->text,
			 cells->bad.divergence->line, err) < 0)
		return -1;
	if (printing.count) {
		/* It is to be the result, though it is longer. */
		printing.items[0]->weight = 0;
		if (confirm_candidate(minimizer, printing.items[0], err) < 0)
			return -1;
	}
	if (prints_the_same(cells))
		strv_add(
			&minimizer->notes,
			_("the result prints the same on both sides, so only 'repro compare' shows its divergence"));
	return 0;
}
