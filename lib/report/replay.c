/* How a replay compares with its bundle, for a terminal. */
#include "report/formats.h"

#include "record/old.h"
#include "report/terminal.h"

static const char *describe_match(const json_t *result)
{
	if (json_is_true(json_object_get(result, "matches")))
		return json_is_true(json_object_get(result, "same_output"))
			       ? "the result matches the recorded one, and so does the output"
			       : "the result matches the recorded one, though the output differs";
	return json_is_false(json_object_get(result, "matches"))
		       ? "the result does not match the recorded one"
		       : "there is nothing to compare";
}

void replay_render(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	const json_t *result = json_object_get(record, "replay");
	const char *failure = json_get_string(result, "recorded_failure");

	run_render(out, record, saved_at, colour);
	if (!json_get_string(result, "recorded"))
		return;
	str_add_format(out, "%s: %s\n", json_get_text(result, "state"), describe_match(result));
	if (!json_is_true(json_object_get(result, "matches")))
		terminal_row(out, "recorded", "%s%s%s", json_get_text(result, "recorded"),
			     failure ? ": " : "", failure ? failure : "");
}

void replay_render_line(struct str *out, const json_t *record)
{
	const json_t *result = json_object_get(record, "replay"),
		     *cell = old_record_main_cell(record);
	const char *line = !cell ? json_get_text(result, "error")
			   : *old_record_cell_line(cell)
				   ? old_record_cell_line(cell)
				   : json_get_text(result, "recorded_failure");
	bool is_plain = cell && !json_get_string(result, "recorded");

	terminal_row(out, json_get_text(result, "state"), "%s: %s%s%s",
		     json_get_text(result, "bundle"),
		     is_plain ? json_get_text(record, "verdict") : "",
		     is_plain && *line ? ", " : "", line);
	if (streq(json_get_string(result, "state"), "unknown") &&
	    old_record_verdict(record) == VERDICT_NOT_REPRODUCED)
		terminal_rows(out, "", json_object_get(cell, "notes"));
	if (old_record_verdict(record) == VERDICT_INCONCLUSIVE &&
	    json_get_string(cell ? cell : record, "next"))
		terminal_row(out, "", "%s", json_get_text(cell ? cell : record, "next"));
}

void replay_render_totals(struct str *out, const json_t *results)
{
	static const char *const states[] = { "fixed", "still-there", "changed",
					      "same",  "unknown",     "refused" };
	const char *separator = ":";

	str_add_format(out, "%zu bundles", json_array_size(results));
	for (size_t i = 0; i < COUNT(states); i++) {
		size_t count = 0;

		for (size_t j = 0; j < json_array_size(results); j++)
			count += streq(json_get_string(json_array_get(results, j), "state"),
				       states[i]);
		if (count)
			str_add_format(out, "%s %zu %s", separator, count, states[i]);
		separator = count ? "," : separator;
	}
	str_add_char(out, '\n');
}
