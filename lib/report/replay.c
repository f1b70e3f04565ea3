#include "report/replay.h"

#include "report/terminal.h"

/* A state in the operator's language. In English this is its id. */
static const char *state_word(enum replay_state state)
{
	static const char *const words[REPLAY_STATE_COUNT] = {
		[REPLAY_FIXED] = N_("fixed"),	  [REPLAY_STILL_THERE] = N_("still-there"),
		[REPLAY_CHANGED] = N_("changed"), [REPLAY_SAME] = N_("same"),
		[REPLAY_UNKNOWN] = N_("unknown"), [REPLAY_REFUSED] = N_("refused"),
	};

	return translate(words[state]);
}

static const char *describe_match(const struct replay_result *result)
{
	if (result->matches == MAYBE_UNKNOWN)
		return _("there is nothing to compare");
	if (result->matches == MAYBE_NO)
		return _("the result does not match the recorded one");
	if (result->same_output == MAYBE_YES)
		return _("the result matches the recorded one, and so does the output");
	return _("the result matches the recorded one, though the output differs");
}

void replay_render(struct str *out, const struct record *record, const char *saved_at, bool colour)
{
	const struct replay_result *result = record->replay;

	run_render(out, record, saved_at, colour);
	if (!result->recorded)
		return;
	terminal_headline(out, state_word(result->state), describe_match(result), false);
	if (result->matches == MAYBE_YES)
		return;
	if (result->recorded_failure)
		terminal_row(out, _("recorded"), "%s: %s", verdict_word(*result->recorded),
			     result->recorded_failure);
	else
		terminal_row(out, _("recorded"), "%s", verdict_word(*result->recorded));
}

/* What a row says after the bundle's name. `cell` is NULL if the file was refused. */
static char *describe_result(const struct replay_result *result, const struct cell *cell)
{
	const char *line = cell_line(cell);

	if (!cell)
		return xstrdup(result->error);
	/* A plain archive has no state to speak of, so its verdict is given. */
	if (!result->recorded)
		return xformat("%s%s%s", verdict_word(cell->verdict), *line ? ", " : "", line);
	return xstrdup(!*line && result->recorded_failure ? result->recorded_failure : line);
}

void replay_render_row(struct str *out, const struct record *record)
{
	const struct replay_result *result = record->replay;
	const struct cell *cell = record_main_cell(record);
	const char *next = cell ? cell->next : record->next;
	auto_free char *text = describe_result(result, cell);

	terminal_row(out, state_word(result->state), "%s: %s", result->bundle, text);
	/* The notes say why a clean run is no fix. */
	if (cell && result->state == REPLAY_UNKNOWN && cell->verdict == VERDICT_NOT_REPRODUCED)
		terminal_list(out, "", &cell->notes);
	if (record->verdict == VERDICT_INCONCLUSIVE && next)
		terminal_row(out, "", "%s", next);
}

void replay_render_counts(struct str *out, const struct replay_totals *totals)
{
	auto_strv struct strv counts = { 0 };
	size_t bundles = 0;

	for (enum replay_state state = 0; state < REPLAY_STATE_COUNT; state++) {
		bundles += totals->states[state];
		if (totals->states[state])
			strv_add_format(&counts, "%zu %s", totals->states[state],
					state_word(state));
	}

	auto_free char *list = strv_join(&counts, ", ");

	str_add_format(out, _("%zu bundles: %s"), bundles, list);
	str_add_char(out, '\n');
}
