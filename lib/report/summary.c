/* The words around the table of a matrix or a bisection. */
#include "report/grid.h"

#include "record/old.h"

#define MOST_NAMES 6
#define MOST_NOTES 12

int64_t summary_count(const json_t *cell)
{
	const json_t *outcome;
	int64_t count = 0;
	size_t i;

	json_array_foreach(json_object_get(cell, "outcomes"), i, outcome)
		count += old_record_verdict(outcome) == old_record_verdict(cell)
				 ? json_get_integer(outcome, "count")
				 : 0;
	return count;
}

char *summary_of_cell(const json_t *cell)
{
	const char *verdict = json_get_text(cell, "verdict");
	long long runs = json_get_integer(cell, "runs");

	/* The seeds were cut short, as by the loss of the engine. */
	if (runs && json_array_size(json_object_get(cell, "outcomes")) && !summary_count(cell))
		return xformat("%s, stopped after %lld", verdict, runs);
	return runs > 1 ? xformat("%s %lld of %lld", verdict, (long long)summary_count(cell), runs)
			: xstrdup(verdict);
}

char *summary_headline(const json_t *record)
{
	const json_t *cells = json_object_get(record, "cells"), *cell;
	size_t i, counts[VERDICT_INCONCLUSIVE + 1] = { 0 };
	enum verdict verdict = old_record_verdict(record);
	struct str text = { 0 };

	if (json_object_get(record, "finding"))
		return xformat("%s: %s",
			       json_array_size(json_object_get(record, "boundaries"))
				       ? "bisected"
				       : "no boundary",
			       json_get_text(json_object_get(record, "finding"), "text"));
	json_array_foreach(cells, i, cell)
		counts[old_record_verdict(cell)]++;
	str_add_format(&text, "%s: in %zu of %zu cell%s", verdict_name(verdict), counts[verdict],
		       json_array_size(cells), json_array_size(cells) == 1 ? "" : "s");
	for (enum verdict other = 0; other <= VERDICT_INCONCLUSIVE; other++)
		if (other != verdict && counts[other])
			str_add_format(&text, "; %zu %s", counts[other], verdict_name(other));
	return str_take(&text);
}

static void add(struct summary *summary, const char *label, char *owned_text)
{
	*APPEND(summary->rows, summary->count) =
		(struct summary_row){ label, owned_text, streq(label, "compare") };
}

static void add_names(struct summary *summary, const char *label, const json_t *object,
		      const char *key)
{
	auto_strv struct strv names = { 0 };

	json_get_texts(&names, object, key);
	if (names.len > MOST_NAMES)
		add(summary, label,
		    xformat("%zu, from %s to %s", names.len, names.items[0],
			    names.items[names.len - 1]));
	else if (names.len)
		add(summary, label, strv_join(&names, ", "));
}

static void add_boundary(struct summary *summary, const json_t *boundary)
{
	const char *before = json_get_string(boundary, "before"),
		   *after = json_get_string(boundary, "after");
	const char *change =
		streq(json_get_string(boundary, "change"), "fixed") ? "fixed" : "introduced";
	const json_t *neighbour = json_object_get(boundary, "neighbour");

	if (!before)
		add(summary, change,
		    xformat("by %s, or earlier: the older ones do not tell", after));
	else if (!after)
		add(summary, "fixed?",
		    xformat("last seen in %s; the newer ones do not tell", before));
	else if (json_is_object(neighbour))
		add(summary, change, xformat("somewhere after %s, and by %s", before, after));
	else
		add(summary, change, xformat("in %s; the one before is %s", after, before));
	if (json_is_object(neighbour))
		add(summary, "",
		    xformat("%s: %s", json_get_text(neighbour, "name"),
			    json_get_text(neighbour, "summary")));
	if (old_record_verdict(neighbour) == VERDICT_DIFFERENT_FAILURE)
		add(summary, "",
		    xstrdup(streq(change, "fixed")
				    ? "that other failure may be the fix itself, or an API that has gone"
				    : "that other failure may be an API that was not there yet"));
	add_names(summary, "skipped", boundary, "skipped");
	add_names(summary, "untested", boundary, "untested");
	if (json_get_string(boundary, "compare"))
		add(summary, "compare", xstrdup(json_get_text(boundary, "compare")));
}

/* Each note once, with the cells that have it unless all do. */
static void add_notes(struct summary *summary, const json_t *record)
{
	const json_t *cells = json_object_get(record, "cells"), *cell, *text;
	auto_json json_t *holders = must(json_object());
	size_t i, j, shown = 0;
	const char *note;
	json_t *list;

	json_array_foreach(json_object_get(record, "notes"), i, text)
		add(summary, "note", xstrdup(json_string_value(text)));
	json_array_foreach(cells, i, cell) {
		json_array_foreach(json_object_get(cell, "notes"), j, text) {
			if (!json_object_get(holders, json_string_value(text)))
				json_object_set_new(holders, json_string_value(text), json_array());
			json_array_append(json_object_get(holders, json_string_value(text)),
					  (json_t *)cell);
		}
	}
	json_object_foreach(holders, note, list) {
		auto_free char *name = summary_cell_name(record, json_array_get(list, 0));
		size_t count = json_array_size(list);

		if (shown++ < MOST_NOTES)
			add(summary, "note",
			    count >= json_array_size(cells) ? xstrdup(note)
			    : count == 1		    ? xformat("%s: %s", name, note)
					 : xformat("%s and %zu more: %s", name, count - 1, note));
	}
	if (shown > MOST_NOTES)
		add(summary, "note", xformat("%zu more are in the record", shown - MOST_NOTES));
}

void summary_init(struct summary *out, const json_t *record)
{
	const json_t *item, *confidence = json_object_get(record, "confidence");
	size_t i;

	*out = (struct summary){ 0 };
	json_array_foreach(json_object_get(record, "boundaries"), i, item)
		add_boundary(out, item);
	if (json_is_number(confidence))
		add(out, "confidence",
		    xformat("at least %.3g%% that no version at a boundary passed by luck",
			    (int)(json_number_value(confidence) * 1000) / 10.0));
	if (json_array_size(json_object_get(record, "untested")) &&
	    json_array_size(json_object_get(record, "boundaries")))
		add(out, "note",
		    xstrdup("the bug may also come and go among the untested ones; 'repro matrix' runs them all"));
	add_notes(out, record);
	json_array_foreach(json_object_get(record, "hints"), i, item)
		add(out, "hint", xstrdup(json_get_text(item, "text")));
	if (json_get_string(record, "next"))
		add(out, "next", xstrdup(json_get_text(record, "next")));
}

void summary_clear(struct summary *summary)
{
	for (size_t i = 0; i < summary->count; i++)
		free(summary->rows[i].text);
	free(summary->rows);
}
