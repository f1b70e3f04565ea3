#include "recognise/results.h"

#include "base/text.h"
#include "issue/vocabulary.h"
#include "recognise/agreement.h"
#include "recognise/checks.h"
#include "recognise/edits.h"
#include "recognise/likeness.h"
#include "recognise/mentions.h"

#define LAST_SHOWN 8

/* Whether the issue has another telling value that may be the wrong one, and the run lacks it. */
static bool has_rival(const struct value *value, const struct hearing *hearing)
{
	passages_foreach(passage, &hearing->claim->passages) {
		for (size_t i = 0; i < passage->values.count; i++) {
			const struct value *said = &passage->values.items[i];
			bool is_a_result_of_theirs = passage->stances[i] == STANCE_SEEN ||
						     (!passage->stances[i] && said->count > 1 &&
						      passage->kind != PASSAGE_PROSE);

			if (is_a_result_of_theirs && values_have_one_form(said, value) &&
			    (value_is_telling(said) || value_character(said)) &&
			    !is_in_account(said, hearing->account))
				return true;
		}
	}
	return false;
}

/* The right value that goes with the last of some events, if the issue has one. */
static const struct value *right_value_for(const struct picked_events *events,
					   const struct hearing *hearing)
{
	const struct values *last = &events->items[events->count - 1]->values;
	const struct value *right =
		last->count ? find_unmet(&last->items[last->count - 1], STANCE_RIGHT, hearing)
			    : NULL;

	/* Another library's value from other random inputs will never be printed. */
	return events->items[events->count - 1]->is_random ? NULL : right;
}

/* The run prints what the reporter pasted. */
static bool find_pasted_output(struct recognition *out, const struct hearing *hearing)
{
	const struct agreement *agreement = hearing->agreement;
	/* On the reporter's very release, a value that both have is the one that they saw. */
	bool is_unrivalled = !agreement->has_rival || (hearing->is_claimed && !hearing->was_moved);

	if (!agreement->agreeing.count || agreement->is_contradicted || !is_unrivalled ||
	    hearing->claim->viewpoint.compares_devices)
		return false;
	/* A log has what was printed on the way to its failure, and may be cut off before that. */
	if (hearing->claim->symptom == SYMPTOM_SOME_ERROR &&
	    !right_value_for(&agreement->agreeing, hearing))
		return false;
	return bug_is_output(out, BASIS_OUTPUT, hearing, &agreement->agreeing,
			     right_value_for(&agreement->agreeing, hearing));
}

/* All that the run prints is all that the reporter pasted. That settles results that are words. */
static bool find_pasted_text(struct recognition *out, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;
	auto_picked_events struct picked_events results = { 0 };
	auto_str struct str printed = { 0 };

	events_foreach(event, hearing->account) {
		if (event->kind != EVENT_PRINTED)
			continue;
		str_add_text(&printed, event->text);
		if (event->is_computed && !event->is_reference)
			pick_event(&results, event);
	}
	if (!results.count || !hearing->is_near || !account_is_whole(hearing->account) ||
	    claim->symptom == SYMPTOM_SOME_ERROR || claim->viewpoint.compares_devices)
		return false;

	auto_free char *ours = text_single_spaces(str_text(&printed));

	passages_foreach(passage, &claim->passages) {
		auto_free char *theirs = text_single_spaces(passage->text);

		if (passage->kind == PASSAGE_OUTPUT && passage->stance <= STANCE_SEEN &&
		    streq(ours, theirs))
			return bug_is_output(out, BASIS_OUTPUT, hearing, &results, NULL);
	}
	return false;
}

/* Whether the issue gives a result as the wrong one, in a way that chance cannot explain. */
static bool is_said_to_be_wrong(const struct value *value, const struct hearing *hearing)
{
	struct mentions mentions = mentions_of(value, hearing->claim);

	if (mentions.as_right || !(mentions.as_seen || mentions.without_stance))
		return false;

	const struct value *right = find_unmet(value, STANCE_RIGHT, hearing);

	/* Of two devices either may be wrong, unless the accelerator has the right value. */
	if (hearing->claim->viewpoint.compares_devices && !mentions.as_seen) {
		mentions.as_seen = right && mentions_of(right, hearing->claim).on_other_device;
		if (!mentions.as_seen)
			return false;
	}
	if (has_rival(value, hearing) && (!hearing->is_claimed || hearing->was_moved))
		return false;
	if (value_is_telling(value) && !is_literal(value, &hearing->literals) &&
	    hearing->claim->symptom != SYMPTOM_SOME_ERROR)
		return true;
	/* A 0, a NaN or a value on the way to an error counts only where the issue also has a right
	 * value, which did not come. */
	return mentions.as_seen && right;
}

/* Whether the issue has a value of that form which is neither the run's, an input, nor right. */
static bool has_stray_value(const struct value *form, const struct hearing *hearing)
{
	passages_foreach(passage, &hearing->claim->passages) {
		for (size_t i = 0; i < passage->values.count; i++) {
			const struct value *said = &passage->values.items[i];

			if (passage->stances[i] != STANCE_RIGHT &&
			    values_have_one_form(said, form) &&
			    !is_literal(said, &hearing->literals) &&
			    !is_in_account(said, hearing->account))
				return true;
		}
	}
	return false;
}

/* Scripts show types and shapes in passing, so those are at issue only if the title says so. */
static bool is_at_issue(const struct event *event, const struct hearing *hearing)
{
	static struct pattern reads_shape = { .source = "\\.(?:shape|size)\\b" };
	auto_free char *code = script_statement_at(hearing->script, event->line);
	const char *title = hearing->claim->title;

	if (event->values.items[0].is_type)
		return pattern_matches(vocabulary(SAYS_TYPE), title);
	if (pattern_matches(&reads_shape, code))
		return pattern_matches(vocabulary(SAYS_SHAPE), title);
	return event->values.items[0].count > 1;
}

/*
 * A type or a short list is often met by chance. It counts if it is among the last things shown,
 * and the issue has nothing else that the reporter could have seen in its place.
 */
static bool find_only_value_seen(struct recognition *out, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;
	const struct account *account = hearing->account;

	if (!hearing->is_near || claim->hardware > DEVICE_CPU || claim->is_beyond_results ||
	    claim->symptom == SYMPTOM_SOME_ERROR || claim->symptom == SYMPTOM_NAN)
		return false;
	for (size_t i = account->count, tried = 0; i-- && tried < LAST_SHOWN;) {
		const struct event *event = &account->items[i];
		const struct value *value = event->values.items;

		if (!event_is_shown(event) || !event_is_result(event, account) ||
		    event->values.count != 1)
			continue;
		tried++;

		struct mentions mentions = mentions_of(value, claim);

		if ((mentions.as_seen || (mentions.in_passing && hearing->is_claimed)) &&
		    !mentions.as_right && is_at_issue(event, hearing) &&
		    !is_literal(value, &hearing->literals) && !has_stray_value(value, hearing))
			return bug_is_value(out, BASIS_VALUE, hearing, event,
					    find_unmet(value, STANCE_RIGHT, hearing));
	}
	return false;
}

/* A result is in a sentence, a comment, a table or a picture. What was shown comes first. */
static bool find_value_in_issue(struct recognition *out, const struct hearing *hearing, bool shown)
{
	events_foreach(event, hearing->account) {
		if (!event_is_result(event, hearing->account) || event_is_shown(event) != shown)
			continue;
		values_foreach(value, &event->values)
			if (is_said_to_be_wrong(value, hearing))
				return bug_is_value(out, BASIS_VALUE, hearing, event,
						    find_unmet(value, STANCE_RIGHT, hearing));
	}
	return false;
}

/* The first result with a NaN, if no input, reference or right value has one; else NULL. */
static const struct event *find_stray_nan(const struct hearing *hearing)
{
	const struct event *first = NULL;

	if (script_has_nan_input(hearing->script))
		return NULL;
	events_foreach(event, hearing->account) {
		values_foreach(value, &event->values) {
			if (value_character(value) != CHARACTER_NAN)
				continue;
			if (event->is_reference || mentions_of(value, hearing->claim).as_right)
				return NULL;
			if (event_is_result(event, hearing->account) &&
			    (!first || (event_is_shown(event) && !event_is_shown(first))))
				first = event;
		}
	}
	return first;
}

/* The issue has only the right value, and the call that its title names gives another. */
static bool find_unmet_wish(struct recognition *out, const struct hearing *hearing)
{
	const struct account *account = hearing->account;

	for (size_t i = account->count; i--;) {
		const struct event *event = &account->items[i];

		if (!event_is_result(event, account) || event->values.count != 1 ||
		    !event->named_call || (event->is_random && !ends_with(event->code, ".shape")))
			continue;

		const struct value *value = event->values.items;
		const struct value *right = find_unmet(value, STANCE_RIGHT, hearing);

		if (right && (value_is_telling(right) || right->count > 2) &&
		    !find_unmet(value, STANCE_SEEN, hearing) && values_diverge(right, value) &&
		    !mentions_of(value, hearing->claim).as_right &&
		    !is_literal(right, &hearing->literals))
			return bug_is_value(out, BASIS_WISH, hearing, event, right);
	}
	return false;
}

/* Evidence of a wrong result that needs none of the issue's wrong values. */
static bool find_by_comparing(struct recognition *out, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;
	const struct event *failed_check = find_check(hearing->account, CHECK_FAILS);
	const struct event *nan = find_stray_nan(hearing);
	struct counterparts differing = { 0 };

	if (failed_check)
		return bug_is_value(out, BASIS_OWN_CHECK, hearing, failed_check, NULL);
	if (!find_check(hearing->account, CHECK_PASSES) &&
	    compare_with_reference(&differing, hearing) == CHECK_FAILS)
		return bug_is_value(out, BASIS_REFERENCE, hearing, differing.ours,
				    differing.theirs->values.items);
	if (hearing->is_near && !find_check(hearing->account, CHECK_PASSES) &&
	    misses_own_expectation(&differing, hearing->account))
		return bug_is_value(out, BASIS_OWN_CHECK, hearing, differing.ours,
				    differing.theirs->values.items);
	/* If it compiles, the NaN may be the eager run's, and right. */
	if (nan && claim->symptom == SYMPTOM_NAN && !claim->viewpoint.compiles)
		return bug_is_value(out, BASIS_NAN, hearing, nan, NULL);
	return hearing->is_near && find_unmet_wish(out, hearing);
}

bool find_wrong_result(struct recognition *out, const struct hearing *hearing)
{
	const struct agreement *agreement = hearing->agreement;

	if (find_pasted_output(out, hearing))
		return true;
	if (!agreement->is_contradicted &&
	    (find_value_in_issue(out, hearing, true) || find_value_in_issue(out, hearing, false) ||
	     find_only_value_seen(out, hearing)))
		return true;
	if (!agreement->is_contradicted && !agreement->has_rival && find_pasted_text(out, hearing))
		return true;
	if (agreement->is_cured || hearing->claim->viewpoint.compares_devices ||
	    hearing->script->undefined.len)
		return false;
	return find_by_comparing(out, hearing);
}

/* Whether a result is one that the issue gives as right, and none is one that it gives as wrong. */
static bool gives_the_right_value(const struct hearing *hearing)
{
	bool has_right = false;

	events_foreach(event, hearing->account) {
		if (!event_is_result(event, hearing->account) || strchr(event->code, '.'))
			continue;
		values_foreach(value, &event->values) {
			struct mentions mentions = mentions_of(value, hearing->claim);

			if (mentions.as_seen && !mentions.as_right)
				return false;
			has_right |= mentions.as_right && !mentions.as_seen &&
				     (value_is_telling(value) ||
				      find_unmet(value, STANCE_SEEN, hearing));
		}
	}
	return has_right;
}

/* Whether the run has results, and none of them has a NaN. */
static bool is_free_of_nan(const struct account *account)
{
	bool has_result = false;

	events_foreach(event, account) {
		if (!event_is_result(event, account) || strchr(event->code, '.'))
			continue;
		has_result = true;
		values_foreach(value, &event->values)
			if (value_character(value) >= CHARACTER_INFINITE)
				return false;
		/* The middle of a large tensor is not printed. */
		if (strstr(event->text, "..."))
			return false;
	}
	return has_result;
}

bool results_are_right(const struct hearing *hearing)
{
	const struct account *account = hearing->account;
	struct counterparts differing = { 0 };

	if (hearing->agreement->is_cured || gives_the_right_value(hearing))
		return true;
	if (find_check(account, CHECK_FAILS))
		return false;
	return find_check(account, CHECK_PASSES) ||
	       compare_with_reference(&differing, hearing) == CHECK_PASSES ||
	       (hearing->claim->symptom == SYMPTOM_NAN && is_free_of_nan(account));
}
