#include "triage/inquiry.h"

#include "recognise/edits.h"

static void add_testimony(struct inquiry *inquiry, const struct candidate_script *candidate,
			  const struct errand *run, const struct errand *eager_run)
{
	const struct claim *claim = candidate->reported.claim;
	struct testimony *added = xcalloc(1, sizeof(*added));
	enum cell_role role = run->site->target.role;

	added->site = run->site;
	added->candidate = candidate;
	added->cell = &run->result->cell;
	account_read(&added->account, added->cell, claim);
	if (eager_run && eager_run->result && !eager_run->result->cell.unused_mode)
		account_read(&added->eager, &eager_run->result->cell, claim);
	added->hearing = (struct hearing){
		.claim = claim,
		.script = &candidate->script,
		.account = &added->account,
		.was_moved = candidate->was_moved,
		.is_claimed = role == CELL_ROLE_CLAIMED && !claim->has_rival_version,
		.is_near = role == CELL_ROLE_CLAIMED || role == CELL_ROLE_NEAREST ||
			   role == CELL_ROLE_DATED || role == CELL_ROLE_CLEAN,
	};
	hearing_prepare(&added->hearing);
	added->clears = shows_no_bug(&added->hearing, &added->eager);
	*APPEND(inquiry->testimonies, inquiry->testimony_count) = added;
}

void inquiry_hear(struct inquiry *inquiry, const struct candidate_script *candidate,
		  struct site *const *sites, size_t count, int64_t seed)
{
	size_t ways = candidate->reported.claim->viewpoint.compiles ? 2 : 1;
	auto_free struct errand *errands = xcalloc(count * ways, sizeof(*errands));

	for (size_t i = 0; i < count * ways; i++)
		errands[i] = (struct errand){ .site = sites[i / ways],
					      .reported = &candidate->reported,
					      .bug = &candidate->witnessed,
					      .seeds = { .first = seed, .count = 1 },
					      .is_witnessed = true,
					      .mode = i % ways ? EAGER_MODE : NULL };
	sites_run(&inquiry->sites, errands, count * ways);
	for (size_t i = 0; i < count * ways; i += ways)
		if (errands[i].result)
			add_testimony(inquiry, candidate, &errands[i],
				      ways > 1 ? &errands[i + 1] : NULL);
}

static struct proposal *add_proposal(struct inquiry *inquiry,
				     const struct candidate_script *candidate)
{
	struct proposal *added = xcalloc(1, sizeof(*added));

	added->reported = candidate->reported;
	added->bug = &candidate->plain;
	*APPEND(inquiry->proposals, inquiry->proposal_count) = added;
	return added;
}

const struct proposal *inquiry_propose(struct inquiry *inquiry,
				       const struct candidate_script *candidate,
				       struct recognition *recognition)
{
	struct proposal *added = add_proposal(inquiry, candidate);
	const struct expectation *expect =
		recognition->basis ? &added->recognition.expect : &candidate->plain.expect;

	added->recognition = *recognition;
	*recognition = (struct recognition){ 0 };
	added->reported.script = &added->recognition.script;
	case_of_script(&added->own_bug, added->reported.script, expect);
	added->bug = &added->own_bug;
	return added;
}

const struct proposal *inquiry_propose_as_is(struct inquiry *inquiry,
					     const struct candidate_script *candidate,
					     enum basis basis)
{
	struct proposal *added = add_proposal(inquiry, candidate);

	added->recognition.basis = basis;
	added->recognition.raising_cures =
		basis && candidate->reported.claim->symptom == SYMPTOM_SIGNAL;
	return added;
}

void inquiry_clear(struct inquiry *inquiry)
{
	evidence_clear(&inquiry->evidence);
	sites_clear(&inquiry->sites);
	for (size_t i = 0; i < inquiry->proposal_count; i++) {
		case_clear(&inquiry->proposals[i]->own_bug);
		recognition_clear(&inquiry->proposals[i]->recognition);
		free(inquiry->proposals[i]);
	}
	free(inquiry->proposals);
	for (size_t i = 0; i < inquiry->testimony_count; i++) {
		hearing_clear(&inquiry->testimonies[i]->hearing);
		account_clear(&inquiry->testimonies[i]->account);
		account_clear(&inquiry->testimonies[i]->eager);
		free(inquiry->testimonies[i]);
	}
	free(inquiry->testimonies);
	candidate_scripts_clear(&inquiry->candidates);
	strv_clear(&inquiry->walk);
}
