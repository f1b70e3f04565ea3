/* The bug as a difference between two runs of one script. */
#include "recognise/failures.h"
#include "recognise/likeness.h"
#include "recognise/mentions.h"
#include "recognise/recognise.h"

static bool is_same_place(const struct event *one, const struct event *other)
{
	return one->kind == other->kind && one->statement == other->statement &&
	       one->line == other->line && streq(one->code, other->code);
}

/* The event of `other` that is at the same place, and there the same time round; or NULL. */
static const struct event *find_twin(const struct event *event, const struct account *account,
				     const struct account *other)
{
	size_t earlier = 0;

	for (const struct event *before = account->items; before < event; before++)
		earlier += is_same_place(before, event);
	events_foreach(candidate, other)
		if (is_same_place(candidate, event) && earlier-- == 0)
			return candidate;
	return NULL;
}

/* A result, and what the other run has in its place. */
struct change {
	const struct event *event, *twin;
	const struct value *value, *other;
};

/* If the runs drew other random numbers, only a shape, a type or a NaN can be compared. */
static bool has_changed(const struct event *event, const struct value *one,
			const struct value *other, bool shares_draws)
{
	if (shares_draws || !event->is_random || one->is_type || ends_with(event->code, ".shape"))
		return values_diverge(one, other);
	return (value_character(one) > CHARACTER_ZERO) != (value_character(other) > CHARACTER_ZERO);
}

/* The first result that differs between two runs; one that was shown if there is any. */
static struct change find_change(const struct account *account, const struct account *other,
				 bool shares_draws)
{
	struct change first = { 0 };

	events_foreach(event, account) {
		const struct event *twin =
			event_is_result(event, account) ? find_twin(event, account, other) : NULL;

		if (!twin || twin->values.count != event->values.count)
			continue;
		for (size_t i = 0; i < event->values.count; i++) {
			const struct change change = { event, twin, &event->values.items[i],
						       &twin->values.items[i] };

			if (!has_changed(event, change.value, change.other, shares_draws))
				continue;
			if (event_is_shown(event))
				return change;
			if (!first.event)
				first = change;
		}
	}
	return first;
}

static bool is_error(const struct event *event)
{
	return event->kind == EVENT_RAISED || event->kind == EVENT_CAUGHT;
}

static size_t count_errors(const struct account *account, int64_t statement)
{
	size_t count = 0;

	events_foreach(event, account)
		count += is_error(event) && event->statement == statement;
	return count;
}

/* The last error of the first statement that has more errors than it has in `other`; or NULL. */
static const struct event *find_extra_error(const struct account *account,
					    const struct account *other)
{
	const struct event *found = NULL;

	events_foreach(event, account) {
		if (!is_error(event) || (found && event->statement != found->statement))
			continue;
		if (count_errors(account, event->statement) > count_errors(other, event->statement))
			found = event;
	}
	return found;
}

/* A compiler has a generator of its own. */
static bool draws_when_compiled(const struct script *script)
{
	static struct pattern draws = {
		.source =
			"(?m)^\\s+[^#\\n]*(?:[Dd]ropout|bernoulli|rand\\w*_like|rrelu|multinomial|"
			"normal_?\\(|uniform_?\\(|empty)"
	};
	const char *text = str_text(&script->text);

	return pattern_matches(&draws, text) && !strstr(text, "fallback_random");
}

/*
 * The compiled run passes where the eager one raises. A script that catches errors ends cleanly
 * either way, so there the bug is what it goes on to print.
 */
static bool bug_is_missing_error(struct recognition *out, const struct hearing *compiled,
				 int64_t statement)
{
	auto_picked_events struct picked_events printed = { 0 };
	bool catches = false;

	events_foreach(event, compiled->account) {
		catches |= event->kind == EVENT_CAUGHT;
		if (event->kind != EVENT_PRINTED || event->is_of_handler ||
		    event->statement < statement ||
		    (printed.count && event->statement != statement))
			continue;
		catches |= event->is_conditional && event->statement == statement;
		pick_event(&printed, event);
	}
	if (!catches || !printed.count)
		return bug_is_clean_end(out, BASIS_COMPILER, compiled);
	bug_is_output(out, BASIS_COMPILER, compiled, &printed, NULL);
	out->raising_cures = true;
	return true;
}

static bool compiler_fails_as_said(const struct event *error, const struct hearing *compiled)
{
	const struct claim *claim = compiled->claim;
	bool is_of_a_result = claim->symptom == SYMPTOM_OUTPUT || claim->symptom == SYMPTOM_NAN;

	if (error_may_be_ours(error, compiled) || !error_fits_claim(error, claim))
		return false;
	return !is_of_a_result || error->is_check || strstr(claim->whole, error->type);
}

bool recognise_beside_eager(struct recognition *out, const struct hearing *compiled,
			    const struct account *eager)
{
	const struct claim *claim = compiled->claim;
	const struct event *error = find_extra_error(compiled->account, eager);
	const struct event *due = find_extra_error(eager, compiled->account);

	if (!eager->has_ended || !compiled->account->has_ended || compiled->script->undefined.len)
		return false;
	if (error && !compiler_fails_as_said(error, compiled))
		return false;
	if (error && error->kind == EVENT_RAISED)
		return bug_is_error(out, BASIS_COMPILER, compiled, error);
	if (error)
		return bug_is_message(out, BASIS_COMPILER, compiled, error);
	if (due &&
	    (claim->wants_error || strstr(claim->whole, due->type) ||
	     !claim_names_failure(claim)) &&
	    !due->is_check)
		return bug_is_missing_error(out, compiled, due->statement);
	if (claim_names_failure(claim) && !claim->is_vague)
		return false;

	struct change change =
		find_change(compiled->account, eager, !draws_when_compiled(compiled->script));

	return change.event &&
	       bug_is_value(out, BASIS_COMPILER, compiled, change.event, change.other);
}

bool agrees_with_eager(const struct hearing *compiled, const struct account *eager)
{
	const struct account *account = compiled->account;
	bool has_result = false;

	if (!account->has_ended || !eager->has_ended || find_extra_error(account, eager) ||
	    find_extra_error(eager, account) || find_change(account, eager, true).event)
		return false;
	events_foreach(event, account) {
		bool is_compared = is_error(event) ? compiled->claim->wants_error
						   : event_is_result(event, account);

		/* The middle of a large tensor is not printed. */
		if (is_compared && strstr(event->text, "..."))
			return false;
		has_result |= is_compared && find_twin(event, account, eager);
	}
	return has_result;
}

/* Whether, of two results that differ between releases, the suspect's is the reported one. */
static bool is_the_wrong_one(const struct change *change, const struct hearing *suspect,
			     const struct hearing *other)
{
	struct mentions own = mentions_of(change->value, suspect->claim);
	struct mentions others = mentions_of(change->other, suspect->claim);
	bool own_is_given = own.as_seen || own.without_stance;
	bool others_is_given = others.as_seen || others.without_stance;

	if (own.as_right || (others_is_given && !own_is_given && !others.as_right))
		return false;
	if (others.as_right || (own_is_given && !others_is_given))
		return true;
	/* The accelerator may be the one that is wrong, and this change another bug. */
	if (suspect->claim->viewpoint.compares_devices && !others.on_other_device)
		return false;
	if (suspect->is_near != other->is_near)
		return suspect->is_near;
	return value_character(change->value) > CHARACTER_ZERO &&
	       value_character(change->other) <= CHARACTER_ZERO;
}

/* "This should raise", and a later release does. */
static bool later_release_raises(const struct hearing *suspect, const struct hearing *later)
{
	const struct event *error = account_first_error(later->account);
	const struct claim *claim = suspect->claim;

	return error && account_is_whole(suspect->account) && error->named_call &&
	       !error_may_be_ours(error, later) && !is_error_of_absence(error->type, error->text) &&
	       (claim->wants_error ||
		(suspect->is_claimed && claim->symptom != SYMPTOM_SOME_ERROR));
}

bool recognise_beside_release(struct recognition *out, const struct hearing *suspect,
			      const struct hearing *other, bool other_is_later)
{
	const struct claim *claim = suspect->claim;

	if (claim_names_failure(claim) || suspect->script->undefined.len)
		return false;
	if (other_is_later && later_release_raises(suspect, other))
		return bug_is_clean_end(out, BASIS_NO_ERROR, suspect);

	struct change change = find_change(suspect->account, other->account, false);

	if (claim->symptom == SYMPTOM_SOME_ERROR || !change.event ||
	    !is_the_wrong_one(&change, suspect, other))
		return false;
	if (change.event->is_random)
		return bug_is_value(out, BASIS_CHANGE, suspect, change.event, NULL);

	/* The other release may only be wrong in another way. */
	const struct value *due = find_still_due(change.twin, other);

	return bug_is_value(out, BASIS_CHANGE, suspect, change.event, due ? due : change.other);
}
