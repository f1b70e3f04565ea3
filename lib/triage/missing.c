#include "triage/missing.h"

#include "env/version.h"
#include "framework/framework.h"

/* Two messages that start with this many equal bytes may be the same one. */
#define TELLING_PREFIX 24

static void ask_for(struct missing_list *list, enum missing id, const char *detail)
{
	*APPEND(list->items, list->count) =
		(struct missing_item){ .id = id, .detail = copy_or_null(detail) };
}

static enum missing cure_for_defect(enum defect defect)
{
	if (defect == DEFECT_NO_CALL)
		return MISSING_CALL;
	return defect == DEFECT_INCOMPLETE ? MISSING_WHOLE_SCRIPT : MISSING_NOTHING;
}

void ask_about_text(struct missing_list *out, const struct triage_case *reported,
		    const struct evidence *evidence)
{
	const struct claim *claim = reported->claim;
	const struct script *script = reported->script;
	auto_free char *seen = claim_seen_output(claim);

	if (!script) {
		ask_for(out, MISSING_SCRIPT, NULL);
	} else if (script->undefined.len) {
		auto_free char *names = strv_join(&script->undefined, ", ");

		ask_for(out, MISSING_NAMES, names);
	} else if (script->defect) {
		ask_for(out, cure_for_defect(script->defect), NULL);
	}
	if ((claim->symptom <= SYMPTOM_SOME_ERROR && !evidence->is_cleared) ||
	    (!script && !seen && !claim_names_failure(claim)))
		ask_for(out, claim->has_picture ? MISSING_TEXT : MISSING_SYMPTOM, NULL);
	/* With no script to run, it is as well to ask for both at once. */
	if (claim->subject && !map_has(&claim->versions, claim->subject->package) &&
	    !targets_are_given(reported) && !script)
		ask_for(out, MISSING_VERSION, claim->subject->package);
}

static enum missing cure_for_obstacle(const struct weighed_cell *run)
{
	switch (weighed_cause(run)) {
	case CAUSE_NONE:
	case CAUSE_GPU:
		return MISSING_NOTHING;
	case CAUSE_MISSING_MODULE:
		return MISSING_MODULE;
	case CAUSE_MISSING_FILE:
	case CAUSE_MISSING_LIBRARY:
	case CAUSE_MISSING_INPUT:
		return MISSING_DATA;
	case CAUSE_NETWORK:
		return MISSING_DOWNLOAD;
	case CAUSE_TIMEOUT:
	case CAUSE_MEMORY:
	case CAUSE_LIMIT:
		return MISSING_SMALLER;
	case CAUSE_SKIPPED:
		return MISSING_CALL;
	case CAUSE_AMBIGUOUS:
		return MISSING_ASSERTION;
	default:
		return MISSING_STANDALONE;
	}
}

bool ask_about_obstacle(struct missing_list *out, const struct triage_case *reported,
			const struct weighed_cell *run)
{
	enum missing cure = cure_for_obstacle(run);

	if (cure == MISSING_NOTHING)
		return false;
	/* The script's defect has been asked about with the text. */
	if (cure != cure_for_defect(reported->script->defect))
		ask_for(out, cure, weighed_line(run));
	return cure != MISSING_ASSERTION && cure != MISSING_SMALLER;
}

/* Whether the log's frames outside any library quote lines, and the script has none of them. */
static bool log_is_of_other_code(const struct triage_case *reported)
{
	const struct signature *logged = claim_logged_failure(reported->claim);
	const struct project *subject = reported->claim->subject;
	/* A build from source runs in its checkout. */
	auto_free char *own_folder = subject ? xformat("/%s/", subject->module) : NULL;
	bool quotes_lines = false;

	for (size_t i = 0; logged && i < logged->frame_count; i++) {
		const struct frame *frame = &logged->frames[i];

		if (!frame->source || in_library(frame))
			continue;
		if (strstr(str_text(&reported->script->text), frame->source))
			return false;
		quotes_lines |= !own_folder || !strstr(frame->file, own_folder);
	}
	return quotes_lines;
}

/* If a message begins as the logged one does, the report may only have abridged it. */
static bool begins_as_reported(const struct claim *claim, const char *message)
{
	const struct signature *logged = claim_logged_failure(claim);

	return logged && strlen(message) >= TELLING_PREFIX &&
	       strncmp(logged->message, message, TELLING_PREFIX) == 0;
}

static bool has_claimed_python(const struct cell *cell, const struct claim *claim)
{
	auto_free char *stated = version_minor(claim->python ? claim->python : "");
	auto_free char *used =
		version_minor(cell->environment.python ? cell->environment.python : "");

	return !*stated || streq(stated, used);
}

/* Whether the stated release was run, but not with the stated version of some other package. */
static bool lacked_claimed_companions(const struct weighed_cell *run,
				      const struct triage_case *reported)
{
	const struct claim *claim = reported->claim;
	auto_strv struct strv packages = { 0 };

	/* With no subject, the report is about Python itself. */
	if (run->target.role == CELL_ROLE_CLEAN && !has_claimed_python(run->cell, claim))
		return true;
	if (run->target.role != CELL_ROLE_CLAIMED && run->target.role != CELL_ROLE_CLEAN)
		return false;
	list_other_packages(&packages, reported, &claim->versions);
	strv_foreach(package, &packages) {
		const char *stated = map_get(&claim->versions, *package);
		const char *used = package_version(&run->cell->environment.packages, *package);

		if (stated &&
		    (!used || version_is_unreleased(stated) || version_compare(used, stated) != 0))
			return true;
	}
	return false;
}

/* Whether the run's release was chosen for want of a stated one. */
static bool is_guessed_release(const struct weighed_cell *run, const struct claim *claim)
{
	return claim->subject && run->target.role != CELL_ROLE_GIVEN &&
	       !map_has(&claim->versions, claim->subject->package);
}

void ask_about_differences(struct missing_list *out, const struct triage_case *reported,
			   const struct evidence *evidence)
{
	const struct claim *claim = reported->claim;
	const struct weighed_cell *run = evidence_nearest(evidence);
	const struct cell *cell = run->cell;
	const char *message = cell->failure && cell->failure->message ? cell->failure->message : "";
	bool is_clean = weighed_verdict(run) == VERDICT_NOT_REPRODUCED;
	bool fails_differently = weighed_verdict(run) == VERDICT_DIFFERENT_FAILURE;
	bool may_need_other_release = fails_differently && cell->failure && cell->failure->type &&
				      is_error_of_absence(cell->failure->type, message);

	if (is_clean && log_is_of_other_code(reported))
		ask_for(out, MISSING_SAME_SCRIPT, NULL);
	/* A compiler logs the errors that it recovers from, and the script still ends cleanly. */
	if (is_clean && claim->is_beyond_results && claim->symptom == SYMPTOM_EXCEPTION &&
	    claim->viewpoint.compiles)
		ask_for(out, MISSING_ASSERTION, NULL);
	if (is_clean && claim->has_outside_trigger && !reported->script->defect)
		ask_for(out, MISSING_TRIGGER, NULL);
	if ((claim->is_vague && !evidence->is_cleared) ||
	    (fails_differently && begins_as_reported(claim, message)))
		ask_for(out, MISSING_SYMPTOM, NULL);
	/* This detail is translated when it is shown, since a reply has its own language. */
	if (claim->sometimes && cell->runs < usual_seeds(reported).count && !out->count)
		ask_for(out, MISSING_SMALLER, N_("there was no time for many runs"));
	if (evidence->has_untried || (may_need_other_release && is_guessed_release(run, claim)))
		ask_for(out, MISSING_VERSION, claim->subject->package);
	if (claim->platform_matters)
		ask_for(out, MISSING_PLATFORM, NULL);
	if (lacked_claimed_companions(run, reported) ||
	    (may_need_other_release && run->target.role == CELL_ROLE_NEAREST &&
	     !is_guessed_release(run, claim)))
		ask_for(out, MISSING_RETEST, cell->environment.name);
}
