#include "env/version.h"
#include "reduce/minimize.h"
#include "survey/history.h"
#include "survey/vary.h"
#include "triage/internal.h"

#define BISECT_CONFIDENCE 0.95
#define MOST_REPEATS 200

/* The operator's images; or else the subject's releases, with all else as it was where the bug
 * showed. */
static int choose_sites(struct sites *out, struct env_spec *rest, struct triage *t,
			const struct stage *bad, struct error *err)
{
	const struct triage_spec *spec = t->spec;
	struct site_choice choice = { 0 };

	if (stages_are_given(t) ? spec->images->count < 2 : !t->claim.subject)
		return error_set(err, "there is only one environment");
	/* A release that prints anything else would count as fixed. */
	if (t->claim.symptom == SYMPTOM_OUTPUT)
		return error_set(err, "the script does not check its own result");
	stage_place(rest, t, bad, false);
	for (size_t i = 0; i < spec->images->count; i++)
		strv_add(&choice.images, spec->images->items[i]->name);
	if (!choice.images.len) {
		strv_add_owned(&choice.across, subject_distribution(t));
		recipe_drop_project(&rest->recipe, choice.across.items[0]);
	}
	int result = sites_choose(out, &choice, spec->catalog, &rest->recipe, spec->plan, err);

	strv_clear(&choice.images);
	strv_clear(&choice.across);
	return result;
}

static char *site_of(const struct triage *t, const struct stage *stage)
{
	if (stage->given)
		return xstrdup(stage->given->name);

	const char *version =
		package_version(old_record_cell_packages(stage->cell), t->claim.subject->package);

	return version_public(version ? version : "");
}

void triage_bisect(struct triage *t, const struct stage *bad)
{
	const struct triage_spec *spec = t->spec;
	CLEANUP(sites_clear) struct sites sites = { 0 };
	auto_env_spec struct env_spec rest = { 0 };
	auto_error struct error err = { 0 };
	auto_json json_t *found = NULL;
	struct trial_plan plan = *spec->plan;
	struct history_spec search = { &plan,
				       spec->catalog,
				       &rest.recipe,
				       &sites,
				       NO_CANDIDATE,
				       NO_CANDIDATE,
				       spec->seeds.count ? spec->seeds
							 : (struct seeds){ plan.settings->seed,
									   MOST_REPEATS },
				       true,
				       BISECT_CONFIDENCE,
				       spec->gpus_given,
				       .drop = spec->drop,
				       .on_cell = spec->on_cell };
	json_t *cell, *doubted = NULL;
	size_t i;

	plan.bug = &t->bug;
	if (choose_sites(&sites, &rest, t, bad, &err) < 0) {
		old_record_note(t->record, "it was not bisected: %s", err.message);
		return;
	}
	auto_free char *bad_name = site_of(t, bad);

	if (sites_find(&search.bad, &sites, bad_name, &err) < 0)
		search.bad = NO_CANDIDATE;
	search.seeds_given = spec->seeds.count || runs_to_clear(t, bad->cell) > 1;
	if (history_search(&found, &search, &err) < 0) {
		old_record_note(t->record, "it was not bisected: %s", err.message);
		return;
	}
	json_array_foreach(json_object_get(found, "cells"), i, cell) {
		enum verdict searched_by = old_record_verdict(cell);

		doubt_cell(t, cell);
		if (old_record_verdict(cell) != searched_by)
			doubted = cell;
		old_record_add_cell(t->record, json_incref(cell));
	}
	if (doubted) {
		old_record_note(t->record, "no boundary: %s", old_record_cell_line(doubted));
		return;
	}
	json_object_set(t->record, "boundaries", json_object_get(found, "boundaries"));
	json_array_extend(json_object_get(t->record, "notes"), json_object_get(found, "notes"));
	if (!json_array_size(json_object_get(found, "boundaries")))
		old_record_note(t->record, "no boundary: %s",
				json_get_text(json_object_get(found, "finding"), "text"));
}

static void ignore_progress(void *context, const char *doing, int64_t tokens, int64_t trials,
			    int64_t ms)
{
	(void)context, (void)doing, (void)tokens, (void)trials, (void)ms;
}

/* A stage's environment, ready for the reducer. It must stay where it is. */
struct bench {
	struct env_spec request;
	struct variant variant;
	struct trial_plan plan;
};

static void bench_init(struct bench *out, struct triage *t, const struct stage *stage)
{
	const struct triage_spec *spec = t->spec;

	out->request = venue_request(&stage->venue, spec->catalog);
	variant_init(&out->variant, &(struct axes){ 0 }, 0, spec->plan->settings, spec->gpus_given,
		     stage->given);
	out->plan = *spec->plan;
	out->plan.bug = &t->bug;
	out->plan.environment = &out->request;
	out->plan.settings = &out->variant.settings;
	out->plan.guest = spec->reducer;
}

static void bench_clear(struct bench *bench)
{
	variant_clear(&bench->variant);
}

void triage_minimize(struct triage *t, const struct stage *bad)
{
	CLEANUP(bench_clear) struct bench here = { 0 }, clean = { 0 };
	struct minimize_spec search = { &here.plan,
					.seeds = { json_get_integer(bad->cell, "seed"), 1 },
					.budget_ms = t->spec->budget_ms, .output = "minimal.py",
					.on_progress = ignore_progress };
	auto_error struct error err = { 0 };
	auto_json json_t *found = NULL;

	bench_init(&here, t, bad);
	for (const struct stage *stage = t->stages;
	     stage < t->stages + t->stage_count && !search.good; stage++) {
		if (old_record_verdict(stage->cell) == VERDICT_NOT_REPRODUCED) {
			bench_init(&clean, t, stage);
			search.good = &clean.plan;
		}
	}
	minimize(&found, &search, &err);
	old_record_add_trials(t->record, json_get_integer(found, "trials"));
	if (json_object_get(found, "minimized"))
		json_object_set(t->record, "minimal", json_object_get(found, "minimized"));
	else
		old_record_note(t->record, "it was not minimized: %s",
				err.message ? err.message : "the bug did not show again");
}
