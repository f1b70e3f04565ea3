#include "triage/rounds.h"

#include <sys/param.h>

#include "engine/engine.h"
#include "env/version.h"
#include "framework/framework.h"

#define MOST_RUNS_TO_CLEAR 200
/* For the seeds of one cell, unless the operator chose them. */
#define SEEDS_TIME_LIMIT_MS (300 * SECONDS)

/* How far one target has come in this round. */
struct step {
	struct target target; /* with the role and the version of any release that stands in */
	struct env_spec environment;	 /* the latest that was tried */
	const struct asked_cell *result; /* NULL if it is waiting, or is not to be run */
	bool is_waiting;		 /* for a cell of the next batch */
	bool is_first;
};

static void step_clear(struct step *step)
{
	env_spec_clear(&step->environment);
}

/* One pass through the rules. */
struct round {
	struct rounds *found;
	struct runner *runner;
	struct triage_memory *memory;
	bool *index_was_asked;	     /* in any round */
	struct triage_case reported; /* with the script that is preferred so far */

	/* Of the targets so far. */
	bool any_is_waiting, any_has_run;
	const char *first_version; /* of the subject, as run or as asked for; may be NULL */
};

/* Ask for a script's cell in the step's environment. Returns NULL until it has been run. */
static const struct asked_cell *ask(const struct round *round, const struct step *step,
				    const struct script *script)
{
	const struct triage_case reported = { .spec = round->reported.spec,
					      .claim = round->reported.claim,
					      .script = script };
	const struct weighed_cell *bad = evidence_of_bug(&round->found->evidence, reported.claim);
	const struct trial_settings settings = target_settings(&reported, &step->target);
	struct cell_request request = {
		.bug = &round->found->bugs[script - reported.claim->scripts],
		.environment = &step->environment,
		.settings = &settings,
		.seeds = usual_seeds(&reported),
		/* How often the bug shows is needed once, to tell how many clean runs mean a fix.
		 */
		.until_reproduced = bad || round->any_is_waiting,
	};

	if (!reported.spec->seeds.count) {
		int64_t to_clear = bad ? runs_to_clear(bad->cell, reported.claim) : 0;

		request.seeds.count = MAX(request.seeds.count, MIN(to_clear, MOST_RUNS_TO_CLEAR));
		request.time_limit_ms = SEEDS_TIME_LIMIT_MS;
	}
	/* The next issue will want the newest release, or the operator's environment, again. */
	return asked_cells_find_or_add(&round->found->asked, &request, !step->target.version);
}

static void try_environment(const struct round *round, struct step *step)
{
	step->result = ask(round, step, round->reported.script);
	step->is_waiting = !step->result;
}

static enum cause cause_of(const struct step *step)
{
	return step->result ? cell_cause(&step->result->cell) : CAUSE_NONE;
}

/* NULL if the index could not be asked. */
static const struct releases *releases_of_subject(const struct round *round)
{
	const struct triage_spec *spec = round->reported.spec;
	const struct env_spec any_python = { .catalog = spec->catalog,
					     .recipe.indexes = spec->recipe->indexes,
					     .recipe.allow_source = spec->recipe->allow_source };
	auto_free char *package = subject_distribution(&round->reported);
	auto_error struct error ignored = { 0 }; /* installing will fail too, and say why */
	auto_releases struct releases releases = { 0 };

	if (!*round->index_was_asked && !triage_memory_releases(round->memory, package) &&
	    runner_list_releases(&releases, round->runner, package, &any_python, spec->settings,
				 &ignored) == 0)
		triage_memory_add_releases(round->memory, package, &releases);
	*round->index_was_asked = true;
	return triage_memory_releases(round->memory, package);
}

/* The first release that is not older than `version`; NULL if there is none. */
static const char *release_from(const struct releases *releases, const char *version)
{
	for (size_t i = 0; releases && i < releases->count; i++)
		if (version_compare(releases->items[i].version, version) >= 0)
			return releases->items[i].version;
	return NULL;
}

/* Returns false if the release has no image that it can be run in. */
static bool try_image(const struct round *round, struct step *step)
{
	target_environment(&step->environment, &round->reported, &step->target, FROM_IMAGE);

	const struct catalog_entry *image = step->environment.entry;

	if (!image || strv_has(&round->memory->unpulled, image->name))
		return false;
	try_environment(round, step);
	if (cause_of(step) == CAUSE_PULL)
		strv_add(&round->memory->unpulled, image->name);
	return cause_of(step) != CAUSE_PULL && cause_of(step) != CAUSE_INSTALL;
}

static void try_wheels(const struct round *round, struct step *step)
{
	const struct target alone = { .role = step->target.role, .version = step->target.version };

	target_environment(&step->environment, &round->reported, &step->target, FROM_WHEEL);
	try_environment(round, step);
	if (cause_of(step) != CAUSE_INSTALL && cause_of(step) != CAUSE_IMPORT)
		return;
	/*
	 * The reporter's other packages may have no wheels, or not go with that release. If none
	 * was pinned, this finds the same cell again.
	 */
	target_environment(&step->environment, &round->reported, &alone, FROM_WHEEL);
	try_environment(round, step);
}

/* A stated release: its image, or else its wheel, or else the next release. */
static void try_release(const struct round *round, struct step *step)
{
	const char *stated = step->target.version;
	bool is_nightly = version_is_unreleased(stated);

	if (!is_nightly && try_image(round, step))
		return;

	const struct releases *releases = releases_of_subject(round);
	const char *next = release_from(releases, stated);
	bool is_listed = next && version_compare(next, stated) == 0;
	bool is_preview = version_is_preview(stated); /* which the list leaves out */

	if (!is_nightly && (is_listed || is_preview || !releases)) {
		try_wheels(round, step);
		if (!is_preview || cause_of(step) != CAUSE_INSTALL)
			return;
	}
	step->result = NULL;
	strv_add_format(&round->found->notes,
			_("%s %s was not run: the package index has no wheel of it"),
			round->reported.claim->subject->package, stated);
	/* Another release can confirm the bug, but says nothing of one that is said to work. */
	if (!next || !step->is_first || starts_with(stated, "0.0.0"))
		return;
	step->target.role = CELL_ROLE_NEAREST;
	step->target.version = next;
	try_wheels(round, step);
}

static void try_newest(const struct round *round, struct step *step)
{
	const struct releases *releases = releases_of_subject(round);
	const char *newest = releases ? releases->items[releases->count - 1].version : NULL;
	auto_free char *package = subject_distribution(&round->reported);

	if (newest && round->first_version && version_compare(newest, round->first_version) <= 0) {
		strv_add_format(&round->found->notes, _("%s %s is the newest release"), package,
				newest);
		return;
	}
	target_environment(&step->environment, &round->reported, &step->target, FROM_WHEEL);
	/* The reporter's Python may be one that only older releases have wheels for. */
	set_owned(&step->environment.wished_python, NULL);
	if (newest)
		env_spec_add_newest(&step->environment, round->reported.spec->catalog, package,
				    NULL, newest);
	try_environment(round, step);
}

static void try_target(const struct round *round, struct step *step)
{
	if (step->target.version) {
		try_release(round, step);
	} else if (step->target.role == CELL_ROLE_NEWEST) {
		try_newest(round, step);
	} else {
		target_environment(&step->environment, &round->reported, &step->target, FROM_WHEEL);
		try_environment(round, step);
	}
}

static struct weighed_cell weigh(const struct round *round, const struct step *step,
				 const struct asked_cell *result,
				 const struct triage_case *reported)
{
	return (struct weighed_cell){
		.cell = &result->cell,
		.doubt = doubt_about(&result->cell, reported, &round->found->evidence),
		.target = step->target,
		.environment = &result->environment,
	};
}

/* A report may hold several scripts, and the likeliest may be the one that works. */
static void try_other_scripts(struct round *round, struct step *step)
{
	const struct claim *claim = round->reported.claim;
	struct triage_case other = round->reported;
	struct weighed_cell weighed = weigh(round, step, step->result, &other);

	if (claim->symptom <= SYMPTOM_SOME_ERROR || !weighed.cell->runs ||
	    shows_reported_bug(&weighed, claim))
		return;
	for (other.script++; other.script < claim->scripts + claim->script_count; other.script++) {
		if (other.script->undefined.len)
			continue;

		const struct asked_cell *result = ask(round, step, other.script);

		if (!result) {
			step->is_waiting = true;
			continue;
		}
		weighed = weigh(round, step, result, &other);
		if (shows_reported_bug(&weighed, claim)) {
			round->reported = other;
			step->result = result;
			return;
		}
	}
}

/* Take one target as far as the cells so far allow. Returns false if no other can be run. */
static bool take_step(struct round *round, const struct target *target, bool is_first)
{
	CLEANUP(step_clear) struct step step = { .target = *target, .is_first = is_first };
	const struct project *subject = round->reported.claim->subject;
	struct evidence *evidence = &round->found->evidence;

	try_target(round, &step);
	if (step.result && !round->any_has_run && !round->any_is_waiting &&
	    target->role != CELL_ROLE_WORKS)
		try_other_scripts(round, &step);
	if (step.is_waiting) {
		round->any_is_waiting = true;
		if (is_first)
			round->first_version = step.target.version;
		return true;
	}
	if (!step.result)
		return true;

	const struct weighed_cell weighed = weigh(round, &step, step.result, &round->reported);

	*APPEND(evidence->items, evidence->count) = weighed;
	round->any_has_run |= weighed.cell->runs > 0;
	if (is_first && subject)
		round->first_version =
			package_version(&weighed.cell->environment.packages, subject->package);
	return cause_of(&step) != CAUSE_INTERRUPTED && !engine_is_lost(cause_of(&step));
}

void rounds_run(struct rounds *out, struct runner *runner, struct triage_memory *memory,
		const struct triage_case *reported, const struct targets *targets)
{
	bool index_was_asked = false;

	for (size_t i = 0; i < reported->claim->script_count; i++)
		reported_bug(&out->bugs[i],
			     &(struct triage_case){ .claim = reported->claim,
						    .script = &reported->claim->scripts[i] });
	do {
		struct round round = { .found = out,
				       .runner = runner,
				       .memory = memory,
				       .index_was_asked = &index_was_asked,
				       .reported = *reported };

		evidence_clear(&out->evidence);
		strv_clear(&out->notes);
		for (size_t i = 0; i < targets->count; i++)
			if (!take_step(&round, &targets->items[i], i == 0))
				break;
		out->script = round.reported.script;
	} while (asked_cells_run(&out->asked, runner));
}

void rounds_clear(struct rounds *rounds)
{
	evidence_clear(&rounds->evidence);
	strv_clear(&rounds->notes);
	asked_cells_clear(&rounds->asked);
	for (size_t i = 0; i < MOST_SCRIPTS; i++)
		case_clear(&rounds->bugs[i]);
}
