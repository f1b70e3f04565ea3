#include "recognise/recognise.h"

#include "recognise/agreement.h"
#include "recognise/failures.h"
#include "recognise/results.h"

void hearing_prepare(struct hearing *hearing)
{
	values_read(&hearing->literals, str_text(&hearing->script->text));
	hearing->agreement = xcalloc(1, sizeof(*hearing->agreement));
	agreement_find(hearing->agreement, hearing);
}

void hearing_clear(struct hearing *hearing)
{
	values_clear(&hearing->literals);
	agreement_clear(hearing->agreement);
	free(hearing->agreement);
}

static bool caught_an_error(const struct account *account)
{
	events_foreach(event, account)
		if (event->kind == EVENT_CAUGHT && !event->is_reference)
			return true;
	return false;
}

/* The issue says that an error is due, and none came. */
static bool raises_nothing(const struct hearing *hearing)
{
	const struct script *script = hearing->script;

	return hearing->claim->wants_error && account_is_whole(hearing->account) &&
	       !caught_an_error(hearing->account) && !script->defect && !script->undefined.len &&
	       !hearing->claim->has_outside_trigger && !hearing->claim->viewpoint.compiles &&
	       !hearing->claim->viewpoint.compares_devices &&
	       !strstr(str_text(&script->text), "except");
}

bool recognise(struct recognition *out, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;

	if (find_error_in_issue(out, hearing) || find_telling_failure(out, hearing))
		return true;
	/* What a script prints on its way to the reported failure says nothing. */
	if (claim_names_failure(claim) && !claim->is_vague)
		return false;
	if (find_wrong_result(out, hearing))
		return true;
	return raises_nothing(hearing) && bug_is_clean_end(out, BASIS_NO_ERROR, hearing);
}

/* The issue says only that it fails, and the run has no error, nor a result that could be meant. */
static bool has_nothing_to_go_wrong(const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;

	events_foreach(event, hearing->account)
		if (event->kind == EVENT_CAUGHT ||
		    (!claim->says_it_raises && event_is_shown(event) &&
		     event_is_result(event, hearing->account)))
			return false;
	return claim->subject && (claim->symptom == SYMPTOM_SOME_ERROR || claim->is_vague);
}

static bool is_sound_by_itself(const struct hearing *hearing)
{
	const struct event *error = account_first_error(hearing->account);

	if (hearing->claim->wants_error && error && !hearing->claim->viewpoint.compiles)
		return !error_may_be_ours(error, hearing) &&
		       !is_error_of_absence(error->type, error->text);
	if (!account_is_whole(hearing->account))
		return false;
	return results_are_right(hearing) || has_nothing_to_go_wrong(hearing) ||
	       (script_checks_itself(hearing->script) && !caught_an_error(hearing->account));
}

bool shows_no_bug(const struct hearing *hearing, const struct account *eager)
{
	const struct agreement *agreement = hearing->agreement;

	/* Whatever else passes, the very output that the reporter complains of is no dismissal. */
	if (hearing->claim->is_beyond_results ||
	    (agreement->agreeing.count && !agreement->is_contradicted))
		return false;
	return is_sound_by_itself(hearing) || agrees_with_eager(hearing, eager);
}
