#include "triage/evidence.h"

#include "env/version.h"

#define ASK_FOR_A_CHECK N_("ask for a script that fails when the result is wrong")

/* `why` is the cause's text if the verdict is inconclusive, and else a note. */
static const struct {
	enum verdict verdict;
	enum cause cause;
	const char *why, *next;
} rulings[] = {
	[RULING_SAME_VALUES] = { VERDICT_REPRODUCED, CAUSE_NONE,
				 N_("it prints the same wrong values in another way"), NULL },
	[RULING_RAISES] = { VERDICT_NOT_REPRODUCED, CAUSE_NONE,
			    N_("it raises a clean error in place of the bug"), NULL },
	[RULING_OTHER_FAILURE] = { VERDICT_DIFFERENT_FAILURE, CAUSE_NONE,
				   N_("this failure is not the reported one"), NULL },
	[RULING_OTHER_OUTPUT] = { VERDICT_INCONCLUSIVE, CAUSE_AMBIGUOUS,
				  N_("the output is not the reported one, and may be wrong in another way"),
				  ASK_FOR_A_CHECK },
	[RULING_UNPROVEN] = { VERDICT_INCONCLUSIVE, CAUSE_AMBIGUOUS,
			      N_("nothing in the run or the issue tells whether the result is right"),
			      ASK_FOR_A_CHECK },
	[RULING_NO_DEVICE] = { VERDICT_INCONCLUSIVE, CAUSE_GPU,
			       N_("a CPU did not show it, which says nothing of the reporter's device"),
			       N_("run it on that device") },
};

void evidence_clear(struct evidence *evidence)
{
	free(evidence->items);
	strv_clear(&evidence->tried);
	*evidence = (struct evidence){ 0 };
}

static const struct weighed_cell *find_verdict(const struct evidence *evidence,
					       enum verdict verdict)
{
	for (size_t i = 0; i < evidence->count; i++)
		if (evidence->items[i].environment &&
		    weighed_verdict(&evidence->items[i]) == verdict)
			return &evidence->items[i];
	return NULL;
}

const struct weighed_cell *evidence_of_bug(const struct evidence *evidence)
{
	return evidence->recognition ? find_verdict(evidence, VERDICT_REPRODUCED) : NULL;
}

const struct weighed_cell *evidence_clean(const struct evidence *evidence)
{
	return find_verdict(evidence, VERDICT_NOT_REPRODUCED);
}

const struct weighed_cell *evidence_nearest(const struct evidence *evidence)
{
	return evidence->count ? evidence->items : NULL;
}

static bool is_of_older_release(const struct cell *cell, const struct evidence *evidence)
{
	const char *package = evidence->subject ? evidence->subject->package : "";
	const char *own = package_version(&cell->environment.packages, package);
	const char *bad = package_version(&evidence->first_bad->environment.packages, package);

	return own && bad && version_compare(own, bad) < 0;
}

enum ruling evidence_ruling(const struct evidence *evidence, const struct cell *cell)
{
	enum ruling ruling = ruling_on(cell, evidence->recognition,
				       cell == evidence->first_bad ? NULL : evidence->first_bad);

	/* An older release may only lack the feature. */
	return ruling == RULING_RAISES && is_of_older_release(cell, evidence) ? RULING_NONE
									      : ruling;
}

enum verdict ruled_verdict(const struct cell *cell, enum ruling ruling)
{
	return ruling ? rulings[ruling].verdict : cell->verdict;
}

enum verdict weighed_verdict(const struct weighed_cell *weighed)
{
	return ruled_verdict(weighed->cell, weighed->ruling);
}

enum cause weighed_cause(const struct weighed_cell *weighed)
{
	return weighed->ruling ? rulings[weighed->ruling].cause : cell_cause(weighed->cell);
}

const char *weighed_line(const struct weighed_cell *weighed)
{
	return rulings[weighed->ruling].cause ? _(rulings[weighed->ruling].why)
					      : cell_line(weighed->cell);
}

/* Make the counts of a cell's seeds agree with the verdict that it was given in place of `own`. */
static void recount(struct cell *cell, enum verdict own)
{
	for (size_t i = 0; cell->outcomes && i < cell->outcomes->count; i++)
		if (cell->outcomes->items[i].verdict == own)
			cell->outcomes->items[i].verdict = cell->verdict;
	cell->reproduced = cell->verdict == VERDICT_REPRODUCED ? cell->runs : 0;
	free(TAKE(cell->failing_seeds));
	cell->failing_seed_count = 0;
	if (cell->reproduced && cell->seed != NO_SEED)
		*APPEND(cell->failing_seeds, cell->failing_seed_count) = cell->seed;
}

void weighed_as_recorded(struct cell *out, const struct weighed_cell *weighed)
{
	cell_copy(out, weighed->cell);
	out->role = weighed->target.role;
	if (!weighed->ruling)
		return;
	out->verdict = weighed_verdict(weighed);
	recount(out, weighed->cell->verdict);
	set_owned(&out->next, NULL);
	if (out->verdict != VERDICT_INCONCLUSIVE) {
		strv_add(&out->notes, _(rulings[weighed->ruling].why));
		return;
	}
	if (!out->cause)
		out->cause = xcalloc(1, sizeof(*out->cause));
	out->cause->id = weighed_cause(weighed);
	set_owned(&out->cause->text, xstrdup(weighed_line(weighed)));
	out->next = xstrdup(_(rulings[weighed->ruling].next));
}

bool cell_is_our_trouble(const struct cell *cell)
{
	if (!cell->runs || cell_was_cut_short(cell))
		return true;
	switch (cell_cause(cell)) {
	case CAUSE_PULL:
	case CAUSE_INSTALL:
	case CAUSE_IMPORT:
	case CAUSE_WORKSPACE:
	case CAUSE_MISSING_COMMAND:
	case CAUSE_MISSING_LIBRARY:
		return true;
	default:
		return false;
	}
}

bool lacked_reported_device(const struct cell *cell, const struct claim *claim)
{
	if (claim->hardware == DEVICE_UNSTATED || claim->hardware == DEVICE_CPU)
		return false;
	return claim->hardware != DEVICE_GPU || !cell_had_gpu(cell);
}

int64_t runs_to_clear(const struct cell *bad, const struct claim *claim)
{
	/* A cell that has the bug only by a ruling counts no seeds. */
	if (!bad->reproduced || (bad->reproduced >= bad->runs && !claim->sometimes))
		return 1;
	return runs_to_rule_out(bad->reproduced, bad->runs);
}

void versions_insert(struct strv *versions, const char *version)
{
	auto_free char *public = version_public(version);

	if (strv_has(versions, public))
		return;
	strv_add(versions, public);
	for (char **at = versions->items + versions->len - 1;
	     at > versions->items && version_compare(at[-1], at[0]) > 0; at--) {
		char *later = at[-1];

		at[-1] = at[0];
		at[0] = later;
	}
}
