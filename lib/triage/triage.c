#include "triage/triage.h"

#include "framework/framework.h"
#include "record/hinting.h"
#include "record/owner.h"
#include "triage/conclude.h"
#include "triage/further.h"
#include "triage/labels.h"
#include "triage/missing.h"
#include "triage/seek.h"
#include "triage/signature.h"

static void start_record(struct record *out, const struct issue *issue)
{
	record_init(out, RECORD_TRIAGE, &(struct bug_case){ 0 });
	out->triage->issue = (struct recorded_issue){
		.name = xstrdup(issue->name),
		.title = copy_or_null(issue->title),
		.repository = copy_or_null(issue->repository),
		.number = issue->repository ? issue->number : -1,
		.url = copy_or_null(issue->url),
	};
}

/* Move an answer into the record. */
static void record_answer(struct record *record, struct triage_answer *answer)
{
	struct triage_part *part = record->triage;

	part->conclusion = answer->finding.id;
	part->finding = xcalloc(1, sizeof(*part->finding));
	*part->finding = answer->finding;
	part->missing = answer->missing;
	record->next = answer->next;
	*answer = (struct triage_answer){ 0 };
}

void triage_refusal(struct record *out, const char *name, const struct error *why)
{
	auto_issue struct issue issue = { .name = xstrdup(name) };
	struct triage_answer answer = {
		.finding = { .id = CONCLUSION_UNKNOWN, .text = xstrdup(why->message) },
		.next = copy_or_null(why->advice),
	};

	start_record(out, &issue);
	record_answer(out, &answer);
}

bool triage_is_answer(const struct record *record)
{
	enum conclusion conclusion = record->triage->conclusion;

	for (size_t i = 0; i < record->cells.count; i++)
		if (cell_was_cut_short(&record->cells.items[i]))
			return false;
	return conclusion != CONCLUSION_NONE && conclusion != CONCLUSION_UNKNOWN;
}

static void record_plan(struct triage_part *part, const struct triage_case *reported,
			const struct targets *targets)
{
	for (size_t i = 0; i < targets->count; i++) {
		struct planned_environment planned = { .role = targets->items[i].role,
						       .seeds = usual_seeds(reported).count };
		auto_env_spec struct env_spec environment = { 0 };

		target_environment(&environment, reported, &targets->items[i], FROM_IMAGE);
		if (environment.entry)
			planned.image = xstrdup(environment.entry->name);
		strv_foreach(requirement, &environment.recipe.requirements)
			strv_add_owned(&planned.requirements, without_credentials(*requirement));
		*APPEND(part->plan, part->plan_count) = planned;
	}
}

static void record_case(struct record *record, const struct claim *claim,
			const struct bug_case *bug)
{
	recorded_case_clear(&record->first_case);
	recorded_case_init(&record->first_case, bug);
	*record->claimed = (struct recorded_claim){
		.python = copy_or_null(claim->python),
		.device = copy_or_null(device_name(claim->hardware)),
		.platform = copy_or_null(platform_name(claim->system)),
		.symptom = copy_or_null(symptom_name(claim->symptom)),
		.output = claim_names_failure(claim) ? NULL : claim_seen_output(claim),
		.sometimes = claim->sometimes,
		.needs_device = claim->needs_device,
	};
	map_set_all(&record->claimed->packages, &claim->versions);
	map_set_all(&record->claimed->works, &claim->good_versions);
	record->triage->subject = claim->subject ? xstrdup(claim->subject->package) : NULL;
	record->triage->language = claim->language;
}

/* This is the one place where a ruling becomes the verdict of a cell: of the record's copy. */
static void record_cells(struct record *record, const struct evidence *evidence,
			 const struct claim *claim)
{
	for (size_t i = 0; i < evidence->count; i++) {
		struct weighed_cell weighed = evidence->items[i];
		struct cell cell = { 0 };

		weighed.ruling = final_ruling(&weighed, claim, record->triage->conclusion);
		weighed_as_recorded(&cell, &weighed);
		record_add_cell(record, &cell);
	}
}

static void note_refused_packages(struct record *record, const struct triage_case *reported)
{
	auto_strv struct strv refused = { 0 };

	strv_foreach(package, &reported->claim->named)
		if (!issue_may_install(reported->spec, *package) && !strv_has(&refused, *package))
			strv_add(&refused, *package);
	if (!refused.len || reported->spec->images->count)
		return;

	auto_free char *list = strv_join(&refused, ", ");

	record_note(record, "not installed without --allow-package: %s", list);
}

static enum failure_kind reported_failure_kind(enum symptom symptom)
{
	switch (symptom) {
	case SYMPTOM_SOME_ERROR:
	case SYMPTOM_EXCEPTION:
		return FAILURE_EXCEPTION;
	case SYMPTOM_SIGNAL:
		return FAILURE_SIGNAL;
	case SYMPTOM_HANG:
		return FAILURE_TIMEOUT;
	default:
		return FAILURE_NONE;
	}
}

static void add_hints(struct record *record, const struct triage_case *reported)
{
	const struct triage_spec *spec = reported->spec;
	const struct claim *claim = reported->claim;
	/* The reporter's own logs tell of hardware and packages that no run here has. */
	const struct situation reporters = {
		.output = claim->whole,
		.failure_kind = reported_failure_kind(claim->symptom),
		.versions = &claim->versions,
	};

	record_add_hints(record, spec->rules, spec->catalog);
	hints_add_found(&record->hints, spec->rules, spec->catalog, &reporters);
}

/* The script whose imports may name the failure's owner; "" if only a traceback is to do that. */
static const char *script_to_blame_by(const struct triage_case *reported, const char *filed_at)
{
	const char *script = reported->script ? str_text(&reported->script->text) : "";
	const struct project *project = filed_at ? project_of_repository(filed_at) : NULL;
	auto_strv struct strv modules = { 0 };

	/* If it was filed with a project that the script uses, only a traceback can say otherwise.
	 */
	python_imports(&modules, script);
	return project && strv_has(&modules, project->module) ? "" : script;
}

/* Whose failure it is, and what its duplicates share: by the run that showed it, or else by the
 * issue's log. */
static void record_failure(struct triage_part *part, const struct triage_case *reported,
			   const struct weighed_cell *bad)
{
	const struct claim *claim = reported->claim;
	const struct signature *logged = claim_logged_failure(claim);
	const char *script = script_to_blame_by(reported, part->issue.repository);
	const struct project *owner = NULL;

	if (bad && bad->cell->failure) {
		struct signature seen = recorded_failure_signature(bad->cell->failure);

		seen.signal = bad->cell->failure->signal;
		owner = failure_owner(bad->cell->failure, script);
		part->signature = duplicate_signature(&seen, claim->subject);
	} else if (logged) {
		if (bad || logged->frame_count)
			owner = signature_owner(logged, script);
		part->signature = duplicate_signature(logged, claim->subject);
	} else if (bad) {
		owner = failure_owner(NULL, script);
	}
	part->repository = owner ? copy_or_null(owner->repository) : NULL;
}

static void record_evidence(struct triage_part *part, const struct evidence *evidence)
{
	strv_add_all(&part->tried, &evidence->tried);
	if (!evidence->recognition)
		return;
	part->evidence = xcalloc(1, sizeof(*part->evidence));
	part->evidence->id = evidence->recognition->basis;
	if (evidence->recognition->seen)
		part->evidence->seen = xstrdup(evidence->recognition->seen);
	else if (*cell_line(evidence->first_bad))
		part->evidence->seen = xstrdup(cell_line(evidence->first_bad));
}

static void record_conclusion(struct record *record, const struct triage_case *reported,
			      const struct evidence *evidence)
{
	struct triage_part *part = record->triage;
	auto_triage_answer struct triage_answer answer = { 0 };

	triage_conclude(&answer, reported, evidence);
	record_answer(record, &answer);
	record_cells(record, evidence, reported->claim);
	record_evidence(part, evidence);
	labels_suggest(&part->labels, part->finding, reported->claim, evidence);
}

static void run_and_conclude(struct record *record, struct inquiry *inquiry,
			     const struct targets *targets)
{
	const struct evidence *evidence = &inquiry->evidence;
	auto_record struct record bisection = { 0 };
	int64_t further_trials = 0;

	seek_bug(inquiry, targets);
	strv_foreach(note, &inquiry->sites.notes)
		record_note(record, "%s", *note);
	if (evidence_of_bug(evidence) && !inquiry->sites.stopped.result)
		further_trials = triage_go_further(record, &bisection, inquiry);
	asked_cells_release(&inquiry->sites.asked, inquiry->sites.runner);

	const struct triage_case *reported = &inquiry->outcome->reported;

	record_conclusion(record, reported, evidence);
	record_failure(record->triage, reported, evidence_of_bug(evidence));
	record_case(record, reported->claim, inquiry->outcome->bug);
	record->trials = asked_cells_trials(&inquiry->sites.asked) + further_trials;
}

static void record_without_running(struct record *record, const struct triage_case *reported)
{
	const struct evidence none = { 0 };
	CLEANUP(case_clear) struct bug_case bug = { 0 };

	record->is_dry_run = reported->spec->dry_run;
	if (record->is_dry_run)
		ask_about_text(&record->triage->missing, reported, &none);
	else
		record_conclusion(record, reported, &none);
	record_failure(record->triage, reported, NULL);
	case_of_script(&bug, reported->script, &reported->claim->expect);
	record_case(record, reported->claim, &bug);
}

void triage(struct record *out, struct runner *runner, struct triage_memory *memory,
	    const struct issue *issue, const struct triage_spec *spec)
{
	CLEANUP(claim_clear) struct claim claim = { 0 };
	CLEANUP(targets_clear) struct targets targets = { 0 };
	CLEANUP(inquiry_clear) struct inquiry inquiry = { 0 };
	struct triage_case reported = { .spec = spec, .claim = &claim };

	start_record(out, issue);
	claim_of_issue(&claim, issue);
	if (claim.script_count)
		reported.script = &claim.scripts[0];
	if (is_worth_running(&reported)) {
		targets_choose(&targets, &reported);
		record_plan(out->triage, &reported, &targets);
		note_refused_packages(out, &reported);
	}
	inquiry.sites = (struct sites){ .runner = runner, .memory = memory, .reported = reported };
	if (targets.count && !spec->dry_run)
		run_and_conclude(out, &inquiry, &targets);
	else
		record_without_running(out, &reported);
	add_hints(out, &reported);
}
