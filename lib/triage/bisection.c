#include "triage/bisection.h"

#include "env/version.h"
#include "framework/framework.h"
#include "survey/boundaries.h"
#include "triage/extent.h"

#define BISECT_CONFIDENCE 0.95
#define MOST_REPEATS 200

/* The operator's images; or else the subject's releases, with all else as it was in `bad`. */
static int choose_environments(struct env_list *out, struct runner *runner,
			       const struct triage_case *reported, const struct target *bad,
			       const char *range, struct error *err)
{
	const struct triage_spec *spec = reported->spec;
	struct target without_day = *bad;
	auto_env_spec struct env_spec rest = { 0 };
	auto_strv struct strv images = { 0 };
	auto_strv struct strv across = { 0 };
	bool has_several = targets_are_given(reported) ? spec->images->count > 1
						       : reported->claim->subject != NULL;

	if (!has_several)
		return error_set(err, "there is only one environment");
	without_day.day = NULL;
	target_environment(&rest, reported, &without_day, FROM_WHEEL);
	for (size_t i = 0; i < spec->images->count; i++)
		strv_add(&images, spec->images->items[i]->name);
	if (!images.len) {
		auto_free char *package = subject_distribution(reported);

		strv_add_format(&across, "%s%s", package, range);
		recipe_drop_project(&rest.recipe, across.items[0]);
	}
	return env_list_choose(out, &(struct env_choice){ .images = images, .across = across },
			       spec->catalog, &rest.recipe, runner, spec->settings, err);
}

/* NO_CANDIDATE if the list lacks it. */
static size_t index_of(const struct env_list *environments, const char *name)
{
	auto_error struct error ignored = { 0 };
	size_t index;

	return env_list_find(&index, environments, name, &ignored) < 0 ? NO_CANDIDATE : index;
}

static size_t find_bad(const struct env_list *environments, const struct weighed_cell *bad,
		       const struct claim *claim)
{
	if (bad->target.image)
		return index_of(environments, bad->target.image->name);

	const char *version =
		package_version(&bad->cell->environment.packages, claim->subject->package);
	auto_free char *name = version_public(version ? version : "");

	return index_of(environments, name);
}

static enum verdict verdict_as_ruled(const void *evidence, const struct cell *cell)
{
	return ruled_verdict(cell, evidence_ruling(evidence, cell));
}

/* The releases from the last bad one to the fixed one, or else from the good one to the first bad.
 */
static char *range_of(const struct triage_finding *gap)
{
	if (gap->after)
		return xformat(">=%s,<=%s", gap->last, gap->after);
	return xformat(">=%s,<=%s", gap->before, gap->first);
}

/* `gap` is NULL to look for every boundary. */
static int run_bisection(struct record *out, const struct inquiry *inquiry,
			 const struct triage_finding *gap, int64_t deadline, struct error *err)
{
	const struct triage_case *reported = &inquiry->outcome->reported;
	const struct triage_spec *spec = reported->spec;
	const struct weighed_cell *bad = evidence_of_bug(&inquiry->evidence);
	auto_free char *range = gap ? range_of(gap) : xstrdup("");
	auto_env_list struct env_list environments = { 0 };

	if (choose_environments(&environments, inquiry->sites.runner, reported, &bad->target, range,
				err) < 0)
		return -1;

	struct boundary_search search = {
		.bug = inquiry->outcome->bug,
		.settings = spec->settings,
		.gpus_given = spec->gpus_given,
		.environments = &environments,
		.bad = find_bad(&environments, bad, reported->claim),
		.good = NO_CANDIDATE,
		.seeds = spec->seeds,
		.seeds_given = spec->seeds.count || runs_to_clear(bad->cell, reported->claim) > 1,
		.confidence = BISECT_CONFIDENCE,
		.keeps_images = true,
		.deadline = deadline,
		.overrule = verdict_as_ruled,
		.overrule_context = &inquiry->evidence,
	};

	if (gap) {
		search.bad = index_of(&environments, gap->after ? gap->last : gap->first);
		search.good = index_of(&environments, gap->after ? gap->after : gap->before);
	}
	/* Another seed would print other values. */
	if (inquiry->outcome->recognition.is_printed)
		search.seeds = (struct seeds){ .first = bad->cell->seed, .count = 1 };
	if (!search.seeds.count)
		search.seeds =
			(struct seeds){ .first = spec->settings->seed, .count = MOST_REPEATS };
	return boundaries_find(out, inquiry->sites.runner, &search, err);
}

static void take_results(struct record *record, const struct record *bisection,
			 struct evidence *evidence)
{
	for (size_t i = 0; i < bisection->cells.count; i++) {
		const struct cell *cell = &bisection->cells.items[i];

		*APPEND(evidence->items, evidence->count) =
			(struct weighed_cell){ .cell = cell,
					       .ruling = evidence_ruling(evidence, cell) };
	}
	evidence->boundaries = bisection->boundaries;
	evidence->boundary_count = bisection->boundary_count;
	value_copy(&record->boundaries, LIST_OF(&recorded_boundary_type), &bisection->boundaries);
	strv_add_all(&record->notes, &bisection->notes);
	if (!bisection->boundary_count)
		record_note(record, "no boundary: %s", record_finding_text(bisection));
}

/* Whether the subject has a clean release beside the bad ones. */
static bool has_gap(const struct triage_finding *finding, const struct triage_case *reported)
{
	return (finding->after || finding->before) && !targets_are_given(reported) &&
	       reported->claim->subject &&
	       streq(finding->package, reported->claim->subject->package);
}

void triage_bisect(struct record *record, struct record *bisection, struct inquiry *inquiry,
		   int64_t deadline)
{
	const struct triage_case *reported = &inquiry->outcome->reported;
	struct evidence *evidence = &inquiry->evidence;
	struct triage_finding so_far = { 0 };
	auto_error struct error err = { 0 };
	bool is_whole = reported->spec->bisect;

	find_extent(&so_far, reported, evidence, evidence_of_bug(evidence)->cell);
	if (is_whole || has_gap(&so_far, reported)) {
		if (run_bisection(bisection, inquiry, is_whole ? NULL : &so_far, deadline, &err) <
		    0)
			record_note(record, "it was not bisected: %s", err.message);
		else
			take_results(record, bisection, evidence);
	}
	value_clear(&triage_finding_type, &so_far);
}
