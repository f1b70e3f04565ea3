/* The record of a finished bisection: its boundaries, its caveats and its finding. */
#include <math.h>

#include "search/ancestry.h"
#include "survey/candidates.h"

/* A finished bisection. */
struct result {
	const struct boundary_search *search;
	const struct candidate *candidates;
	const struct bisection *bisection;
	bool has_contrast; /* something beside the bad ones ran far enough to be without the bug */
};

char *series_of(const char *name)
{
	static struct pattern patch = { .source = "(\\d+\\.\\d+)\\.[\\w.]+" };

	return pattern_replace(&patch, name, "$1");
}

/* NULL for NO_CANDIDATE. */
static const char *name_of(const struct result *result, size_t index)
{
	return index == NO_CANDIDATE ? NULL : result->candidates[index].environment.label;
}

static struct boundary_neighbour *neighbour_at(const struct result *result, size_t index)
{
	const struct cell *cell = &result->candidates[index].cell;
	struct boundary_neighbour *neighbour = xcalloc(1, sizeof(*neighbour));

	*neighbour = (struct boundary_neighbour){ .name = xstrdup(name_of(result, index)),
						  .verdict = cell->verdict,
						  .summary = xstrdup(cell_line(cell)) };
	return neighbour;
}

/* The skipped one that is nearest to the bad side: its failure may be a missing API, or the fix
 * itself. */
static struct boundary_neighbour *find_neighbour(const struct result *result,
						 const struct boundary *boundary)
{
	size_t index = boundary->introduced ? boundary->after - 1 : boundary->before + 1;

	return result->bisection->tallies[index].standing == SKIPPED ? neighbour_at(result, index)
								     : NULL;
}

/* Where one side is open, the link is to the neighbour of the bad one. */
static char *link_across(const struct result *result, const struct boundary *boundary)
{
	size_t before = boundary->before == NO_CANDIDATE ? boundary->after - 1 : boundary->before;
	size_t after = boundary->after == NO_CANDIDATE ? boundary->before + 1 : boundary->after;

	return changes_link(&result->candidates[before].cell.environment,
			    &result->candidates[after].cell.environment);
}

static void add_boundary(struct record *record, const struct result *result,
			 const struct boundary *boundary)
{
	struct recorded_boundary *added = APPEND(record->boundaries, record->boundary_count);

	*added = (struct recorded_boundary){
		.change = boundary->introduced ? CHANGE_INTRODUCED : CHANGE_FIXED,
		.before = copy_or_null(name_of(result, boundary->before)),
		.after = copy_or_null(name_of(result, boundary->after)),
		.neighbour = find_neighbour(result, boundary),
		.compare = link_across(result, boundary),
	};
	/* NO_CANDIDATE plus one is the first. */
	for (size_t i = boundary->before + 1; i < boundary->after && i < result->bisection->count;
	     i++)
		strv_add(result->candidates[i].is_tested ? &added->skipped : &added->untested,
			 name_of(result, i));
}

/* Among commits, those that may have been first are not all next to each other in the list. */
static void add_commit_boundary(struct record *record, const struct result *result,
				const struct boundary *boundary)
{
	const struct commit_range *commits = result->search->commits;
	const char *bad = name_of(result, boundary->after);
	auto_free bool *suspects = ancestry_suspects(result->bisection);
	struct recorded_boundary *added = APPEND(record->boundaries, record->boundary_count);
	size_t before = commits->parents[boundary->after].items[0];

	*added = (struct recorded_boundary){ .change = CHANGE_INTRODUCED,
					     .after = xstrdup(bad),
					     .subject = commit_subject(commits, bad),
					     .compare = repository_link(commits->repository, bad) };
	for (size_t i = boundary->after; i--;) {
		const struct candidate *candidate = &result->candidates[i];

		if (!suspects[i])
			continue;
		before = boundary->before;
		strv_add(candidate->is_tested ? &added->skipped : &added->untested,
			 name_of(result, i));
		if (candidate->is_tested && !added->neighbour)
			added->neighbour = neighbour_at(result, i);
	}
	if (boundary->before != NO_CANDIDATE)
		added->before = xstrdup(name_of(result, before));
}

static char *python_of(const struct result *result, size_t index)
{
	const char *version = result->candidates[index].cell.environment.python;

	return series_of(version ? version : "");
}

/* With no image, each release is run on a Python that it has a wheel for. */
static void doubt_python(struct record *record, const struct result *result,
			 const struct boundary *boundary)
{
	if (boundary->before == NO_CANDIDATE || boundary->after == NO_CANDIDATE ||
	    entry_with_image(result->candidates[0].environment.entry))
		return;

	auto_free char *before = python_of(result, boundary->before);
	auto_free char *after = python_of(result, boundary->after);

	if (!streq(before, after))
		record_note(
			record,
			"%s ran on Python %s and %s on %s, so the change may be Python's; to tell, add --image python-%s",
			name_of(result, boundary->before), before, name_of(result, boundary->after),
			after, before);
}

static void add_notes(struct record *record, const struct result *result)
{
	const struct bisection *bisection = result->bisection;

	strv_add_all(&record->notes, &result->search->environments->notes);
	for (size_t i = 0; i < bisection->boundary_count; i++)
		doubt_python(record, result, &bisection->boundaries[i]);
	if (bisection->reached >= 0 && bisection->reached < bisection->confidence)
		record_note(
			record,
			"the seeds ran out before luck was ruled out, so a boundary may be wrong; give more --seeds, or none");
	if (bisection->good != NO_CANDIDATE &&
	    bisection->tallies[bisection->good].standing == SKIPPED)
		record_note(record,
			    "%s, which was said to be good, did not run cleanly, and was skipped",
			    name_of(result, bisection->good));
	if (bisection->boundary_count && bisection->bad == NO_CANDIDATE &&
	    expectation_is_empty(&result->search->bug->expect))
		record_note(
			record,
			"any failure counted as the bug, a missing API too; say what it looks like with --expect or --bad");
}

/* Takes the text. `next` may be NULL. */
static void conclude(struct record *record, enum bisect_finding_id id, char *owned_text,
		     const char *next)
{
	record->bisection->finding.id = id;
	set_owned(&record->bisection->finding.text, owned_text);
	set_owned(&record->next, copy_or_null(next));
}

/* What to do about a bug that never showed: `if_clean`, unless a cell had trouble of its own. */
static const char *advice_without_bug(const struct record *record, const char *if_clean)
{
	return record->verdict == VERDICT_NOT_REPRODUCED ? if_clean
							 : record_main_cell(record)->next;
}

/* No candidate was found to differ from the good one. */
static void explain_no_contrast(struct record *record, const struct result *result)
{
	const char *good = name_of(result, result->bisection->good);
	bool has_bad = result->bisection->bad != NO_CANDIDATE;

	if (record->verdict != VERDICT_NOT_REPRODUCED)
		conclude(record, BISECTION_UNKNOWN,
			 xformat(_("%s could not be compared with %s"),
				 record_main_cell(record)->environment.name, good),
			 record_main_cell(record)->next);
	else
		conclude(record, has_bad ? BISECTION_BAD_PASSES : BISECTION_NEVER,
			 xformat(_("beside %s, none of those that were tested showed the bug"),
				 good),
			 _("compare the versions and the machine with the reporter's"));
}

/* Returns whether the good one, beside which all are judged, did not run cleanly. */
static bool explain_broken_reference(struct record *record, const struct result *result)
{
	const struct candidate *good = &result->candidates[result->bisection->good];

	if (good->cell.verdict == VERDICT_NOT_REPRODUCED || cell_was_cut_short(&good->cell))
		return false;
	conclude(
		record, BISECTION_GOOD_FAILS,
		xformat(_("%s, which was said to be good, did not run cleanly, so there is nothing to compare with"),
			good->environment.label),
		good->cell.cause ? good->cell.next : _("give another --good"));
	return true;
}

static void explain_early_end(struct record *record, const struct result *result)
{
	const struct bisection *bisection = result->bisection;
	bool has_reference = is_judged_beside_good(result->search);

	if (has_reference && explain_broken_reference(record, result))
		return;
	if (bisection->end == BISECT_STOPPED)
		conclude(record, BISECTION_STOPPED,
			 xstrdup(_("the search was stopped before its end")),
			 _("run it again; what was fetched is kept"));
	else if (bisection->end == BISECT_GOOD_IS_BAD)
		conclude(
			record, BISECTION_GOOD_FAILS,
			xformat(_("%s, which was said to be good, also fails"),
				name_of(result, bisection->good)),
			_("check that this is the reported failure, and the reporter's build; or leave --good out"));
	else if (has_reference)
		explain_no_contrast(record, result);
	else
		conclude(record, BISECTION_BAD_PASSES,
			 xformat(_("%s, which was said to be bad, did not show the bug"),
				 name_of(result, bisection->bad)),
			 advice_without_bug(
				 record,
				 _("try more --seeds, or leave --bad out to look in the others")));
}

static void explain_whole_search(struct record *record, const struct result *result)
{
	const struct bisection *bisection = result->bisection;
	size_t tested = record->cells.count;

	if (bisection->boundary_count && !result->has_contrast)
		conclude(
			record, BISECTION_UNKNOWN,
			xstrdup(_(
				"each one that could be run has the bug, and the others are inconclusive")),
			_("remove what is in their way, and run it again"));
	else if (!result->has_contrast && record->verdict != VERDICT_REPRODUCED)
		conclude(record, BISECTION_UNKNOWN,
			 xformat(_("all %zu that were tested are inconclusive"), tested),
			 record_main_cell(record)->next);
	else if (result->search->commits)
		conclude(record, BISECTION_FOUND,
			 xformat(_("tested %zu of %zu commits"), tested, bisection->count), NULL);
	else if (bisection->boundary_count)
		conclude(record, BISECTION_FOUND,
			 xformat(_("tested %zu of %zu environments"), tested, bisection->count),
			 NULL);
	else if (record->verdict == VERDICT_REPRODUCED)
		conclude(
			record, BISECTION_ALWAYS,
			xformat(_("the bug is in the first and the last, and none of the %zu tested is free of it"),
				tested),
			_("add older or newer environments"));
	else if (is_judged_beside_good(result->search))
		explain_no_contrast(record, result);
	else
		conclude(
			record, BISECTION_NEVER,
			xformat(_("none of the %zu environments showed the bug"), tested),
			advice_without_bug(
				record,
				_("add the reporter's version; if it fails only sometimes, add --seeds 0..99")));
}

void record_bisection(struct record *out, const struct boundary_search *search,
		      const struct candidate *candidates, const struct bisection *bisection)
{
	struct result result = { .search = search,
				 .candidates = candidates,
				 .bisection = bisection };

	record_init(out, RECORD_BISECT, search->bug);
	for (size_t i = 0; i < bisection->count; i++) {
		struct cell cell = { 0 };

		if (!candidates[i].is_tested) {
			if (!search->commits)
				strv_add(&out->bisection->untested, name_of(&result, i));
			continue;
		}
		cell_copy(&cell, &candidates[i].cell);
		result.has_contrast |= cell.verdict == VERDICT_NOT_REPRODUCED ||
				       cell.verdict == VERDICT_DIFFERENT_FAILURE;
		record_add_cell(out, &cell);
	}
	for (size_t i = 0; result.has_contrast && i < bisection->boundary_count; i++) {
		if (search->commits)
			add_commit_boundary(out, &result, &bisection->boundaries[i]);
		else
			add_boundary(out, &result, &bisection->boundaries[i]);
	}
	/* Rounded down, to a number that prints exactly. A negative one stays negative. */
	out->bisection->confidence = floor(bisection->reached * 65536) / 65536;
	add_notes(out, &result);
	if (bisection->end == BISECT_DONE)
		explain_whole_search(out, &result);
	else
		explain_early_end(out, &result);
}
