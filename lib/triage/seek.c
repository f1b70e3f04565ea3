#include "triage/seek.h"

#include <sys/param.h>

#include "base/clock.h"
#include "env/version.h"
#include "triage/settle.h"
#include "triage/walk.h"

/* The further releases that are tried side by side. */
#define STRIDE 2

/* Some of the inquiry's sites. */
struct stretch {
	struct site **items;
	size_t count;
};

static bool has_handler(const struct script *script)
{
	return strstr(str_text(&script->text), "except") != NULL;
}

static bool shows_logged_failure(const struct cell *cell, const struct script *script)
{
	const struct recorded_failure *failure = cell->failure;

	if (cell->verdict != VERDICT_REPRODUCED)
		return false;
	/* An error that is caught and printed may be the one that is due. The witness can tell. */
	if (!failure || failure->exit == 0)
		return !has_handler(script);
	return !failure->message || !is_error_of_placeholder(script, failure->message);
}

/* Whether a witness could see more than a plain run that lacked the named failure. */
static bool may_hide_bug(const struct cell *cell, const struct triage_case *reported)
{
	const struct claim *claim = reported->claim;

	if (!cell->runs || cell_cause(cell) == CAUSE_TIMEOUT)
		return false;
	return cell->verdict != VERDICT_NOT_REPRODUCED || claim->is_vague ||
	       claim->minds_a_warning || claim->viewpoint.compiles || has_handler(reported->script);
}

/*
 * Run a candidate for the failure that the issue names. Returns whether that settled it. If not,
 * `left` keeps only the sites that are worth a witness.
 */
static bool try_as_logged(struct inquiry *inquiry, const struct candidate_script *candidate,
			  struct stretch *left)
{
	size_t count = left->count;
	auto_free struct errand *errands = xcalloc(count, sizeof(*errands));

	for (size_t i = 0; i < count; i++)
		errands[i] = (struct errand){ .site = left->items[i],
					      .reported = &candidate->reported,
					      .bug = &candidate->plain,
					      .seeds = usual_seeds(&candidate->reported),
					      .until_reproduced = i > 0 };
	sites_run(&inquiry->sites, errands, count);
	left->count = 0;
	for (const struct errand *each = errands; each < errands + count; each++) {
		if (!each->result)
			continue;
		if (shows_logged_failure(&each->result->cell, &candidate->script) &&
		    settle_with_bug(inquiry, inquiry_propose_as_is(inquiry, candidate, BASIS_LOG),
				    each->site))
			return true;
		if (may_hide_bug(&each->result->cell, &candidate->reported))
			left->items[left->count++] = each->site;
	}
	return false;
}

/* Whether the script ran whole in the reporter's very release, and nothing was recognised there. */
static bool reporters_release_lacks_it(const struct inquiry *inquiry,
				       const struct testimony *testimony)
{
	for (size_t i = 0; i < inquiry->testimony_count; i++) {
		const struct testimony *other = inquiry->testimonies[i];

		if (other != testimony && other->hearing.is_claimed &&
		    other->candidate == testimony->candidate && account_is_whole(&other->account))
			return true;
	}
	return false;
}

/* A report often shows a second script, with its output, for how things should be. */
static bool is_only_a_contrast(const struct inquiry *inquiry, const struct testimony *testimony)
{
	for (size_t i = 0; i < inquiry->testimony_count; i++)
		if (inquiry->testimonies[i]->account.has_named_call &&
		    inquiry->testimonies[i]->candidate != testimony->candidate)
			return !testimony->account.has_named_call;
	return false;
}

static bool confirm(struct inquiry *inquiry, const struct testimony *testimony,
		    struct recognition *recognition)
{
	return settle_with_bug(inquiry, inquiry_propose(inquiry, testimony->candidate, recognition),
			       testimony->site);
}

static bool try_testimony(struct inquiry *inquiry, const struct testimony *testimony)
{
	const struct hearing *hearing = &testimony->hearing;
	auto_recognition struct recognition found = { 0 };

	if (!recognise_beside_eager(&found, hearing, &testimony->eager) &&
	    !recognise(&found, hearing))
		return false;
	/* Then a value of the that another release gives is likely to be the right one. */
	if (found.basis != BASIS_ERROR && reporters_release_lacks_it(inquiry, testimony))
		return false;
	if (found.is_printed && is_only_a_contrast(inquiry, testimony))
		return false;
	return confirm(inquiry, testimony, &found);
}

static const char *version_heard(const struct testimony *testimony)
{
	const struct project *subject = testimony->hearing.claim->subject;

	return subject ? package_version(&testimony->cell->environment.packages, subject->package)
		       : NULL;
}

static bool try_pair(struct inquiry *inquiry, const struct testimony *suspect,
		     const struct testimony *other)
{
	const char *own = version_heard(suspect), *others = version_heard(other);
	auto_recognition struct recognition found = { 0 };

	return suspect->candidate == other->candidate && own && others && !streq(own, others) &&
	       !suspect->clears &&
	       recognise_beside_release(&found, &suspect->hearing, &other->hearing,
					version_compare(others, own) > 0) &&
	       confirm(inquiry, suspect, &found);
}

/* Look at each testimony from `first` on: by itself, and then beside each other one. */
static bool try_testimonies(struct inquiry *inquiry, size_t first)
{
	size_t count = inquiry->testimony_count;

	for (size_t i = first; i < count; i++)
		if (try_testimony(inquiry, inquiry->testimonies[i]))
			return true;
	for (size_t i = 0; i < count; i++)
		for (size_t j = i < first ? first : 0; j < count; j++)
			if (try_pair(inquiry, inquiry->testimonies[i], inquiry->testimonies[j]))
				return true;
	return false;
}

static void stretch_clear(struct stretch *stretch)
{
	free(stretch->items);
}

static struct stretch stretch_of(const struct sites *sites, size_t first, size_t end)
{
	struct stretch stretch = { 0 };

	for (size_t i = first; i < end; i++)
		*APPEND(stretch.items, stretch.count) = sites->items[i];
	return stretch;
}

static bool try_candidate(struct inquiry *inquiry, const struct candidate_script *candidate,
			  size_t first_site, size_t end)
{
	CLEANUP(stretch_clear) struct stretch left = stretch_of(&inquiry->sites, first_site, end);
	size_t heard = inquiry->testimony_count;

	if (claim_names_failure(candidate->reported.claim) &&
	    try_as_logged(inquiry, candidate, &left))
		return true;
	inquiry_hear(inquiry, candidate, left.items, left.count,
		     usual_seeds(&candidate->reported).first);
	return try_testimonies(inquiry, heard);
}

static bool try_sites(struct inquiry *inquiry, bool with_references, size_t first, size_t end)
{
	for (size_t i = 0; i < inquiry->candidates.count && !inquiry->sites.stopped.result; i++) {
		const struct candidate_script *candidate = &inquiry->candidates.items[i];

		if (candidate->reported.with_references == with_references &&
		    try_candidate(inquiry, candidate, first, end))
			return true;
	}
	return false;
}

/* A crash that did not come may only have been spared by the layout of memory. */
static bool try_other_heap(struct inquiry *inquiry)
{
	const struct sites *sites = &inquiry->sites;
	CLEANUP(stretch_clear) struct stretch nearest = stretch_of(sites, 0, MIN(sites->count, 1));

	if (sites->reported.claim->symptom != SYMPTOM_SIGNAL || sites->reported.claim->is_vague ||
	    sites->stopped.result || sites->reported.script->undefined.len)
		return false;
	candidate_scripts_change_heap(&inquiry->candidates, &sites->reported);
	return try_as_logged(inquiry, &inquiry->candidates.on_other_heap, &nearest);
}

/* Whether more releases could get further than the script did in the first. */
static bool is_worth_walking(const struct inquiry *inquiry)
{
	const struct asked_cells *asked = &inquiry->sites.asked;

	for (size_t i = 0; i < asked->finished; i++) {
		const struct cell *cell = &asked->items[i]->cell;
		enum cause cause = cell_cause(cell);

		if (cell->runs && cause != CAUSE_MISSING_FILE && cause != CAUSE_NETWORK &&
		    cause != CAUSE_TIMEOUT && cause != CAUSE_GPU && cause != CAUSE_SKIPPED)
			return true;
	}
	return false;
}

static bool try_further_releases(struct inquiry *inquiry, int64_t deadline)
{
	struct sites *sites = &inquiry->sites;

	if (!is_worth_walking(inquiry))
		return false;
	walk_list(&inquiry->walk, sites);
	for (size_t i = 0; i < inquiry->walk.len && now_ms() < deadline;) {
		size_t first = sites->count;

		while (i < inquiry->walk.len && sites->count < first + STRIDE)
			sites_add_release(sites, CELL_ROLE_OTHER, inquiry->walk.items[i++]);
		if (try_sites(inquiry, false, first, sites->count))
			return true;
	}
	return false;
}

/* Another framework is installed only if the runs without it leave the matter open. */
static bool try_with_references(struct inquiry *inquiry, int64_t deadline)
{
	for (size_t i = 0; i < inquiry->sites.count && (!i || now_ms() < deadline); i++) {
		bool is_open = false;

		for (size_t j = 0; j < inquiry->testimony_count; j++) {
			const struct testimony *testimony = inquiry->testimonies[j];

			is_open |= testimony->site == inquiry->sites.items[i] && !testimony->clears;
		}
		if (is_open && try_sites(inquiry, true, i, i + 1))
			return true;
	}
	return false;
}

/* The witness had one seed, and the plain run may have failed under another. */
static void try_failing_seed(struct inquiry *inquiry)
{
	const struct weighed_cell *run = evidence_nearest(&inquiry->evidence);
	const struct candidate_script *candidate = inquiry->candidates.items;
	size_t heard = inquiry->testimony_count;

	if (!run || !run->cell->reproduced ||
	    run->cell->seed == usual_seeds(&candidate->reported).first)
		return;
	inquiry_hear(inquiry, candidate, inquiry->sites.items, 1, run->cell->seed);
	if (inquiry->testimony_count > heard)
		try_testimony(inquiry, inquiry->testimonies[heard]);
}

void seek_bug(struct inquiry *inquiry, const struct targets *targets)
{
	struct sites *sites = &inquiry->sites;

	candidate_scripts_prepare(&inquiry->candidates, &sites->reported);
	sites_open(sites, targets);
	if (try_sites(inquiry, false, 0, sites->count) || try_other_heap(inquiry))
		return;

	int64_t deadline = now_ms() + triage_budget_ms(sites->reported.spec);

	if (try_further_releases(inquiry, deadline) || try_with_references(inquiry, deadline))
		return;
	settle_without_bug(inquiry);
	try_failing_seed(inquiry);
}
