/* Compares a candidate's values with the reference's, operation by operation. */
#include "compare/as_cell.h"
#include "survey/contest.h"

void judge_different(struct cell *cell, const struct contest *contest)
{
	const struct compare_spec spec = { .sides = { contest->reference, contest->candidate } };
	auto_comparison struct comparison comparison = { 0 };

	compare_cells(&comparison, contest->runner, &spec);
	cell->trials += comparison_trials(&comparison);
	comparison_judge_cell(cell, &comparison, contest->bad ? contest->bad->divergence : NULL);
}
