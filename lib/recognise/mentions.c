#include "recognise/mentions.h"

#include "recognise/likeness.h"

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

bool is_in_account(const struct value *value, const struct account *account)
{
	events_foreach(event, account)
		if (values_count_near(&event->values, value))
			return true;
	return false;
}

const struct value *find_unmet(const struct value *form, enum stance stance,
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

		if (mentions.as_right || mentions.on_other_device)
			continue;

		const struct value *due = find_unmet(value, STANCE_RIGHT, hearing);

		if (!due)
			due = find_unmet(value, STANCE_OTHER_DEVICE, hearing);
		if (due && due->count > 1)
			return due;
	}
	return NULL;
}

bool is_literal(const struct value *value, const struct values *literals)
{
	values_foreach(literal, literals) {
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
