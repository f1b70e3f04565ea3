#include "report/html.h"

#include "report/comparison.h"
#include "report/grid.h"
#include "report/markup.h"
#include "report/measures.h"
#include "report/native.h"
#include "report/page.h"
#include "report/summary.h"
#include "report/terminal.h"

/* The number in the id of a cell's log. */
static size_t number_of(const struct record *record, const struct cell *cell)
{
	return (size_t)(cell - record->cells.items) + 1;
}

static void add_cell(struct str *out, const struct grid *grid, const struct cell *cell)
{
	auto_free char *text = grid_cell_text(grid, cell);

	if (cell)
		str_add_format(out, "<td class=\"%s\"><a href=\"#cell-%zu\">%s</a></td>",
			       verdict_name(cell->verdict), number_of(grid->record, cell), text);
	else
		str_add_text(out, "<td></td>");
}

static void add_grid(struct str *out, const struct grid *grid)
{
	str_add_text(out, "<table>\n<thead><tr><td></td>");
	strv_foreach(heading, &grid->columns)
		markup_add_element(out, "th", **heading ? *heading : _("Verdict"));
	str_add_text(out, "</tr></thead>\n<tbody>\n");
	for (size_t row = 0; row < grid->rows.len; row++) {
		str_add_text(out, "<tr>");
		markup_add_element(out, "th", grid->rows.items[row]);
		for (size_t column = 0; column < grid->columns.len; column++)
			add_cell(out, grid, grid_cell(grid, row, column));
		str_add_text(out, "</tr>\n");
	}
	str_add_text(out, "</tbody>\n</table>\n");
}

static void add_item(struct str *out, const char *label, const char *text, bool is_link)
{
	if (*label)
		markup_add_element(out, "dt", label);
	if (!is_link) {
		markup_add_element(out, "dd", text);
		return;
	}
	str_add_text(out, "<dd><a href=\"");
	markup_add(out, text);
	str_add_text(out, "\">");
	markup_add(out, text);
	str_add_text(out, "</a></dd>");
}

static void add_legend(struct str *out, const struct grid *grid, const struct summary *summary)
{
	str_add_text(out, "<dl>");
	for (size_t i = 0; i < grid->group_count; i++) {
		const struct group *group = &grid->groups[i];
		auto_free char *advice = grid_group_advice(grid, group);

		add_item(out, group->label, cell_line(group->first), false);
		if (advice)
			add_item(out, "", advice, false);
	}
	for (size_t i = 0; i < summary->count; i++)
		add_item(out, summary->rows[i].label, summary->rows[i].text,
			 summary->rows[i].is_link);
	str_add_text(out, "</dl>\n");
}

static void add_text_block(struct str *out, const char *heading, const char *bytes, size_t len)
{
	if (!len)
		return;
	markup_add_element(out, "h3", heading);
	str_add_text(out, "<pre>");
	markup_add_bytes(out, bytes, len);
	str_add_text(out, "</pre>\n");
}

static void add_native_stack(struct str *out, const struct recorded_failure *failure)
{
	auto_strv struct strv lines = { 0 };

	native_lines(&lines, failure, SIZE_MAX, true);

	auto_free char *text = strv_join(&lines, "\n");

	add_text_block(out, _("Native stack"), text, strlen(text));
}

static void add_log(struct str *out, const struct record *record, const struct cell *cell)
{
	const char *stacks = cell->failure ? cell->failure->stacks : NULL;
	auto_free char *name = cell_full_name(record, cell, messages_language());
	auto_str struct str details = { 0 };

	terminal_cell(&details, record, cell, NULL, false);
	str_add_format(out, "<section id=\"cell-%zu\"><a class=\"close\" href=\"#grid\">%s</a>",
		       number_of(record, cell), _("Close"));
	markup_add_element(out, "h2", name);
	markup_add_element(out, "pre", details.data);
	if (cell->memory)
		memory_chart(out, cell->memory);
	add_text_block(out, _("Standard output"), cell->output.data, cell->output.len);
	add_text_block(out, _("Standard error"), cell->errors.data, cell->errors.len);
	if (stacks)
		add_text_block(out, _("Stacks"), stacks, strlen(stacks));
	add_native_stack(out, cell->failure);
	str_add_text(out, "</section>\n");
}

static void add_comparison(struct str *out, const struct comparison_part *comparison)
{
	const struct reproduction *reproduction = comparison->reproduction;

	comparison_plot(out, comparison);
	if (reproduction)
		add_text_block(out, _("Minimal reproduction"), reproduction->script,
			       strlen(reproduction->script));
}

/* The other cells' charts are with their logs. */
static void add_main_chart(struct str *out, const struct record *record)
{
	const struct cell *cell = record_main_cell(record);

	if (!cell || !cell->memory)
		return;

	auto_free char *name = cell_full_name(record, cell, messages_language());

	markup_add_element(out, "h3", name);
	memory_chart(out, cell->memory);
}

void html_render(struct str *out, const struct public_record *public)
{
	const struct record *record = &public->record;
	const struct str *script = &record->first_case.script;
	auto_grid struct grid grid = { 0 };
	auto_summary struct summary summary = { 0 };

	grid_init(&grid, record);
	summary_init(&summary, record);
	page_open(out);
	str_add_text(out, "<main>");
	markup_add_element(out, "h1", summary.headline);
	str_add_format(out, "<p>%s</p>\n", _("Click a cell for its log."));
	add_grid(out, &grid);
	add_legend(out, &grid, &summary);
	if (record->comparison)
		add_comparison(out, record->comparison);
	add_main_chart(out, record);
	if (!record->case_count)
		add_text_block(out, _("Script"), script->data, script->len);
	str_add_text(out, "</main>\n");
	for (size_t i = 0; i < record->cells.count; i++)
		add_log(out, record, &record->cells.items[i]);
	page_close(out);
}
