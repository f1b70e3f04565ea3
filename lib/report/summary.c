#include "report/summary.h"

#include <sys/param.h>

#include "report/comparison.h"
#include "report/measures.h"
#include "report/nan_origin.h"
#include "report/pair_commands.h"

#define MOST_NAMES 6
#define MOST_NOTES 12

char *summary_verdict(const struct cell *cell)
{
	const char *verdict = verdict_word(cell->verdict);
	long long runs = cell->runs, agreeing = count_agreeing_seeds(cell);

	/* The seeds were cut short, as by the loss of the engine. */
	if (runs && cell->outcomes && cell->outcomes->count && !agreeing)
		return xformat(_("%s, stopped after %lld"), verdict, runs);
	if (runs > 1)
		return xformat(_("%s %lld of %lld"), verdict, agreeing, runs);
	return xstrdup(verdict);
}

/* "reproduced: in 2 of 4 cells; 2 not-reproduced" */
static char *count_verdicts(const struct record *record)
{
	size_t counts[VERDICT_INCONCLUSIVE + 1] = { 0 }, total = record->cells.count;
	struct str text = { 0 };

	for (size_t i = 0; i < total; i++)
		counts[record->cells.items[i].verdict]++;
	str_add_format(&text,
		       translate_plural("%s: in %zu of %zu cell", "%s: in %zu of %zu cells",
					(int64_t)total),
		       verdict_word(record->verdict), counts[record->verdict], total);

	/* Then the other verdicts. */
	counts[record->verdict] = 0;
	if (counts[VERDICT_NOT_REPRODUCED])
		str_add_format(&text, _("; %zu not-reproduced"), counts[VERDICT_NOT_REPRODUCED]);
	if (counts[VERDICT_REPRODUCED])
		str_add_format(&text, _("; %zu reproduced"), counts[VERDICT_REPRODUCED]);
	if (counts[VERDICT_DIFFERENT_FAILURE])
		str_add_format(&text, _("; %zu different-failure"),
			       counts[VERDICT_DIFFERENT_FAILURE]);
	if (counts[VERDICT_INCONCLUSIVE])
		str_add_format(&text, _("; %zu inconclusive"), counts[VERDICT_INCONCLUSIVE]);
	return str_take(&text);
}

static char *make_headline(const struct record *record)
{
	const char *finding = record_finding_text(record);

	if (record->comparison)
		return comparison_headline(record->comparison);
	if (!finding)
		return count_verdicts(record);
	if (record->boundary_count)
		return xformat(_("bisected: %s"), finding);
	return xformat(_("no boundary: %s"), finding);
}

void summary_add_row(struct summary *summary, const char *label, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*APPEND(summary->rows, summary->count) =
		(struct summary_row){ .label = label, .text = xvformat(format, args) };
	va_end(args);
}

static void add_names(struct summary *summary, const char *label, const struct strv *names)
{
	auto_free char *list = strv_join(names, ", ");

	if (names->len > MOST_NAMES)
		summary_add_row(summary, label, _("%zu, from %s to %s"), names->len,
				names->items[0], names->items[names->len - 1]);
	else if (names->len)
		summary_add_row(summary, label, "%s", list);
}

static void add_neighbour(struct summary *summary, const struct recorded_boundary *boundary)
{
	const struct boundary_neighbour *neighbour = boundary->neighbour;

	summary_add_row(summary, "", "%s: %s", neighbour->name, neighbour->summary);
	if (neighbour->verdict != VERDICT_DIFFERENT_FAILURE)
		return;
	if (boundary->change == CHANGE_FIXED)
		summary_add_row(
			summary, "",
			_("that other failure may be the fix itself, or an API that has gone"));
	else
		summary_add_row(summary, "",
				_("that other failure may be an API that was not there yet"));
}

static void add_boundary(struct summary *summary, const struct recorded_boundary *boundary)
{
	const char *before = boundary->before, *after = boundary->after;
	const char *change = boundary->change == CHANGE_FIXED ? _("fixed") : _("introduced");

	if (!before)
		summary_add_row(summary, change, _("by %s, or earlier: the older ones do not tell"),
				after ? after : "");
	else if (!after)
		summary_add_row(summary, _("fixed?"),
				_("last seen in %s; the newer ones do not tell"), before);
	else if (boundary->neighbour)
		summary_add_row(summary, change, _("somewhere after %s, and by %s"), before, after);
	else
		summary_add_row(summary, change, _("in %s; the one before is %s"), after, before);
	if (boundary->subject)
		summary_add_row(summary, _("subject"), "%s", boundary->subject);
	if (boundary->neighbour)
		add_neighbour(summary, boundary);
	add_names(summary, _("skipped"), &boundary->skipped);
	add_names(summary, _("untested"), &boundary->untested);
	if (boundary->compare) {
		summary_add_row(summary, boundary->subject ? _("link") : _("compare"), "%s",
				boundary->compare);
		summary->rows[summary->count - 1].is_link = true;
	}
}

static void add_bisection_caveats(struct summary *summary, const struct record *record)
{
	const struct bisect_part *bisection = record->bisection;

	/* The percentage is rounded down, as it is a lower bound. */
	if (bisection->confidence >= 0)
		summary_add_row(summary, _("confidence"),
				_("at least %.3g%% that no version at a boundary passed by luck"),
				(int)(MIN(bisection->confidence, 1) * 1000) / 10.0);
	if (bisection->untested.len && record->boundary_count)
		summary_add_row(
			summary, _("note"),
			_("the bug may also come and go among the untested ones; 'repro matrix' runs them all"));
}

/* A note of the cell `first`, naming the cells that have it unless all do. */
static void add_cell_note(struct summary *summary, const struct record *record,
			  const struct cell *first, const char *note)
{
	auto_free char *name = cell_full_name(record, first, messages_language());
	size_t count = 0;

	for (size_t i = 0; i < record->cells.count; i++)
		count += strv_has(&record->cells.items[i].notes, note);
	if (count == record->cells.count)
		summary_add_row(summary, _("note"), "%s", note);
	else if (count == 1)
		summary_add_row(summary, _("note"), "%s: %s", name, note);
	else
		summary_add_row(summary, _("note"), _("%s and %zu more: %s"), name, count - 1,
				note);
}

/* Each distinct note once. */
static void add_cell_notes(struct summary *summary, const struct record *record)
{
	auto_map struct map seen = { 0 };

	for (size_t i = 0; i < record->cells.count; i++) {
		const struct cell *cell = &record->cells.items[i];

		strv_foreach(note, &cell->notes) {
			if (!map_has(&seen, *note) && map_size(&seen) < MOST_NOTES)
				add_cell_note(summary, record, cell, *note);
			map_set(&seen, *note, NULL);
		}
	}
	if (map_size(&seen) > MOST_NOTES)
		summary_add_row(summary, _("note"), _("%zu more are in the record"),
				map_size(&seen) - MOST_NOTES);
}

/* The memory of the cell that has the record's verdict. */
static void add_memory(struct summary *summary, const struct record *record)
{
	const struct cell *cell = record_main_cell(record);

	if (!cell || !cell->memory)
		return;

	auto_free char *name = cell_full_name(record, cell, messages_language());
	auto_free char *curve = memory_line(cell->memory);
	auto_free char *keeper = cell->memory->keeper ? keeper_line(cell->memory->keeper) : NULL;

	summary_add_row(summary, _("memory"), "%s: %s", name, curve);
	if (keeper)
		summary_add_row(summary, _("kept by"), "%s", keeper);
}

static void add_nan_origin(struct summary *summary, const struct record *record,
			   const struct cell *cell)
{
	auto_free char *name = cell_full_name(record, cell, messages_language());
	auto_strv struct strv lines = { 0 };

	nan_origin_lines(&lines, cell->nan_origin);
	summary_add_row(summary, _("NaN from"), "%s: %s", name, lines.items[0]);
	for (size_t i = 1; i < lines.len; i++)
		summary_add_row(summary, "", "%s", lines.items[i]);
}

static void add_difference(struct summary *summary, const struct record *record,
			   const struct printed_difference *difference)
{
	/* The record may be a stranger's. */
	if ((size_t)difference->reference >= record->cells.count ||
	    (size_t)difference->other >= record->cells.count)
		return;

	const struct cell *reference = &record->cells.items[difference->reference];
	const struct cell *other = &record->cells.items[difference->other];
	auto_free char *one = cell_full_name(record, reference, messages_language());
	auto_free char *another = cell_full_name(record, other, messages_language());
	auto_free char *command = command_to_compare(reference, other, difference->script,
						     record_case_of(record, reference));

	summary_add_row(summary, _("values"), _("%s and %s print different values"), one, another);
	summary_add_row(summary, "", "%s: %s", one, difference->reference_line);
	summary_add_row(summary, "", "%s: %s", another, difference->other_line);
	summary_add_row(summary, _("find where"), "%s", command);
}

void summary_init(struct summary *out, const struct record *record)
{
	*out = (struct summary){ .headline = make_headline(record) };
	for (size_t i = 0; i < record->boundary_count; i++)
		add_boundary(out, &record->boundaries[i]);
	add_memory(out, record);
	for (size_t i = 0; i < record->cells.count; i++)
		if (record->cells.items[i].nan_origin)
			add_nan_origin(out, record, &record->cells.items[i]);
	for (size_t i = 0; i < record->printed_difference_count; i++)
		add_difference(out, record, &record->printed_differences[i]);
	if (record->bisection)
		add_bisection_caveats(out, record);
	if (record->comparison)
		comparison_add_rows(out, record);
	strv_foreach(note, &record->notes)
		summary_add_row(out, _("note"), "%s", *note);
	add_cell_notes(out, record);
	for (size_t i = 0; i < record->hints.count; i++)
		summary_add_row(out, _("hint"), "%s",
				hint_words(&record->hints.items[i], messages_language()));
	if (record->next)
		summary_add_row(out, _("next"), "%s", record->next);
}

void summary_clear(struct summary *summary)
{
	for (size_t i = 0; i < summary->count; i++)
		free(summary->rows[i].text);
	free(summary->rows);
	free(summary->headline);
}
