#include "recognise/recognition.h"

#include "base/text.h"
#include "issue/loosely.h"
#include "recognise/edits.h"
#include "recognise/likeness.h"

#define LONGEST_SEEN 300
/* Of the output, in an expectation. */
#define LONGEST_PART 400
#define MOST_PARTS 8

void recognition_clear(struct recognition *recognition)
{
	script_clear(&recognition->script);
	expectation_clear(&recognition->expect);
	free(recognition->seen);
	values_clear(&recognition->wrong);
	values_clear(&recognition->right);
	*recognition = (struct recognition){ 0 };
}

bool recognition_is_of_nan(const struct recognition *recognition)
{
	values_foreach(wrong, &recognition->wrong)
		if (value_character(wrong) == CHARACTER_NAN)
			return true;
	return false;
}

void pick_event(struct picked_events *picked, const struct event *event)
{
	size_t place = picked->count;

	for (size_t i = 0; i < picked->count; i++)
		if (picked->items[i] == event)
			return;
	/* They stay in the order of the account. */
	(void)APPEND(picked->items, picked->count);
	for (; place && picked->items[place - 1] > event; place--)
		picked->items[place] = picked->items[place - 1];
	picked->items[place] = event;
}

void picked_events_clear(struct picked_events *picked)
{
	free(picked->items);
	*picked = (struct picked_events){ 0 };
}

/* Start with the script, without the statements that failed before a line. */
static void begin(struct recognition *out, enum basis basis, const struct hearing *hearing,
		  int64_t drops_before, const struct picked_events *shown)
{
	const struct script_edits edits = { .account = hearing->account,
					    .drops_before = drops_before,
					    .shown = shown ? shown->items : NULL,
					    .shown_count = shown ? shown->count : 0 };

	out->basis = basis;
	script_edit(&out->script, hearing->script, &edits);
}

static char *first_line(const char *text)
{
	return xstrndup(text, strcspn(text, "\n"));
}

static char *describe_error(const struct event *error)
{
	auto_free char *whole = xformat("%s: %s", error->type, error->text);

	return text_one_line(whole, LONGEST_SEEN);
}

bool bug_is_error(struct recognition *out, enum basis basis, const struct hearing *hearing,
		  const struct event *error)
{
	const char *line_end = strchr(error->text, '\n');
	struct signature signature = { .kind = SIGNATURE_EXCEPTION,
				       .is_of_same_script = true,
				       .type = xstrdup(error->type),
				       .message = first_line(error->text) };

	begin(out, basis, hearing, error->statement, NULL);
	str_add_text(&signature.rest, line_end ? line_end + 1 : "");
	signatures_add(APPEND(out->expect.logs, out->expect.log_count), &signature);
	out->seen = describe_error(error);
	return true;
}

bool bug_is_message(struct recognition *out, enum basis basis, const struct hearing *hearing,
		    const struct event *error)
{
	const struct event *end = hearing->account->items + hearing->account->count;
	bool is_on_stdout = error + 1 < end && error[1].is_of_handler;
	const char *printed = skip_spaces(is_on_stdout ? error[1].text : error->text);
	auto_free char *line = first_line(*printed ? printed : error->type);
	auto_free char *start = xstrndup(line, utf8_cut(line, strlen(line), LONGEST_PART));
	auto_error struct error ignored = { 0 }; /* an empty expectation confirms nothing */
	auto_str struct str regex = { 0 };

	begin(out, basis, hearing, INT64_MAX, NULL);
	regex_add_loosely(&regex, start);
	expectation_add_regex(&out->expect, str_text(&regex), &ignored);
	out->seen = describe_error(error);
	out->is_printed = error->kind == EVENT_CAUGHT;
	return true;
}

bool bug_is_crash(struct recognition *out, const struct hearing *hearing)
{
	const struct account *account = hearing->account;

	begin(out, BASIS_CRASH, hearing, INT64_MAX, NULL);
	out->expect.signal = account->signal;
	out->raising_cures = true;
	return true;
}

/* Expect the starts of the events' texts, in order. */
static void expect_texts(struct expectation *out, const struct picked_events *events)
{
	auto_error struct error ignored = { 0 }; /* an empty expectation confirms nothing */
	auto_str struct str regex = { 0 };
	size_t first = events->count > MOST_PARTS ? events->count - MOST_PARTS : 0;

	for (size_t i = first; i < events->count; i++) {
		const char *text = events->items[i]->text;
		size_t len = utf8_cut(text, strlen(text), LONGEST_PART);
		auto_free char *start = xstrndup(text, len);

		str_add_text(&regex, regex.len ? "(?s:.*?)^[ \\t]*" : "^[ \\t]*");
		regex_add_loosely(&regex, start);
		if (!text[len])
			str_add_text(&regex, "[ \\t]*$");
	}
	expectation_add_regex(out, str_text(&regex), &ignored);
}

/* Whether an event prints the same text as one of `events`. */
static bool is_look_alike(const struct event *event, const struct picked_events *events)
{
	for (size_t i = 0; event->kind == EVENT_PRINTED && i < events->count; i++)
		if (streq(event->text, events->items[i]->text))
			return true;
	return false;
}

bool bug_is_output(struct recognition *out, enum basis basis, const struct hearing *hearing,
		   const struct picked_events *events, const struct value *right)
{
	const struct event *last = events->items[events->count - 1];
	auto_free char *shown = trimmed(last->text);
	auto_picked_events struct picked_events expected = { 0 };

	for (size_t i = 0; i < events->count; i++) {
		pick_event(&expected, events->items[i]);
		out->is_random |= events->items[i]->is_random;
	}
	/* Another line with the same text must not pass for the wrong one once that is right. */
	events_foreach(event, hearing->account)
		if (expected.count < MOST_PARTS && is_look_alike(event, events))
			pick_event(&expected, event);
	begin(out, basis, hearing, INT64_MAX, events);
	expect_texts(&out->expect, &expected);
	out->seen = text_one_line(shown, LONGEST_SEEN);
	out->is_printed = true;
	out->raising_cures = hearing->claim->wants_error;
	for (size_t i = 0; i < expected.count; i++)
		values_foreach(value, &expected.items[i]->values)
			values_add(&out->wrong, value);
	if (right)
		values_add(&out->right, right);
	return true;
}

bool bug_is_value(struct recognition *out, enum basis basis, const struct hearing *hearing,
		  const struct event *event, const struct value *right)
{
	return bug_is_output(out, basis, hearing, &(struct picked_events){ &event, 1 }, right);
}

bool bug_is_clean_end(struct recognition *out, enum basis basis, const struct hearing *hearing)
{
	begin(out, basis, hearing, INT64_MAX, NULL);
	out->expect.has_exit = true;
	out->raising_cures = true;
	return true;
}
