#include "recognise/results.h"

#include "recognise/agreement.h"
#include "recognise/likeness.h"

/* A printed difference that is larger is more than rounding. */
#define LARGE_DIFFERENCE 0.05

/* Add how the issue gives values that are that near to `value`. Returns whether one has a stance.
 */
static bool add_mentions(struct mentions *out, const struct value *value, enum nearness nearness,
			 const struct claim *claim)
{
	bool has_stance = false;

	passages_foreach(passage, &claim->passages) {
		for (size_t i = 0; i < passage->values.count; i++) {
			enum stance stance = passage->stances[i];

			if (values_compare(value, &passage->values.items[i]) != nearness)
				continue;
			has_stance |= stance != STANCE_UNKNOWN;
			out->as_right |= stance == STANCE_RIGHT;
			out->as_seen |= stance == STANCE_SEEN;
			out->on_other_device |= stance == STANCE_OTHER_DEVICE;
			out->without_stance |= !stance && passage->kind != PASSAGE_PROSE;
			out->in_passing |= !stance && passage->kind == PASSAGE_PROSE;
		}
	}
	return has_stance;
}

struct mentions mentions_of(const struct value *value, const struct claim *claim)
{
	struct mentions mentions = { 0 };

	/* In a report on precision, the wrong value and the right one are near each other. */
	if (!add_mentions(&mentions, value, VALUES_EQUAL, claim))
		add_mentions(&mentions, value, VALUES_NEAR, claim);
	return mentions;
}

/* Whether the issue has that very value as the one seen, and not as the right one. */
static bool is_given_as_seen(const struct value *value, const struct claim *claim)
{
	struct mentions mentions = { 0 };

	add_mentions(&mentions, value, VALUES_EQUAL, claim);
	return mentions.as_seen && !mentions.as_right;
}

/* Whether a value is among the subject's results. One that is only near it may be its wrong twin.
 */
static bool is_a_result(const struct value *value, const struct hearing *hearing)
{
	events_foreach(event, hearing->account) {
		if (!event_is_result(event, hearing->account))
			continue;
		values_foreach(result, &event->values) {
			enum nearness nearness = values_compare(result, value);

			if (nearness == VALUES_EQUAL ||
			    (nearness && !is_given_as_seen(result, hearing->claim)))
				return true;
		}
	}
	return false;
}

static bool is_in_account(const struct value *value, const struct account *account)
{
	events_foreach(event, account)
		if (values_count_near(&event->values, value))
			return true;
	return false;
}

/* The issue's first value of the same form with that stance, which the subject did not give. */
static const struct value *find_unmet(const struct value *form, enum stance stance,
				      const struct hearing *hearing)
{
	passages_foreach(passage, &hearing->claim->passages) {
		for (size_t i = 0; i < passage->values.count; i++) {
			const struct value *said = &passage->values.items[i];

			if (passage->stances[i] == stance && values_have_one_form(said, form) &&
			    !is_a_result(said, hearing))
				return said;
		}
	}
	return NULL;
}

const struct value *find_still_due(const struct event *event, const struct hearing *hearing)
{
	values_foreach(value, &event->values) {
		struct mentions mentions = mentions_of(value, hearing->claim);
		const struct value *due = find_unmet(value, STANCE_RIGHT, hearing);

		if (!due)
			due = find_unmet(value, STANCE_OTHER_DEVICE, hearing);
		if (due && due->count > 1 && !mentions.as_right && !mentions.on_other_device)
			return due;
	}
	return NULL;
}

/* Whether the script spells the value out, so that a run may only echo it. */
static bool is_in_script(const struct value *value, const struct script *script)
{
	auto_values struct values literals = { 0 };

	values_read(&literals, str_text(&script->text));
	values_foreach(literal, &literals) {
		if (literal->is_type || value->is_type) {
			if (values_compare(literal, value))
				return true;
			continue;
		}
		if (literal->count == value->count && !numbers_diverge(literal, value))
			return true;
		for (size_t i = 0; value->count == 1 && i < literal->count; i++)
			if (literal->numbers[i].value == value->numbers[0].value)
				return true;
	}
	return false;
}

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
static bool find_pasted_output(struct recognition *out, const struct hearing *hearing,
			       const struct agreement *agreement)
{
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

static char *without_spaces(const char *text)
{
	static struct pattern space = { .source = "\\s+" };

	return pattern_replace(&space, text, "");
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

	auto_free char *ours = without_spaces(str_text(&printed));

	passages_foreach(passage, &claim->passages) {
		auto_free char *theirs = without_spaces(passage->text);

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
	const struct value *right = find_unmet(value, STANCE_RIGHT, hearing);

	/* Of two devices either may be wrong, unless the accelerator has the right value. */
	if (hearing->claim->viewpoint.compares_devices) {
		mentions.as_seen |= mentions.without_stance && right &&
				    mentions_of(right, hearing->claim).on_other_device;
		mentions.without_stance = false;
	}
	if (mentions.as_right || !(mentions.as_seen || mentions.without_stance))
		return false;
	if (has_rival(value, hearing) && (!hearing->is_claimed || hearing->was_moved))
		return false;
	if (value_is_telling(value) && !is_in_script(value, hearing->script) &&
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
			    !is_in_account(said, hearing->account) &&
			    !is_in_script(said, hearing->script))
				return true;
		}
	}
	return false;
}

/*
 * A type or a short list is often met by chance. It counts where the script shows it, and the issue
 * has nothing else that the reporter could have seen in its place.
 */
static bool is_the_only_one_seen(const struct value *value, const struct hearing *hearing)
{
	const struct claim *claim = hearing->claim;
	struct mentions mentions = mentions_of(value, claim);

	if (!hearing->is_near || claim->hardware > DEVICE_CPU ||
	    claim->symptom == SYMPTOM_SOME_ERROR || claim->symptom == SYMPTOM_NAN ||
	    !(value->is_type || value->count > 1))
		return false;
	return (mentions.as_seen || (mentions.in_passing && hearing->is_claimed)) &&
	       !mentions.as_right && !is_in_script(value, hearing->script) &&
	       !has_stray_value(value, hearing);
}

/* A result is in a sentence, a comment, a table or a picture. What was shown comes first. */
static bool find_value_in_issue(struct recognition *out, const struct hearing *hearing, bool shown)
{
	events_foreach(event, hearing->account) {
		if (!event_is_result(event, hearing->account) || event_is_shown(event) != shown)
			continue;
		values_foreach(value, &event->values)
			if (is_said_to_be_wrong(value, hearing) ||
			    (shown && is_the_only_one_seen(value, hearing)))
				return bug_is_value(out, BASIS_VALUE, hearing, event,
						    find_unmet(value, STANCE_RIGHT, hearing));
	}
	return false;
}

enum check {
	NO_CHECK,
	CHECK_PASSES,
	CHECK_FAILS
};

/* What a shown value says, if the script got it by comparing two results. */
static enum check outcome_of_check(const struct event *event, const struct value *value)
{
	static struct pattern compares = { .source = "^(?:\\w*close|\\w*equal\\w*|eq|==)\\z" };
	static struct pattern seeks_nan = { .source = "^isnan\\z" };

	if (!event_is_shown(event) || event->is_reference || event->is_measured)
		return NO_CHECK;
	if (value_is_boolean(value) && event_has_call(event, &seeks_nan))
		return value->numbers[0].value ? CHECK_FAILS : CHECK_PASSES;
	if (value_is_boolean(value) && event_has_call(event, &compares))
		return value->numbers[0].value ? CHECK_PASSES : CHECK_FAILS;
	if (!value_is_difference(value) || !strv_has(&event->calls, "-"))
		return NO_CHECK;
	if (value->numbers[0].value == 0)
		return CHECK_PASSES;
	return value->numbers[0].value < LARGE_DIFFERENCE ? NO_CHECK : CHECK_FAILS;
}

/* The first event with a check of that outcome, or NULL. */
static const struct event *find_check(const struct account *account, enum check outcome)
{
	events_foreach(event, account)
		values_foreach(value, &event->values)
			if (outcome_of_check(event, value) == outcome)
				return event;
	return NULL;
}

static bool share_a_call(const struct event *one, const struct event *other)
{
	if (one->named_call)
		return other->named_call != NULL;
	strv_foreach(call, &one->calls)
		if (call_computes(*call) && strv_has(&other->calls, *call))
			return true;
	return false;
}

/* Append the last result of the subject's, or of another library's; or all that were shown. */
static void list_results(struct picked_events *out, const struct account *account,
			 bool of_references)
{
	const struct event *last_assigned = NULL;

	events_foreach(event, account) {
		bool is_wanted = of_references ? event->is_reference && event->is_computed
					       : event_is_result(event, account);

		if (!is_wanted || event->values.count != 1 || event->values.items[0].is_type ||
		    outcome_of_check(event, event->values.items) != NO_CHECK ||
		    (of_references && account->has_named_call && !event->named_call))
			continue;
		if (event_is_shown(event))
			pick_event(out, event);
		else if (!strchr(event->code, '.'))
			last_assigned = event;
	}
	if (!out->count && last_assigned)
		pick_event(out, last_assigned);
}

/* A result of the subject's, and the same one from another library. */
struct counterparts {
	const struct event *ours, *theirs;
};

/* Compare the results with another library's. `differing` gets the first pair that differs. */
static enum check compare_with_reference(struct counterparts *differing,
					 const struct hearing *hearing)
{
	static struct pattern draws_for_itself = {
		.source = "(?<!random)\\.(?:rand\\w*|uniform|normal)\\(|\\bnn\\.[A-Z]"
	};
	auto_picked_events struct picked_events ours = { 0 }, theirs = { 0 };
	bool shares_inputs = !pattern_matches(&draws_for_itself, str_text(&hearing->script->text));
	enum check outcome = NO_CHECK;

	list_results(&ours, hearing->account, false);
	list_results(&theirs, hearing->account, true);
	for (size_t i = 0; i < ours.count && ours.count == theirs.count; i++) {
		const struct event *own = ours.items[i], *other = theirs.items[i];

		if (value_is_boolean(own->values.items) != value_is_boolean(other->values.items) ||
		    !share_a_call(own, other) || (own->is_random && !shares_inputs))
			continue;
		if (numbers_diverge(own->values.items, other->values.items)) {
			*differing = (struct counterparts){ own, other };
			return CHECK_FAILS;
		}
		outcome = CHECK_PASSES;
	}
	return outcome;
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
		    !is_in_script(right, hearing->script))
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
	/* If it compiles, the NaN may be the eager run's, and right. */
	if (nan && claim->symptom == SYMPTOM_NAN && !claim->viewpoint.compiles)
		return bug_is_value(out, BASIS_NAN, hearing, nan, NULL);
	return hearing->is_near && find_unmet_wish(out, hearing);
}

bool find_wrong_result(struct recognition *out, const struct hearing *hearing)
{
	auto_agreement struct agreement agreement = { 0 };

	agreement_find(&agreement, hearing);
	if (find_pasted_output(out, hearing, &agreement))
		return true;
	if (!agreement.is_contradicted &&
	    (find_value_in_issue(out, hearing, true) || find_value_in_issue(out, hearing, false)))
		return true;
	if (!agreement.is_contradicted && !agreement.has_rival && find_pasted_text(out, hearing))
		return true;
	if (agreement.is_cured || hearing->claim->viewpoint.compares_devices ||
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
	auto_agreement struct agreement agreement = { 0 };
	struct counterparts differing = { 0 };

	agreement_find(&agreement, hearing);
	if (agreement.is_cured || gives_the_right_value(hearing))
		return true;
	if (find_check(account, CHECK_FAILS))
		return false;
	return find_check(account, CHECK_PASSES) ||
	       compare_with_reference(&differing, hearing) == CHECK_PASSES ||
	       (hearing->claim->symptom == SYMPTOM_NAN && is_free_of_nan(account));
}
