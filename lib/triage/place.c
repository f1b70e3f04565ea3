#include "triage/place.h"

#include "compare/compare.h"
#include "recognise/edits.h"
#include "recognise/likeness.h"
#include "trial/mode.h"

static bool is_the_script(const char *file)
{
	return file && (streq(file, SCRIPT_NAME) || ends_with(file, "/" SCRIPT_NAME));
}

static struct triage_place *new_place(const struct inquiry *inquiry, int64_t line,
				      const char *operation)
{
	struct triage_place *place = xcalloc(1, sizeof(*place));

	place->line = line;
	place->code = script_statement_at(inquiry->outcome->reported.script, line);
	place->operation = copy_or_null(operation);
	return place;
}

struct triage_place *place_of_failure(const struct inquiry *inquiry)
{
	const struct recorded_failure *failure = evidence_of_bug(&inquiry->evidence)->cell->failure;

	/* A check fails after whatever went wrong. */
	if (!failure || streq(failure->type, "AssertionError"))
		return NULL;
	for (size_t i = failure->frame_count; i--;)
		if (is_the_script(failure->frames[i].file) && failure->frames[i].line > 0)
			return new_place(inquiry, failure->frames[i].line, NULL);
	return NULL;
}

/* The script with no expectation, for runs that judge it in their own way. */
static void bare_case(struct bug_case *out, const struct inquiry *inquiry)
{
	case_of_script(out, inquiry->outcome->reported.script, &(struct expectation){ 0 });
}

static struct trial_settings settings_of(const struct weighed_cell *weighed,
					 const struct inquiry *inquiry)
{
	struct trial_settings settings =
		target_settings(&inquiry->outcome->reported, &weighed->target);

	settings.seed = evidence_of_bug(&inquiry->evidence)->cell->seed;
	settings.save = NULL;
	return settings;
}

static struct triage_place *compare_sides(int64_t *trials, const struct inquiry *inquiry,
					  struct compare_spec spec)
{
	CLEANUP(case_clear) struct bug_case bug = { 0 };
	auto_comparison struct comparison comparison = { 0 };

	bare_case(&bug, inquiry);
	spec.sides[SIDE_REFERENCE].bug = spec.sides[SIDE_OTHER].bug = &bug;
	spec.sides[SIDE_REFERENCE].is_unannounced = spec.sides[SIDE_OTHER].is_unannounced = true;
	compare_cells(&comparison, inquiry->sites.runner, &spec);
	*trials += comparison.other_trials + SIDE_COUNT;

	const struct divergence *divergence = comparison.found.divergence;

	if (!divergence || !is_the_script(divergence->file))
		return NULL;

	struct triage_place *place = new_place(inquiry, divergence->line, divergence->operation);

	place->backward = divergence->phase == PHASE_BACKWARD;
	if (comparison.found.stage)
		place->stage = copy_or_null(comparison.found.stage->name);
	return place;
}

static struct triage_place *compare_releases(int64_t *trials, const struct inquiry *inquiry,
					     const struct weighed_cell *good)
{
	const struct weighed_cell *bad = evidence_of_bug(&inquiry->evidence);
	const struct trial_settings good_settings = settings_of(good, inquiry);
	const struct trial_settings bad_settings = settings_of(bad, inquiry);
	struct compare_spec spec = {
		.sides = { { .environment = good->environment, .settings = &good_settings },
			   { .environment = bad->environment, .settings = &bad_settings } }
	};

	return compare_sides(trials, inquiry, spec);
}

static struct triage_place *compare_modes(int64_t *trials, const struct inquiry *inquiry)
{
	static const char *const modes[SIDE_COUNT] = { EAGER_MODE, COMPILED_MODE };
	const struct weighed_cell *bad = evidence_of_bug(&inquiry->evidence);
	struct trial_settings settings[SIDE_COUNT];
	struct map vary[SIDE_COUNT] = { 0 };
	struct compare_spec spec = { .seeks_stage = true };

	for (size_t i = 0; i < SIDE_COUNT; i++) {
		const struct trial_settings shared = settings_of(bad, inquiry);

		settings_copy_in_mode(&settings[i], &shared, modes[i]);
		map_set(&vary[i], "mode", modes[i]);
		spec.sides[i] = (struct cell_request){ .environment = bad->environment,
						       .settings = &settings[i],
						       .vary = &vary[i] };
	}

	struct triage_place *place = compare_sides(trials, inquiry, spec);

	for (size_t i = 0; i < SIDE_COUNT; i++) {
		settings_copy_clear(&settings[i]);
		map_clear(&vary[i]);
	}
	return place;
}

static struct triage_place *trace_nan(int64_t *trials, const struct inquiry *inquiry)
{
	const struct weighed_cell *bad = evidence_of_bug(&inquiry->evidence);
	const struct trial_settings settings = settings_of(bad, inquiry);
	CLEANUP(case_clear) struct bug_case bug = { 0 };
	const struct cell_request request = { .bug = &bug,
					      .environment = bad->environment,
					      .settings = &settings,
					      .traces_nan = true,
					      .is_unannounced = true };
	auto_cell struct cell cell = { 0 };

	bare_case(&bug, inquiry);
	bug.expect.nan = true;
	runner_run(&cell, inquiry->sites.runner, &request, 1);
	*trials += cell.trials;
	if (!cell.nan_origin || !is_the_script(cell.nan_origin->place.file))
		return NULL;

	const struct nan_place *origin = &cell.nan_origin->place;
	struct triage_place *place = new_place(inquiry, origin->line, origin->operation);

	place->backward = origin->phase == NAN_BACKWARD;
	return place;
}

struct triage_place *place_by_running(int64_t *trials, const struct inquiry *inquiry)
{
	const struct recognition *recognition = &inquiry->outcome->recognition;
	const struct weighed_cell *good = evidence_clean(&inquiry->evidence);
	const struct recorded_failure *failure = evidence_of_bug(&inquiry->evidence)->cell->failure;

	if (failure && failure->signal)
		return NULL;
	if (inquiry->sites.reported.claim->viewpoint.compiles)
		return compare_modes(trials, inquiry);
	if (failure ? !streq(failure->type, "AssertionError") : !recognition->is_printed)
		return NULL;
	if (recognition_is_of_nan(recognition))
		return trace_nan(trials, inquiry);
	return good && !good->cell->failure ? compare_releases(trials, inquiry, good) : NULL;
}
