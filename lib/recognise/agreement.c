#include "recognise/agreement.h"

#include "recognise/edits.h"
#include "recognise/likeness.h"

/* A value of the reporter's output, or of a comment in the script. */
struct pasted {
	const struct value *value;
	const struct passage *passage;
	enum stance stance;
	bool is_taken; /* one of the run's values stands for it */
};

/* A value that the run showed. */
struct shown {
	const struct value *value;
	const struct event *event;
	char *code; /* of its statement */
	bool is_placed;
};

struct pairing {
	struct agreement *out;
	const struct hearing *hearing;
	struct pasted *pasted;
	size_t pasted_count;
	struct shown *shown;
	size_t shown_count;
	struct strv phrases;  /* that the script prints */
	bool has_random_pair; /* of which nothing could be said */
};

static void pairing_clear(struct pairing *pairing)
{
	for (size_t i = 0; i < pairing->shown_count; i++)
		free(pairing->shown[i].code);
	free(pairing->shown);
	free(pairing->pasted);
	strv_clear(&pairing->phrases);
}

void agreement_clear(struct agreement *agreement)
{
	picked_events_clear(&agreement->agreeing);
}

static void list_pasted(struct pairing *pairing)
{
	passages_foreach(passage, &pairing->hearing->claim->passages) {
		bool is_pasted = passage->kind == PASSAGE_OUTPUT || passage->code;

		for (size_t i = 0; is_pasted && i < passage->values.count; i++)
			*APPEND(pairing->pasted, pairing->pasted_count) =
				(struct pasted){ .value = &passage->values.items[i],
						 .passage = passage,
						 .stance = passage->stances[i] };
	}
}

/* Another library's values go first, so that the subject's cannot take their places. */
static void list_shown(struct pairing *pairing, bool of_references)
{
	events_foreach(event, pairing->hearing->account) {
		if (!event_is_shown(event) || event->is_reference != of_references ||
		    !event->values.count)
			continue;

		auto_free char *code = script_statement_at(pairing->hearing->script, event->line);

		values_foreach(value, &event->values)
			*APPEND(pairing->shown, pairing->shown_count) = (struct shown){
				.value = value, .event = event, .code = xstrdup(code)
			};
	}
}

/* Whether the pasted value may be what the reporter got in the place of the shown one. */
static bool is_in_its_place(const struct pasted *pasted, const struct shown *shown)
{
	const char *theirs = pasted->value->label, *ours = shown->value->label;

	if (pasted->is_taken || !values_have_one_form(pasted->value, shown->value))
		return false;
	if (pasted->passage->code)
		return streq(pasted->passage->code, shown->code);
	if (!has_no_words(ours))
		return strstr(theirs, ours) || (has_no_words(theirs) && shown->value->is_list);
	/* Reporters add labels of their own. */
	return has_no_words(theirs) || pasted->value->wrapper || pasted->value->count > 1;
}

static bool is_given_as_wrong(const struct pasted *pasted)
{
	return pasted->stance <= STANCE_SEEN;
}

static bool is_result(const struct pairing *pairing, const struct shown *shown)
{
	return event_is_result(shown->event, pairing->hearing->account);
}

/* Pair a shown value with a pasted one that is so near, if there is one. */
static void pair_near(struct pairing *pairing, struct shown *shown, enum nearness nearness)
{
	for (size_t i = 0; i < pairing->pasted_count && !shown->is_placed; i++) {
		struct pasted *pasted = &pairing->pasted[i];

		if (!is_in_its_place(pasted, shown) ||
		    values_compare(pasted->value, shown->value) < nearness)
			continue;
		shown->is_placed = pasted->is_taken = true;
		if (is_given_as_wrong(pasted) && is_result(pairing, shown))
			pick_event(&pairing->out->agreeing, shown->event);
	}
}

/* Whether the run shows a value twice, as one that compares two ways does once they agree. */
static bool is_repeated(const struct pairing *pairing, const struct shown *shown)
{
	for (size_t i = 0; i < pairing->shown_count; i++) {
		const struct shown *other = &pairing->shown[i];

		if (other != shown && other->event->is_computed &&
		    values_have_one_form(other->value, shown->value) &&
		    !numbers_diverge(other->value, shown->value))
			return true;
	}
	return false;
}

/* Weigh a result against the other value that the reporter has in its place. */
static void weigh_unequal(struct pairing *pairing, const struct shown *shown,
			  const struct value *theirs)
{
	const struct value *ours = shown->value;
	struct agreement *out = pairing->out;
	bool is_difference =
		value_is_difference(ours) || (ours->count == 1 && !value_is_boolean(ours) &&
					      strv_has(&shown->event->calls, "-"));
	bool has_same_character = value_character(ours) == value_character(theirs);
	bool may_vary = shown->event->is_random && !value_is_boolean(ours) && !ours->is_type &&
			same_or_both_null(ours->dtype, theirs->dtype);
	bool is_comparable = !may_vary || !has_same_character || is_difference;

	if (is_difference ? differences_are_alike(ours, theirs)
			  : !is_comparable && value_character(ours)) {
		pick_event(&out->agreeing, shown->event);
	} else if (is_comparable) {
		out->is_contradicted = true;
		out->is_cured |=
			!has_same_character || value_is_boolean(ours) ||
			is_repeated(pairing, shown) ||
			(is_difference && ours->numbers[0].value < theirs->numbers[0].value);
	} else {
		pairing->has_random_pair = true;
	}
}

/* Pair a shown value that is near none with whatever the reporter has in its place. */
static void pair_unequal(struct pairing *pairing, struct shown *shown)
{
	for (size_t i = 0; i < pairing->pasted_count && !shown->is_placed; i++) {
		struct pasted *pasted = &pairing->pasted[i];

		if (!is_in_its_place(pasted, shown) ||
		    is_given_as_wrong(pasted) == shown->event->is_reference)
			continue;
		shown->is_placed = pasted->is_taken = true;
		if (is_result(pairing, shown))
			weigh_unequal(pairing, shown, pasted->value);
	}
}

/* Whether a pasted value is of the script's own printing, and not of a log around that. */
static bool is_of_the_script(const struct pairing *pairing, const struct pasted *pasted)
{
	const char *after = pasted->passage->text + pasted->value->end;

	if (pasted->passage->code || !is_given_as_wrong(pasted))
		return false;
	if (has_no_words(pasted->value->label))
		return pasted->value->wrapper || strchr("\n", after[strspn(after, " ")]);
	strv_foreach(phrase, &pairing->phrases)
		if (streq(*phrase, pasted->value->label))
			return true;
	return false;
}

static bool has_form_of_agreeing(const struct agreement *agreement, const struct value *value)
{
	for (size_t i = 0; i < agreement->agreeing.count; i++)
		values_foreach(agreeing, &agreement->agreeing.items[i]->values)
			if (values_have_one_form(agreeing, value))
				return true;
	return false;
}

/* Weigh a value of the reporter's for which the run has none. */
static void weigh_left_over(struct pairing *pairing, const struct pasted *left)
{
	bool is_in_same_output = false;

	for (size_t i = 0; i < pairing->pasted_count; i++) {
		const struct pasted *other = &pairing->pasted[i];

		/* The reporter gave it twice, as in a comment and in the output. */
		if (other->is_taken && values_compare(other->value, left->value) == VALUES_EQUAL)
			return;
		is_in_same_output |= other->is_taken && other->passage == left->passage;
	}
	if (is_in_same_output && !account_lacked_module(pairing->hearing->account))
		pairing->out->is_contradicted = true;
	else if (has_form_of_agreeing(pairing->out, left->value) || is_in_same_output)
		pairing->out->has_rival = true;
}

static char *words_of_outputs(const struct claim *claim, bool with_the_right)
{
	auto_str struct str text = { 0 };

	passages_foreach(passage, &claim->passages)
		if (passage->kind == PASSAGE_OUTPUT &&
		    (with_the_right || passage->stance <= STANCE_SEEN))
			str_add_format(&text, "%s\n", passage->text);
	return plain_words(str_text(&text));
}

static char *words_printed(const struct account *account)
{
	auto_str struct str text = { 0 };

	events_foreach(event, account)
		if (event->kind == EVENT_PRINTED)
			str_add_format(&text, "%s\n", event->text);
	return plain_words(str_text(&text));
}

/* A script may tell of the bug in words alone, by the branch that it takes. */
static void compare_branches(struct pairing *pairing)
{
	const struct hearing *hearing = pairing->hearing;
	auto_free char *all = words_of_outputs(hearing->claim, true);
	auto_free char *wrong = words_of_outputs(hearing->claim, false);
	auto_free char *ours = words_printed(hearing->account);
	auto_picked_events struct picked_events found = { 0 };
	bool prints_more = false, prints_less = false;

	events_foreach(event, hearing->account) {
		if (event->kind != EVENT_PRINTED || !event->is_conditional || event->values.count)
			continue;

		auto_free char *words = plain_words(event->text);

		prints_more |= !strstr(all, words);
		if (!has_no_words(words) && strstr(wrong, words))
			pick_event(&found, event);
	}
	strv_foreach(phrase, &pairing->phrases)
		prints_less |= strstr(wrong, *phrase) && !strstr(ours, *phrase);
	prints_less &=
		account_is_whole(hearing->account) && !account_lacked_module(hearing->account);
	pairing->out->is_contradicted |= prints_less;
	pairing->out->is_cured |= prints_less && prints_more;
	for (size_t i = 0; i < found.count && !prints_more && !pairing->has_random_pair; i++)
		pick_event(&pairing->out->agreeing, found.items[i]);
}

void agreement_find(struct agreement *out, const struct hearing *hearing)
{
	CLEANUP(pairing_clear) struct pairing pairing = { .out = out, .hearing = hearing };

	list_pasted(&pairing);
	list_shown(&pairing, true);
	list_shown(&pairing, false);
	script_list_phrases(&pairing.phrases, hearing->script);
	for (size_t i = 0; i < pairing.shown_count; i++)
		pair_near(&pairing, &pairing.shown[i], VALUES_EQUAL);
	for (size_t i = 0; i < pairing.shown_count; i++)
		pair_near(&pairing, &pairing.shown[i], VALUES_NEAR);
	for (size_t i = 0; i < pairing.shown_count; i++)
		pair_unequal(&pairing, &pairing.shown[i]);
	compare_branches(&pairing);
	for (size_t i = 0; i < pairing.pasted_count; i++)
		if (!pairing.pasted[i].is_taken && is_of_the_script(&pairing, &pairing.pasted[i]))
			weigh_left_over(&pairing, &pairing.pasted[i]);
}
