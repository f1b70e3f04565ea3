#include "recognise/checks.h"

#include "recognise/likeness.h"

/* A printed difference that is larger is more than rounding. */
#define LARGE_DIFFERENCE 0.05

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

const struct event *find_check(const struct account *account, enum check outcome)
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

enum check compare_with_reference(struct counterparts *differing, const struct hearing *hearing)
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

/* The last variable with such a name that holds one value, or NULL. */
static const struct event *find_variable(const struct account *account, struct pattern *name)
{
	const struct event *last = NULL;

	events_foreach(event, account)
		if (event->kind == EVENT_ASSIGNED && event->values.count == 1 &&
		    pattern_matches(name, event->code))
			last = event;
	return last;
}

bool misses_own_expectation(struct counterparts *differing, const struct account *account)
{
	static struct pattern result_name = { .source =
						      "^(?:actual|result|res|got|out|output)\\z" };
	static struct pattern expected_name = {
		.source = "^(?:expected|expect|desired)(?:_\\w+)?\\z"
	};
	const struct event *result = find_variable(account, &result_name);
	const struct event *expected = find_variable(account, &expected_name);

	*differing = (struct counterparts){ result, expected };
	return result && expected && event_is_result(result, account) && !expected->is_random &&
	       values_have_one_form(result->values.items, expected->values.items) &&
	       numbers_miss(result->values.items, expected->values.items);
}
