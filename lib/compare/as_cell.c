#include "compare/as_cell.h"

/* Evidence is never translated. */
static char *evidence_of(const struct divergence *found)
{
	return xformat("%s:%lld: %s%s gives %s, against %s", found->file, (long long)found->line,
		       found->phase == PHASE_BACKWARD ? "the gradient of " : "", found->operation,
		       *found->other ? found->other : "no failure",
		       *found->reference ? found->reference : "no failure");
}

static void judge_diverging(struct cell *cell, const struct comparison *comparison,
			    const struct divergence *wanted)
{
	const struct divergence *found = comparison->found.divergence;

	value_copy(&cell->divergence, POINTER_TO(&divergence_type), &found);
	/* The comparison ends at the first divergence, so the wanted one may lie behind it. */
	if (wanted && !divergences_are_alike(wanted, found)) {
		cell->verdict = VERDICT_DIFFERENT_FAILURE;
		strv_add_format(&cell->notes, _("it diverges in another place: %s"),
				comparison->found.finding.text);
		return;
	}
	cell->verdict = VERDICT_REPRODUCED;
	cell->reproduced = 1;
	if (cell->seed != NO_SEED)
		*APPEND(cell->failing_seeds, cell->failing_seed_count) = cell->seed;
	strv_add_owned(&cell->evidence, evidence_of(found));
}

static void judge_unknown(struct cell *cell, const struct comparison *comparison)
{
	enum cause cause = CAUSE_AMBIGUOUS;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (cell_cause(&comparison->cells[side]))
			cause = cell_cause(&comparison->cells[side]);
	cell->verdict = VERDICT_INCONCLUSIVE;
	if (!cell->cause)
		cell->cause = xcalloc(1, sizeof(*cell->cause));
	cell->cause->id = cause;
	set_owned(&cell->cause->text, xstrdup(comparison->found.finding.text));
}

void comparison_judge_cell(struct cell *cell, const struct comparison *comparison,
			   const struct divergence *wanted)
{
	cell->reproduced = 0;
	cell->failing_seed_count = 0;
	strv_clear(&cell->evidence);
	set_owned(&cell->next, copy_or_null(comparison->next));
	switch (comparison->found.finding.id) {
	case COMPARED_DIVERGES:
		judge_diverging(cell, comparison, wanted);
		break;
	case COMPARED_UNKNOWN:
		judge_unknown(cell, comparison);
		break;
	default:
		/* Two runs that fail alike have not come to the end of their values. */
		cell->verdict = cell->failure ? VERDICT_DIFFERENT_FAILURE : VERDICT_NOT_REPRODUCED;
	}
}

int64_t comparison_trials(const struct comparison *comparison)
{
	return comparison->cells[SIDE_REFERENCE].trials + comparison->cells[SIDE_OTHER].trials +
	       comparison->other_trials;
}
