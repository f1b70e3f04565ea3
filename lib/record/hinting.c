/* Asking the rules of hints about each run of a record. */
#include "record/old.h"

/* Of a large matrix, which mostly repeats itself. */
#define MOST_KINDS 200
#define MOST_READ (64 * KIB) /* of each end of a stream */

static void add_ends(struct str *out, const char *text)
{
	size_t len = strlen(text), half = MOST_READ;

	if (len > 2 * half)
		str_add_format(out, "%.*s\n%s\n", (int)half, text, text + len - half);
	else if (len)
		str_add_format(out, "%s\n", text);
}

static const char *mode_of(const json_t *cell)
{
	return json_get_string(json_object_get(cell, "vary"), "mode");
}

static bool fails_in_graph_mode_only(const json_t *cells)
{
	bool in_graph = false, clean_otherwise = false;
	const json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell) {
		if (streq(mode_of(cell), "graph"))
			in_graph |= old_record_verdict(cell) == VERDICT_REPRODUCED;
		else if (mode_of(cell) && old_record_verdict(cell) != VERDICT_NOT_REPRODUCED)
			return false;
		else
			clean_otherwise |= mode_of(cell) != NULL;
	}
	return in_graph && clean_otherwise;
}

static void hint_at(json_t *record, const json_t *run, const json_t *environment,
		    bool graph_mode_only, const struct hint_rules *rules,
		    const struct catalog *catalog)
{
	const json_t *failure = json_object_get(run, "failure");
	auto_str struct str output = { 0 };

	add_ends(&output, json_get_text(run, "stdout"));
	add_ends(&output, json_get_text(run, "stderr"));
	add_ends(&output, json_get_text(failure, "stacks"));
	add_ends(&output, json_get_text(failure, "summary"));
	add_ends(&output, json_get_text(json_object_get(run, "cause"), "text"));

	struct situation situation = { .output = str_text(&output),
				       .failure = json_get_string(failure, "kind"),
				       .packages = json_object_get(environment, "packages"),
				       .graph_mode_only = graph_mode_only };

	gpu_facts_from_environment(&situation.gpu, environment);
	hints_find(json_object_get(record, "hints"), rules, catalog, &situation);
}

void old_record_add_hints(json_t *record, const struct hint_rules *rules,
			  const struct catalog *catalog)
{
	const json_t *cells = json_object_get(record, "cells"),
		     *host = json_object_get(record, "host"), *cell;
	bool graph_mode_only = fails_in_graph_mode_only(cells);
	auto_json json_t *asked = must(json_object());
	size_t i;

	if (host)
		hint_at(record, host, host, false, rules, catalog);
	json_array_foreach(cells, i, cell) {
		const json_t *environment = json_object_get(cell, "environment");
		auto_free char *kind =
			xformat("%s %s %s", json_get_text(environment, "name"),
				json_get_text(cell, "verdict"), old_record_cell_line(cell));

		/* Where the bug was seen, how another release fails is beside the point. */
		if (json_object_get(asked, kind) || json_object_size(asked) == MOST_KINDS ||
		    (json_object_get(cell, "role") &&
		     old_record_verdict(cell) != old_record_verdict(record)))
			continue;
		json_object_set_new(asked, kind, json_true());
		hint_at(record, cell, environment, graph_mode_only, rules, catalog);
	}
}
