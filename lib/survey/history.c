#include "survey/history.h"

#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "base/units.h"
#include "survey/vary.h"

#define HUNTING_RUNS 5
#define STEADY_RUNS 5
/* Each of these takes the whole timeout. */
#define STEADY_HANGS 3

struct candidate {
	struct station station;
	struct variant variant;
	struct trial_plan plan;
	struct sweep sweep;
	json_t *cell; /* NULL until it is tested */
	bool fetched;
};

struct history {
	const struct history_spec *spec;
	struct candidate *candidates;
	bool *landmarks;
	struct bug_case guided; /* borrows the case, and has an expectation of its own */
	struct bisection bisection;
};

static const char *name_of(const struct history *history, size_t i)
{
	return history->spec->sites->items[i].name;
}

/* Old releases lack different attributes, and all in the same way. */
static uint64_t kind_of_trouble(const json_t *cell)
{
	const json_t *failure = json_object_get(cell, "failure");
	auto_free char *kind =
		xformat("%s %s %s", json_get_text(json_object_get(cell, "cause"), "id"),
			json_get_text(failure, "type"), json_get_text(failure, "signal"));
	uint64_t number;

	memcpy(&number, hash_text(kind).hex, sizeof(number));
	return number;
}

/* A Python image that several candidates share goes at the end. */
static void drop(const struct history_spec *spec, struct candidate *candidate)
{
	station_drop(&candidate->station, spec->plan,
		     spec->sites->items[0].entry == spec->sites->items[1].entry);
	candidate->fetched = false;
}

/* With no expectation any failure counts, but the one said to be bad shows what the bug looks like.
 */
static void follow_example(struct history *history, const json_t *cell)
{
	const json_t *failure = json_object_get(cell, "failure");
	const char *type = json_get_string(failure, "type"),
		   *signal = json_get_string(failure, "signal");
	struct expectation *want = &history->guided.expect;
	auto_error struct error ignored = { 0 };

	history->guided = *history->spec->plan->bug;
	if (type) {
		auto_free char *regex = xformat("^[\\w.]*\\b\\Q%s\\E\\b",
						strrchr(type, '.') ? strrchr(type, '.') + 1 : type);

		expectation_add_regex(want, regex, &ignored);
	} else if (signal) {
		want->signal = parse_signal(signal);
	} else {
		want->has_exit = want->exit_is_plain = true;
		want->exit = (int)json_get_integer(failure, "exit");
	}
	for (size_t i = 0; i < history->spec->sites->count; i++)
		history->candidates[i].plan.bug = &history->guided;
}

/* Some other failure now and then does not unsay the clean runs, but it is not one of them. */
static bool is_mostly_clean(const struct sweep *sweep)
{
	return !sweep->reproduced && !sweep->stopped && 2 * sweep_clean_runs(sweep) > sweep->done;
}

static void run_candidate(struct sweep *sweep, int64_t runs, bool until_failure)
{
	sweep_run(sweep, runs, until_failure);
	while (is_mostly_clean(sweep) && sweep_clean_runs(sweep) < runs &&
	       sweep->done < sweep->seeds.count)
		sweep_run(sweep, sweep->done + runs - sweep_clean_runs(sweep), until_failure);
}

static bool test(struct tally *tally, void *context, size_t i, int64_t runs, bool until_failure)
{
	struct history *history = context;
	const struct history_spec *spec = history->spec;
	struct candidate *candidate = &history->candidates[i];

	for (size_t other = 0; spec->drop && other < spec->sites->count; other++)
		if (other != i && history->candidates[other].fetched)
			drop(spec, &history->candidates[other]);
	if (!candidate->fetched)
		station_fetch(&candidate->station, &candidate->plan);
	candidate->fetched = true;
	candidate->plan = station_plan(&candidate->station, &candidate->plan);
	run_candidate(&candidate->sweep, runs, until_failure);
	json_decref(candidate->cell);
	candidate->cell = sweep_cell(&candidate->sweep);
	if (i == spec->bad && candidate->sweep.reproduced &&
	    expectation_is_empty(&candidate->plan.bug->expect))
		follow_example(history, candidate->cell);

	enum verdict verdict = old_record_verdict(candidate->cell);
	*tally = (struct tally){
		verdict == VERDICT_REPRODUCED						  ? BAD
		: verdict == VERDICT_NOT_REPRODUCED || is_mostly_clean(&candidate->sweep) ? GOOD
											  : SKIPPED,
		json_get_integer(candidate->cell, "runs"),
		json_get_integer(candidate->cell, "reproduced"), kind_of_trouble(candidate->cell)
	};
	if (tally->standing == GOOD && tally->runs < spec->seeds.count)
		tally->runs = sweep_clean_runs(&candidate->sweep);
	if (spec->on_cell)
		spec->on_cell(candidate->cell);
	/* With no engine, every other candidate would say the same. */
	return !candidate->sweep.interrupted && !old_record_cell_had_no_engine(candidate->cell);
}

/* "numpy==2.1" of "numpy==2.1.3". Most bugs come in with the first release of a series. */
static char *series_of(const char *name)
{
	static struct pattern patch = { .source = "(\\d+\\.\\d+)\\.[\\w.]+" };

	return pattern_replace(&patch, name, "$1");
}

static int prepare(struct history *history, size_t i, struct error *err)
{
	const struct history_spec *spec = history->spec;
	const struct site *site = &spec->sites->items[i];
	struct candidate *candidate = &history->candidates[i];
	auto_free char *series = series_of(site->name), *earlier = series_of(site[i ? -1 : 0].name);

	history->landmarks[i] = !streq(series, earlier);
	variant_init(&candidate->variant, &(struct axes){ 0 }, 0, spec->plan->settings,
		     spec->gpus_given, site->entry);
	candidate->plan = *spec->plan;
	candidate->plan.settings = &candidate->variant.settings;
	candidate->sweep = (struct sweep){ .plan = &candidate->plan,
					   .seeds = spec->seeds,
					   .cold_only = spec->cold };
	return station_init(&candidate->station, site, spec->catalog, spec->recipe, spec->plan->bug,
			    err);
}

/* The skipped one that is nearest to the bad side: its failure may be a missing API, or the fix
 * itself. */
static size_t find_neighbour(const struct history *history, const struct boundary *boundary)
{
	size_t next = boundary->introduced ? boundary->after - 1 : boundary->before + 1;

	return history->bisection.tallies[next].standing == SKIPPED ? next : NO_CANDIDATE;
}

static json_t *describe_boundary(const struct history *history, const struct boundary *boundary)
{
	size_t before = boundary->before, after = boundary->after,
	       neighbour = find_neighbour(history, boundary);
	const struct candidate *all = history->candidates;
	auto_strv struct strv skipped = { 0 }, untested = { 0 };

	for (size_t i = before + 1; i < after && i < history->bisection.count; i++)
		strv_add(all[i].cell ? &skipped : &untested, name_of(history, i));

	auto_free char *link = compare_link(all[before == NO_CANDIDATE ? after - 1 : before].cell,
					    all[after == NO_CANDIDATE ? before + 1 : after].cell);
	return json_pack(
		"{ss so so so so so so}", "change", boundary->introduced ? "introduced" : "fixed",
		"before", json_text(before == NO_CANDIDATE ? NULL : name_of(history, before)),
		"after", json_text(after == NO_CANDIDATE ? NULL : name_of(history, after)),
		"skipped", json_texts(&skipped), "untested", json_texts(&untested), "neighbour",
		neighbour == NO_CANDIDATE
			? json_null()
			: json_pack("{so sO so}", "name", json_text(name_of(history, neighbour)),
				    "verdict", json_object_get(all[neighbour].cell, "verdict"),
				    "summary",
				    json_text(old_record_cell_line(all[neighbour].cell))),
		"compare", json_text(link));
}

/* Whether anything beside the bad ones ran far enough to be without the bug. */
static bool has_contrast(const struct history *history)
{
	for (size_t i = 0; i < history->bisection.count; i++) {
		enum verdict verdict = old_record_verdict(history->candidates[i].cell);

		if (verdict == VERDICT_NOT_REPRODUCED || verdict == VERDICT_DIFFERENT_FAILURE)
			return true;
	}
	return false;
}

static char *python_of(const struct history *history, size_t i)
{
	return series_of(json_get_text(json_object_get(history->candidates[i].cell, "environment"),
				       "python"));
}

/* Each release is run on a Python that it has a wheel for. */
static void doubt_python(struct strv *notes, const struct history *history,
			 const struct boundary *at)
{
	if (at->before == NO_CANDIDATE || at->after == NO_CANDIDATE ||
	    history->spec->sites->items[0].entry)
		return;

	auto_free char *before = python_of(history, at->before),
		       *after = python_of(history, at->after);
	if (!streq(before, after))
		strv_add_owned(
			notes,
			xformat("%s ran on Python %s and %s on %s, so the change may be Python's; to tell, add --image python-%s",
				name_of(history, at->before), before, name_of(history, at->after),
				after, before));
}

static json_t *gather_notes(const struct history *history)
{
	const struct bisection *b = &history->bisection;
	auto_strv struct strv notes = { 0 };

	strv_add_all(&notes, &history->spec->sites->notes);
	for (size_t i = 0; i < b->boundary_count; i++)
		doubt_python(&notes, history, &b->boundaries[i]);
	if (b->reached >= 0 && b->reached < b->confidence)
		strv_add(
			&notes,
			"the seeds ran out before luck was ruled out, so a boundary may be wrong; give more --seeds, or none");
	if (b->good != NO_CANDIDATE && b->tallies[b->good].standing == SKIPPED)
		strv_add_owned(
			&notes,
			xformat("%s, which was said to be good, did not run cleanly, and was skipped",
				name_of(history, b->good)));
	if (b->boundary_count && b->bad == NO_CANDIDATE &&
	    expectation_is_empty(&history->spec->plan->bug->expect))
		strv_add(
			&notes,
			"any failure counted as the bug, a missing API too; say what it looks like with --expect or --bad");
	return json_texts(&notes);
}

static void conclude(json_t *record, const char *id, char *owned_text, const char *next)
{
	auto_free char *text = owned_text;

	old_record_set_finding(record, id, text);
	json_object_set_new(record, "next", json_text(next));
}

static void explain(json_t *record, const struct history *history)
{
	const struct bisection *b = &history->bisection;
	const char *own_advice = json_get_string(old_record_main_cell(record), "next");
	size_t tested = json_array_size(json_object_get(record, "cells"));

	if (b->end == BISECT_STOPPED)
		conclude(record, "stopped", xstrdup("the search was stopped before its end"),
			 "run it again; what was fetched is kept");
	else if (b->end == BISECT_GOOD_IS_BAD)
		conclude(
			record, "good-fails",
			xformat("%s, which was said to be good, also fails",
				name_of(history, b->good)),
			"check that this is the reported failure, and the reporter's build; or leave --good out");
	else if (b->end == BISECT_BAD_IS_NOT)
		conclude(record, "bad-passes",
			 xformat("%s, which was said to be bad, did not show the bug",
				 name_of(history, b->bad)),
			 old_record_verdict(record) == VERDICT_NOT_REPRODUCED
				 ? "try more --seeds, or leave --bad out to look in the others"
				 : own_advice);
	else if (b->boundary_count && !has_contrast(history))
		conclude(
			record, "unknown",
			xstrdup("each one that could be run has the bug, and the others are inconclusive"),
			"remove what is in their way, and run it again");
	else if (!has_contrast(history) && old_record_verdict(record) != VERDICT_REPRODUCED)
		conclude(record, "unknown",
			 xformat("all %zu that were tested are inconclusive", tested), own_advice);
	else if (b->boundary_count)
		conclude(record, "found",
			 xformat("tested %zu of %zu environments", tested, b->count), NULL);
	else if (old_record_verdict(record) == VERDICT_REPRODUCED)
		conclude(
			record, "always",
			xformat("the bug is in the first and the last, and none of the %zu tested is free of it",
				tested),
			"add older or newer environments");
	else
		conclude(
			record, "never",
			xformat("none of the %zu environments showed the bug", tested),
			old_record_verdict(record) == VERDICT_NOT_REPRODUCED
				? "add the reporter's version; if it fails only sometimes, add --seeds 0..99"
				: own_advice);
}

static json_t *make_record(const struct history *history)
{
	const struct bisection *b = &history->bisection;
	json_t *record = old_record_new("bisect", history->spec->plan->bug);
	auto_strv struct strv untested = { 0 };

	for (size_t i = 0; i < b->count; i++) {
		if (history->candidates[i].cell)
			old_record_add_cell(record, json_incref(history->candidates[i].cell));
		else
			strv_add(&untested, name_of(history, i));
	}
	for (size_t i = 0; i < b->boundary_count && has_contrast(history); i++)
		json_array_append_new(json_object_get(record, "boundaries"),
				      describe_boundary(history, &b->boundaries[i]));
	json_object_set_new(record, "untested", json_texts(&untested));
	json_object_set_new(record, "confidence",
			    b->reached < 0 ? json_null()
					   : json_real(floor(b->reached * 65536) / 65536));
	json_object_set_new(record, "notes", gather_notes(history));
	explain(record, history);
	return record;
}

static void history_clear(struct history *history)
{
	for (size_t i = 0; i < history->spec->sites->count; i++) {
		struct candidate *candidate = &history->candidates[i];

		if (history->spec->drop)
			station_drop(&candidate->station, history->spec->plan, true);
		variant_clear(&candidate->variant);
		sweep_clear(&candidate->sweep);
		json_decref(candidate->cell);
	}
	for (size_t i = 0; i < history->spec->sites->count; i++) {
		if (history->spec->drop)
			station_drop(&history->candidates[i].station, history->spec->plan, false);
		station_clear(&history->candidates[i].station);
	}
	free(history->candidates);
	free(history->landmarks);
	expectation_clear(&history->guided.expect);
	bisection_clear(&history->bisection);
}

int history_search(json_t **record, const struct history_spec *spec, struct error *err)
{
	CLEANUP(history_clear)
	struct history history = {
		.spec = spec,
		.candidates = xcalloc(spec->sites->count, sizeof(*history.candidates)),
		.landmarks = xcalloc(spec->sites->count, sizeof(bool)),
		.bisection = { .count = spec->sites->count,
			       .bad = spec->bad,
			       .good = spec->good,
			       .most_runs = spec->seeds.count,
			       .hunting_runs = spec->seeds_given ? spec->seeds.count : HUNTING_RUNS,
			       .steady_runs =
				       spec->plan->bug->expect.hang ? STEADY_HANGS : STEADY_RUNS,
			       .confidence = spec->confidence,
			       .test = test,
			       .context = &history },
	};

	for (size_t i = 0; i < spec->sites->count; i++)
		if (prepare(&history, i, err) < 0)
			return -1;
	history.bisection.landmarks = history.landmarks;
	bisect(&history.bisection);
	*record = make_record(&history);
	return 0;
}
