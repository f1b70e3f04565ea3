#include <strings.h>

#include "record/owner.h"
#include "triage/internal.h"

#define SCRIPT_NAME "repro.py"
#define put json_object_set_new

void triage_use_script(struct triage *t, const struct script *script)
{
	case_clear(&t->bug);
	t->script = script;
	t->bug.expect = t->claim.expect;
	if (!script)
		return;
	t->bug.script = xstrdup(SCRIPT_NAME);
	str_add_text(&t->bug.text, str_text(&script->text));
	strv_add_all(&t->bug.repairs, &script->repairs);
	strv_add_each(&t->bug.command, "python", SCRIPT_NAME, NULL);
}

static void triage_clear(struct triage *t)
{
	for (struct stage *stage = t->stages; stage < t->stages + t->stage_count; stage++) {
		env_spec_clear(&stage->venue);
		json_decref(stage->cell);
	}
	free(t->stages);
	json_decref(t->working);
	case_clear(&t->bug);
	claim_clear(&t->claim);
}

static json_t *new_record(const json_t *issue, bool dry_run)
{
	static const char *const keys[] = { "name", "title", "repository", "number", "url" };
	json_t *record = old_record_new("triage", &(struct bug_case){ 0 }),
	       *about = must(json_object());

	for (size_t i = 0; i < COUNT(keys); i++)
		json_object_set(about, keys[i],
				json_object_get(issue, keys[i]) ? json_object_get(issue, keys[i])
								: json_null());
	put(record, "verdict", dry_run ? json_null() : json_string("inconclusive"));
	put(record, "conclusion", json_null());
	put(record, "issue", about);
	put(record, "plan", json_array());
	put(record, "missing", json_array());
	put(record, "notes", json_array());
	return record;
}

json_t *triage_refusal(const char *name, const struct error *why)
{
	auto_json json_t *issue = must(json_pack("{so}", "name", json_text(name)));
	json_t *record = new_record(issue, false);

	put(record, "conclusion", json_string("unknown"));
	put(record, "finding",
	    json_pack("{ss so}", "id", "unknown", "text", json_text(why->message)));
	put(record, "next", json_text(why->advice));
	return record;
}

bool triage_is_answer(const json_t *record)
{
	const json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(record, "cells"), i, cell)
		if (old_record_cell_was_cut_short(cell))
			return false;
	return json_get_string(record, "conclusion") &&
	       !streq(json_get_string(record, "conclusion"), "unknown");
}

static void describe_plan(struct triage *t)
{
	for (const struct stage *stage = t->stages; stage < t->stages + t->stage_count; stage++) {
		auto_strv struct strv requirements = { 0 };
		auto_env_spec struct env_spec venue = { 0 };

		stage_place(&venue, t, stage, true);
		strv_foreach(requirement, &venue.recipe.requirements)
			strv_add_owned(&requirements, without_credentials(*requirement));
		json_array_append_new(json_object_get(t->record, "plan"),
				      json_pack("{ss so so sI}", "role", stage->role, "image",
						json_text(venue.entry ? venue.entry->name : NULL),
						"requirements", json_texts(&requirements), "seeds",
						(json_int_t)triage_seeds(t).count));
	}
}

static void describe_case(struct triage *t)
{
	const struct claim *claim = &t->claim;
	json_t *described = old_record_describe_case(&t->bug);

	put(described, "claimed",
	    json_pack("{sO sO so so so so so sb sb}", "packages", claim->packages, "works",
		      claim->works, "python", json_text(claim->python), "device",
		      json_text(claim->device), "platform", json_text(claim->platform), "symptom",
		      json_text(symptom_name(claim->symptom)), "output",
		      json_text(claim->wrong_output), "sometimes", claim->sometimes, "needs_device",
		      claim->needs_device));
	put(t->record, "case", described);
	put(t->record, "subject", json_text(claim->subject ? claim->subject->package : NULL));
	put(t->record, "language", json_string(claim->chinese ? "zh" : "en"));
}

static void note_refused_packages(struct triage *t)
{
	auto_strv struct strv refused = { 0 };

	strv_foreach(package, &t->claim.named)
		if (!may_install(t, *package) && !strv_has(&refused, *package))
			strv_add(&refused, *package);
	auto_free char *list = strv_join(&refused, ", ");

	if (refused.len && !t->spec->images->count)
		old_record_note(t->record, "not installed without --allow-package: %s", list);
}

/* The reporter's own logs tell of hardware and packages that no run here has. */
static void add_hints(struct triage *t)
{
	static const char *const kinds[SYMPTOM_OUTPUT + 1] = { [SYMPTOM_SOME_ERROR] = "exception",
							       [SYMPTOM_EXCEPTION] = "exception",
							       [SYMPTOM_SIGNAL] = "signal",
							       [SYMPTOM_HANG] = "timeout" };
	const struct triage_spec *spec = t->spec;

	old_record_add_hints(t->record, spec->rules, spec->catalog);
	hints_find(json_object_get(t->record, "hints"), spec->rules, spec->catalog,
		   &(struct situation){ .output = t->claim.whole,
					.failure = kinds[t->claim.symptom],
					.packages = t->claim.packages });
}

/* If it was filed with a project that the script uses, only a traceback can say otherwise. */
static const struct project *owner_of(const struct triage *t, const json_t *failure,
				      const char *filed_at)
{
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, str_text(&t->bug.text));
	for (const struct project *project = known_projects; project->repository; project++)
		if (strcasecmp(project->repository, filed_at) == 0 &&
		    strv_has(&modules, project->module))
			return old_failure_owner(failure, "");
	return old_failure_owner(failure, str_text(&t->bug.text));
}

static void describe_failure(struct triage *t, const json_t *issue)
{
	const struct stage *bad = stage_with_bug(t);
	const struct expectation *want = &t->claim.expect;
	auto_json json_t *logged =
		want->log_count ? old_record_signature(signatures_final(want->logs)) : NULL;
	const json_t *seen = bad ? json_object_get(bad->cell, "failure") : NULL,
		     *failure = json_is_object(seen) ? seen : logged;
	const struct project *owner =
		bad || json_array_size(json_object_get(logged, "frames"))
			? owner_of(t, failure, json_get_text(issue, "repository"))
			: NULL;
	auto_free char *signature = triage_signature(t, failure);

	put(t->record, "repository", json_text(owner ? owner->repository : NULL));
	put(t->record, "signature", json_text(signature));
}

static void run_all(struct triage *t)
{
	const struct triage_spec *spec = t->spec;

	runs_make(t);
	const struct stage *bad = stage_with_bug(t);

	if (bad && spec->bisect)
		triage_bisect(t, bad);
	if (bad && spec->minimize)
		triage_minimize(t, bad);
	/* The next issue will want the newest release again. */
	for (const struct stage *stage = t->stages;
	     spec->drop && stage < t->stages + t->stage_count; stage++)
		if (stage->version && json_get_integer(stage->cell, "runs"))
			venue_drop(&stage->venue, spec->catalog,
				   &(struct trial_plan){ &t->bug, .settings = spec->plan->settings,
							 .guest = spec->plan->guest,
							 .progress = spec->plan->progress,
							 .cancel = spec->plan->cancel });
}

json_t *triage(const json_t *issue, const struct triage_spec *spec)
{
	CLEANUP(triage_clear)
	struct triage t = { .spec = spec, .record = new_record(issue, spec->dry_run) };

	claim_read(&t.claim, issue);
	triage_use_script(&t, t.claim.script_count ? t.claim.scripts : NULL);
	if (!reason_not_to_run(&t)) {
		stages_plan(&t);
		describe_plan(&t);
		note_refused_packages(&t);
	}
	if (t.stage_count && !spec->dry_run)
		run_all(&t);
	describe_case(&t);
	conclude_triage(&t);
	describe_failure(&t, issue);
	add_hints(&t);
	return t.record;
}
