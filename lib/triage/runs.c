#include <sys/param.h>

#include "base/pattern.h"
#include "env/version.h"
#include "survey/vary.h"
#include "triage/internal.h"

#define SEEDS_FOR_SOMETIMES 40
#define SEEDS_FOR_CHANCE 5
#define MOST_RUNS_TO_CLEAR 200
/* For seeds that the issue's words have asked for. */
#define SWEEP_MS (300 * SECONDS)

struct seeds triage_seeds(const struct triage *t)
{
	static struct pattern draws = {
		.source =
			"\\b(?:rand\\w*|uniform|normal|shuffle|empty)\\(|\\brandom\\.|\\bnn\\.[A-Z]"
	};
	const struct claim *claim = &t->claim;
	bool by_chance =
		claim->symptom == SYMPTOM_SIGNAL || pattern_matches(&draws, str_text(&t->bug.text));

	if (t->spec->seeds.count)
		return t->spec->seeds;
	/* Each hang takes the whole timeout. */
	return (struct seeds){ t->spec->plan->settings->seed,
			       claim->symptom == SYMPTOM_HANG
				       ? (claim->sometimes ? SEEDS_FOR_CHANCE : 1)
			       : claim->sometimes ? SEEDS_FOR_SOMETIMES
			       : by_chance	  ? SEEDS_FOR_CHANCE
						  : 1 };
}

const struct stage *stage_with_bug(const struct triage *t)
{
	for (const struct stage *stage = t->stages; stage < t->stages + t->stage_count; stage++)
		if (shows_bug(t, stage->cell))
			return stage;
	return NULL;
}

static void run_here(struct triage *t, struct stage *stage)
{
	const struct triage_spec *spec = t->spec;
	const struct stage *bad = stage_with_bug(t);
	CLEANUP(variant_clear) struct variant variant = { 0 };
	struct trial_plan plan = *spec->plan;
	struct seeds seeds = triage_seeds(t);

	if (bad && !spec->seeds.count)
		seeds.count =
			MAX(seeds.count, MIN(runs_to_clear(t, bad->cell), MOST_RUNS_TO_CLEAR));
	variant_init(&variant, &(struct axes){ 0 }, 0, plan.settings, spec->gpus_given,
		     stage->given);
	plan.settings = &variant.settings;
	plan.bug = &t->bug;
	plan.sweep_ms = spec->seeds.count ? 0 : SWEEP_MS;
	/* How often it shows is needed once, to tell how many clean runs mean a fix. */
	auto_json json_t *cell = venue_run(&stage->venue, spec->catalog, &plan, seeds, bad != NULL);

	doubt_cell(t, cell);
	json_assign(&stage->cell, cell);
	if (spec->on_cell)
		spec->on_cell(cell);
}

static bool failed_of(const struct stage *stage, enum cause cause)
{
	return old_record_cell_cause(stage->cell) == cause;
}

/* NULL if the index could not be asked. */
static const json_t *releases_of_subject(struct triage *t)
{
	const struct triage_spec *spec = t->spec;
	auto_free char *package = subject_distribution(t), *key = xformat("releases %s", package);
	auto_error struct error ignored = { 0 }; /* installing will fail too, and say why */
	auto_json json_t *releases = NULL;

	if (!json_object_get(spec->memory, key) &&
	    venue_list_releases(&releases, spec->catalog, NULL, package, spec->recipe->allow_source,
				spec->plan, &ignored) == 0)
		json_object_set(spec->memory, key, releases);
	return json_object_get(spec->memory, key);
}

/* The first release that is not older; NULL if there is none. */
static const char *release_from(const json_t *releases, const char *version)
{
	const json_t *release;
	size_t i;

	json_array_foreach(releases, i, release)
		if (version_compare(json_get_text(release, "version"), version) >= 0)
			return json_get_text(release, "version");
	return NULL;
}

/* Returns false if there is no image to run it in. */
static bool run_by_image(struct triage *t, struct stage *stage)
{
	stage_place(&stage->venue, t, stage, true);
	auto_free char *key =
		xformat("unpulled %s", stage->venue.entry ? stage->venue.entry->name : "");

	if (!stage->venue.entry || json_object_get(t->spec->memory, key))
		return false;
	run_here(t, stage);
	if (failed_of(stage, CAUSE_PULL))
		json_object_set_new(t->spec->memory, key, json_true());
	return !failed_of(stage, CAUSE_PULL) && !failed_of(stage, CAUSE_INSTALL);
}

/* The reporter's other packages may have no wheels, or not go with that release. */
static void run_by_wheels(struct triage *t, struct stage *stage)
{
	struct stage alone = { stage->role, stage->version, .others = NULL };
	auto_env_spec struct env_spec fewer = { 0 };

	stage_place(&stage->venue, t, stage, false);
	run_here(t, stage);
	stage_place(&fewer, t, &alone, false);
	if (!failed_of(stage, CAUSE_INSTALL) || streq(fewer.label, stage->venue.label))
		return;
	env_spec_clear(&stage->venue);
	stage->venue = fewer;
	fewer = (struct env_spec){ 0 };
	run_here(t, stage);
}

static void run_release(struct triage *t, struct stage *stage)
{
	const char *stated = stage->version;
	bool is_nightly = version_is_unreleased(stated);

	if (!is_nightly && run_by_image(t, stage))
		return;
	const json_t *releases = releases_of_subject(t);
	const char *next = release_from(releases, stated);
	bool is_listed = next && version_compare(next, stated) == 0,
	     is_preview = version_is_preview(stated);

	if (!is_nightly && (is_listed || is_preview || !releases)) {
		run_by_wheels(t, stage);
		if (!is_preview || !failed_of(stage, CAUSE_INSTALL))
			return;
	}
	json_assign(&stage->cell, NULL);
	old_record_note(t->record, "%s %s was not run: the package index has no wheel of it",
			t->claim.subject->package, stated);
	/* Another release can confirm the bug, but says nothing of one that is said to work. */
	if (!next || stage != t->stages || starts_with(stated, "0.0.0"))
		return;
	stage->role = "nearest";
	stage->version = next;
	run_by_wheels(t, stage);
}

static void run_newest(struct triage *t, struct stage *stage)
{
	const json_t *releases = releases_of_subject(t);
	const char *newest =
		json_get_string(json_array_get(releases, json_array_size(releases) - 1), "version");
	const char *tried = package_version(old_record_cell_packages(t->stages->cell),
					    t->claim.subject->package);
	auto_free char *package = subject_distribution(t);

	if (tried && newest && version_compare(newest, tried) <= 0) {
		old_record_note(t->record, "%s %s is the newest release", package, newest);
		return;
	}
	stage_place(&stage->venue, t, stage, false);
	/* The reporter's Python may be one that only older releases have wheels for. */
	set_owned(&stage->venue.wished_python, NULL);
	if (newest)
		env_spec_add_newest(&stage->venue, t->spec->catalog, package, NULL, newest);
	run_here(t, stage);
}

static void run_stage(struct triage *t, struct stage *stage)
{
	if (stage->version) {
		run_release(t, stage);
	} else if (streq(stage->role, "newest")) {
		run_newest(t, stage);
	} else {
		stage_place(&stage->venue, t, stage, false);
		run_here(t, stage);
	}
}

/* A report may hold several scripts, and the likeliest may be the one that works. */
static void try_other_scripts(struct triage *t, struct stage *stage)
{
	const struct script *first = t->script;
	auto_json json_t *first_cell = json_incref(stage->cell);

	if (t->claim.symptom <= SYMPTOM_SOME_ERROR || !json_get_integer(first_cell, "runs") ||
	    shows_bug(t, first_cell))
		return;
	for (const struct script *other = first + 1;
	     other < t->claim.scripts + t->claim.script_count; other++) {
		if (other->undefined.len)
			continue;
		triage_use_script(t, other);
		run_here(t, stage);
		if (shows_bug(t, stage->cell))
			return;
	}
	triage_use_script(t, first);
	json_assign(&stage->cell, first_cell);
}

void runs_make(struct triage *t)
{
	bool has_run = false;

	for (struct stage *stage = t->stages; stage < t->stages + t->stage_count; stage++) {
		run_stage(t, stage);
		if (!has_run && !streq(stage->role, "works"))
			try_other_scripts(t, stage);
		has_run |= json_get_integer(stage->cell, "runs") > 0;
		if (failed_of(stage, CAUSE_INTERRUPTED) ||
		    engine_is_lost(old_record_cell_cause(stage->cell)))
			break;
	}
	for (struct stage *stage = t->stages; stage < t->stages + t->stage_count; stage++) {
		if (!stage->cell)
			continue;
		json_object_set_new(stage->cell, "role", json_string(stage->role));
		old_record_add_cell(t->record, json_incref(stage->cell));
	}
}
