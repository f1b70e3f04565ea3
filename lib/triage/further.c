#include "triage/further.h"

#include "env/version.h"
#include "framework/framework.h"
#include "reduce/minimize.h"
#include "survey/boundaries.h"

#define BISECT_CONFIDENCE 0.95
#define MOST_REPEATS 200

/* The operator's images; or else the subject's releases, with all else as it was in `bad`. */
static int choose_environments(struct env_list *out, struct runner *runner,
			       const struct triage_case *reported, const struct target *bad,
			       struct error *err)
{
	const struct triage_spec *spec = reported->spec;
	auto_env_spec struct env_spec rest = { 0 };
	auto_strv struct strv images = { 0 };
	auto_strv struct strv across = { 0 };
	bool has_several = targets_are_given(reported) ? spec->images->count > 1
						       : reported->claim->subject != NULL;

	if (!has_several)
		return error_set(err, "there is only one environment");
	/* A release that prints anything else would count as fixed. */
	if (reported->claim->symptom == SYMPTOM_OUTPUT)
		return error_set(err, "the script does not check its own result");
	target_environment(&rest, reported, bad, FROM_WHEEL);
	for (size_t i = 0; i < spec->images->count; i++)
		strv_add(&images, spec->images->items[i]->name);
	if (!images.len) {
		strv_add_owned(&across, subject_distribution(reported));
		recipe_drop_project(&rest.recipe, across.items[0]);
	}
	return env_list_choose(out, &(struct env_choice){ .images = images, .across = across },
			       spec->catalog, &rest.recipe, runner, spec->settings, err);
}

/* The index of the environment that showed the bug; NO_CANDIDATE if the list lacks it. */
static size_t find_bad(const struct env_list *environments, const struct weighed_cell *bad,
		       const struct claim *claim)
{
	auto_error struct error ignored = { 0 };
	auto_free char *name = NULL;
	size_t index;

	if (bad->target.image) {
		name = xstrdup(bad->target.image->name);
	} else {
		const char *version =
			package_version(&bad->cell->environment.packages, claim->subject->package);

		name = version_public(version ? version : "");
	}
	return env_list_find(&index, environments, name, &ignored) < 0 ? NO_CANDIDATE : index;
}

static int run_bisection(struct record *out, struct runner *runner,
			 const struct triage_case *reported, const struct weighed_cell *bad,
			 struct error *err)
{
	const struct triage_spec *spec = reported->spec;
	auto_env_list struct env_list environments = { 0 };
	CLEANUP(case_clear) struct bug_case bug = { 0 };

	if (choose_environments(&environments, runner, reported, &bad->target, err) < 0)
		return -1;
	reported_bug(&bug, reported);

	struct boundary_search search = {
		.bug = &bug,
		.settings = spec->settings,
		.gpus_given = spec->gpus_given,
		.environments = &environments,
		.bad = find_bad(&environments, bad, reported->claim),
		.good = NO_CANDIDATE,
		.seeds = spec->seeds,
		.seeds_given = spec->seeds.count || runs_to_clear(bad->cell, reported->claim) > 1,
		.confidence = BISECT_CONFIDENCE,
		.keeps_images = true,
	};

	if (!search.seeds.count)
		search.seeds =
			(struct seeds){ .first = spec->settings->seed, .count = MOST_REPEATS };
	return boundaries_find(out, runner, &search, err);
}

void triage_bisect(struct record *record, struct record *bisection, struct evidence *evidence,
		   struct runner *runner, const struct triage_case *reported)
{
	auto_error struct error err = { 0 };
	const char *doubt = NULL;

	if (run_bisection(bisection, runner, reported, evidence_of_bug(evidence, reported->claim),
			  &err) < 0) {
		record_note(record, "it was not bisected: %s", err.message);
		return;
	}
	for (size_t i = 0; i < bisection->cells.count; i++) {
		const struct cell *cell = &bisection->cells.items[i];
		const struct weighed_cell weighed = {
			.cell = cell, .doubt = doubt_about(cell, reported, evidence)
		};

		*APPEND(evidence->items, evidence->count) = weighed;
		if (weighed.doubt)
			doubt = weighed_line(&weighed);
	}
	/* The search went by a verdict that is in doubt. */
	if (doubt) {
		record_note(record, "no boundary: %s", doubt);
		return;
	}
	evidence->boundaries = bisection->boundaries;
	evidence->boundary_count = bisection->boundary_count;
	value_copy(&record->boundaries, LIST_OF(&recorded_boundary_type), &bisection->boundaries);
	strv_add_all(&record->notes, &bisection->notes);
	if (!bisection->boundary_count)
		record_note(record, "no boundary: %s", record_finding_text(bisection));
}

/* The first target's cell that ran cleanly, or NULL. */
static const struct weighed_cell *find_clean(const struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->count; i++) {
		const struct weighed_cell *weighed = &evidence->items[i];

		if (weighed->environment && weighed_verdict(weighed) == VERDICT_NOT_REPRODUCED)
			return weighed;
	}
	return NULL;
}

int64_t triage_minimize(struct record *record, const struct evidence *evidence,
			struct runner *runner, const struct triage_case *reported)
{
	const struct weighed_cell *bad = evidence_of_bug(evidence, reported->claim);
	const struct weighed_cell *good = find_clean(evidence);
	const struct trial_settings bad_settings = target_settings(reported, &bad->target);
	struct trial_settings good_settings;
	CLEANUP(case_clear) struct bug_case bug = { 0 };
	auto_record struct record found = { 0 };
	auto_error struct error err = { 0 };
	struct minimizer_spec search = {
		.bug = &bug,
		.bad = { .environment = bad->environment, .settings = &bad_settings },
		.guest = reported->spec->reducer,
		.seeds = { .first = bad->cell->seed, .count = 1 },
		.budget_ms = reported->spec->budget_ms,
		.output = "minimal.py",
	};

	reported_bug(&bug, reported);
	if (good) {
		good_settings = target_settings(reported, &good->target);
		search.good.environment = good->environment;
		search.good.settings = &good_settings;
	}
	minimize_script(&found, runner, &search, &err);
	record->triage->minimal = TAKE(found.minimized);
	if (!record->triage->minimal)
		record_note(record, "it was not minimized: %s",
			    err.message ? err.message : _("the bug did not show again"));
	return found.trials;
}
