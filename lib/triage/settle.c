#include "triage/settle.h"

#include <sys/param.h>

#include "env/version.h"
#include "recognise/edits.h"
#include "recognise/failures.h"

#define MOST_RUNS_TO_CLEAR 200

static struct errand plain_errand(const struct proposal *proposal, struct site *site)
{
	struct seeds seeds = usual_seeds(&proposal->reported);

	/* Another seed would print other values. */
	if (proposal->recognition.is_printed)
		seeds.count = 1;
	return (struct errand){ .site = site,
				.reported = &proposal->reported,
				.bug = proposal->bug,
				.seeds = seeds,
				.until_reproduced = true };
}

static void add_evidence(struct evidence *evidence, const struct errand *errand, enum ruling ruling)
{
	*APPEND(evidence->items, evidence->count) =
		(struct weighed_cell){ .cell = &errand->result->cell,
				       .ruling = ruling,
				       .target = errand->site->target,
				       .environment = &errand->result->environment };
}

bool settle_with_bug(struct inquiry *inquiry, const struct proposal *proposal,
		     const struct site *found)
{
	const struct recognition *recognition = &proposal->recognition;
	struct sites *sites = &inquiry->sites;
	struct evidence *evidence = &inquiry->evidence;
	auto_free struct errand *errands = xcalloc(sites->count, sizeof(*errands));
	struct errand *at_found = errands;

	for (size_t i = 0; i < sites->count; i++) {
		errands[i] = plain_errand(proposal, sites->items[i]);
		if (sites->items[i] == found)
			at_found = &errands[i];
	}
	/* How often the bug shows tells how many clean runs mean a fix. */
	at_found->until_reproduced = false;
	sites_run(sites, errands, sites->count);
	if (!at_found->result)
		return false;

	const struct cell *bad = &at_found->result->cell;

	if (ruled_verdict(bad, ruling_on(bad, recognition, NULL)) != VERDICT_REPRODUCED)
		return false;
	if (!sites->reported.spec->seeds.count && !recognition->is_printed) {
		int64_t to_clear =
			MIN(runs_to_clear(bad, sites->reported.claim), MOST_RUNS_TO_CLEAR);

		for (struct errand *each = errands; each < errands + sites->count; each++)
			if (each != at_found)
				each->seeds.count = MAX(each->seeds.count, to_clear);
		sites_run(sites, errands, sites->count);
	}
	evidence_clear(evidence);
	evidence->recognition = recognition;
	evidence->first_bad = bad;
	evidence->subject = sites->reported.claim->subject;
	for (struct errand *each = errands; each < errands + sites->count; each++)
		if (each->result && (each->site->target.role != CELL_ROLE_OTHER ||
				     !cell_is_our_trouble(&each->result->cell)))
			add_evidence(evidence, each,
				     evidence_ruling(evidence, &each->result->cell));
	inquiry->outcome = proposal;
	return true;
}

/* How much a testimony that lacks the bug says of it. */
static int weight_of(const struct testimony *testimony, const struct inquiry *inquiry)
{
	bool is_first = testimony->site == inquiry->sites.items[0];
	bool is_of_first_script = testimony->candidate == inquiry->candidates.items ||
				  (testimony->candidate == inquiry->candidates.items + 1 &&
				   testimony->candidate->reported.with_references);

	/* With no version to go by, any release in which the script runs will do. */
	if (!is_of_first_script ||
	    (!is_first && inquiry->sites.items[0]->target.role != CELL_ROLE_NEWEST))
		return 0;
	if (testimony->clears)
		return 4;
	if (account_is_whole(&testimony->account))
		return 3;
	return is_first + (is_first && testimony->candidate->reported.with_references);
}

/* NULL if the likeliest script was not witnessed. */
static const struct testimony *find_weightiest(const struct inquiry *inquiry)
{
	const struct testimony *best = NULL;

	for (size_t i = 0; i < inquiry->testimony_count; i++)
		if (weight_of(inquiry->testimonies[i], inquiry) >
		    (best ? weight_of(best, inquiry) : 0))
			best = inquiry->testimonies[i];
	return best;
}

/* The script, without what it can do without: an unused import, or another framework's half. */
static const struct proposal *propose_runnable(struct inquiry *inquiry,
					       const struct testimony *testimony)
{
	struct recognition none = { 0 };

	if (!testimony)
		return inquiry_propose_as_is(inquiry, inquiry->candidates.items, BASIS_NONE);
	if (!account_lacked_module(&testimony->account))
		return inquiry_propose_as_is(inquiry, testimony->candidate, BASIS_NONE);
	script_edit(&none.script, &testimony->candidate->script,
		    &(struct script_edits){ .account = &testimony->account,
					    .drops_before = INT64_MAX,
					    .drops_only_imports =
						    !account_is_whole(&testimony->account) });
	return inquiry_propose(inquiry, testimony->candidate, &none);
}

/* Whether a later release than the reporter's refuses the call that crashed for them. */
static bool refuses_in_place_of_crash(const struct testimony *testimony, const struct cell *cell)
{
	if (!testimony || !testimony->hearing.claim->subject)
		return false;

	const struct claim *claim = testimony->hearing.claim;
	const struct event *error = account_first_error(&testimony->account);
	const char *stated = map_get(&claim->versions, claim->subject->package);
	const char *used = package_version(&cell->environment.packages, claim->subject->package);

	return claim->symptom == SYMPTOM_SIGNAL && !claim->is_vague && stated && used &&
	       version_compare(used, stated) > 0 && error && error->named_call &&
	       !error_may_be_ours(error, &testimony->hearing) && raises_cleanly(cell);
}

/* A clean run proves nothing of a wrong result, unless it shows that the result is right. */
static enum ruling ruling_without_bug(const struct cell *cell, const struct testimony *testimony,
				      const struct claim *claim, bool is_cleared)
{
	bool is_of_a_result = claim->symptom == SYMPTOM_NAN || claim->symptom == SYMPTOM_OUTPUT;

	if (refuses_in_place_of_crash(testimony, cell))
		return RULING_RAISES;
	/* With no failure named, any counts; but this one is the error that the reporter wants. */
	if (cell->verdict == VERDICT_REPRODUCED && claim->wants_error && is_cleared)
		return RULING_RAISES;
	if (cell->verdict == VERDICT_REPRODUCED && claim->symptom > SYMPTOM_SOME_ERROR)
		return RULING_OTHER_FAILURE;
	if (cell->verdict == VERDICT_NOT_REPRODUCED && is_of_a_result && !is_cleared)
		return RULING_UNPROVEN;
	return RULING_NONE;
}

static void list_tried(struct strv *out, const struct inquiry *inquiry)
{
	const struct project *subject = inquiry->sites.reported.claim->subject;
	const struct asked_cells *asked = &inquiry->sites.asked;

	for (size_t i = 0; subject && i < asked->finished; i++) {
		const struct cell *cell = &asked->items[i]->cell;
		const char *version =
			package_version(&cell->environment.packages, subject->package);

		if (version && !cell_is_our_trouble(cell))
			versions_insert(out, version);
	}
}

void settle_without_bug(struct inquiry *inquiry)
{
	const struct testimony *testimony = find_weightiest(inquiry);
	struct sites *sites = &inquiry->sites;
	struct evidence *evidence = &inquiry->evidence;

	evidence_clear(evidence);
	inquiry->outcome = propose_runnable(inquiry, testimony);
	if (!sites->count)
		return;

	struct errand errand =
		plain_errand(inquiry->outcome, testimony ? testimony->site : sites->items[0]);

	sites_run(sites, &errand, 1);
	/* Runs that were cut short dismiss nothing, and the conclusion says what stopped them. */
	if (sites->stopped.result) {
		add_evidence(evidence, &sites->stopped, RULING_NONE);
		return;
	}
	if (!errand.result)
		return;
	evidence->is_cleared = testimony && testimony->clears;
	add_evidence(evidence, &errand,
		     ruling_without_bug(&errand.result->cell, testimony, sites->reported.claim,
					evidence->is_cleared));
	list_tried(&evidence->tried, inquiry);
	strv_foreach(version, &inquiry->walk)
		evidence->has_untried |= !sites_have_release(sites, *version);
}
