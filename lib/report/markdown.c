/* The grid, to paste into an issue. */
#include "record/old.h"
#include "report/formats.h"
#include "report/grid.h"
#include "report/sheet.h"

static void add_row(struct sheet *sheet, const struct grid *grid, size_t row)
{
	size_t index;

	sheet_add(sheet, "\n| ");
	sheet_add_code(sheet, grid->rows.items[row], true);
	sheet_add(sheet, " |");
	for (size_t column = 0; column < grid->columns.len; column++) {
		const json_t *cell = grid_cell(&index, grid, row, column);
		const char *stress = old_record_verdict(cell) == VERDICT_REPRODUCED ? "**" : "";

		str_add_format(&sheet->text, " %s", stress);
		if (cell)
			sheet_add_verdict(sheet, cell);
		if (cell && grid->group_of[index] != NO_GROUP)
			str_add_format(&sheet->text, " [%s]",
				       grid->groups[grid->group_of[index]].label);
		str_add_format(&sheet->text, "%s |", stress);
	}
}

static void add_table(struct sheet *sheet, const struct grid *grid, size_t most_rows)
{
	sheet_add(sheet, "| |");
	strv_foreach(heading, &grid->columns) {
		sheet_add(sheet, **heading ? " " : sheet_pick(sheet, " Verdict", " 结论"));
		sheet_add_code(sheet, *heading, true);
		sheet_add(sheet, " |");
	}
	sheet_add(sheet, "\n|---|");
	for (size_t column = 0; column < grid->columns.len; column++)
		sheet_add(sheet, "---|");
	for (size_t row = 0; row < grid->rows.len && row < most_rows; row++)
		add_row(sheet, grid, row);
	if (grid->rows.len > most_rows)
		str_add_format(&sheet->text, "\n| +%zu %s |", grid->rows.len - most_rows,
			       sheet_pick(sheet, "more rows", "行未列出"));
	sheet_break(sheet);
}

static void add_item(struct sheet *sheet, const char *label, const char *text, bool is_link)
{
	str_add_format(&sheet->text, *label ? "- %s: " : "  - %s", label);
	if (is_link)
		str_add_format(&sheet->text, "<%s>", text);
	else
		sheet_add_code(sheet, text, false);
	sheet_add(sheet, "\n");
}

void sheet_add_grid(struct sheet *sheet, const json_t *record, size_t most_rows)
{
	CLEANUP(grid_clear) struct grid grid = { 0 };

	grid_init(&grid, record);
	add_table(sheet, &grid, most_rows);
	for (size_t i = 0; i < grid.group_count && i < most_rows; i++) {
		auto_free char *advice = grid_group_advice(record, &grid.groups[i]);

		add_item(sheet, grid.groups[i].label,
			 (sheet->is_for_strangers ? public_cell_line
						  : old_record_cell_line)(grid.groups[i].first),
			 false);
		if (advice &&
		    (!sheet->is_for_strangers || json_get_integer(grid.groups[i].first, "runs")))
			add_item(sheet, "", advice, false);
	}
}

void markdown_render(struct str *out, const struct old_public_record *public)
{
	const json_t *record = public->json;
	CLEANUP(summary_clear) struct summary summary = { 0 };
	CLEANUP(sheet_clear) struct sheet sheet = { 0 };
	auto_free char *headline = summary_headline(record);

	summary_init(&summary, record);
	sheet_say(&sheet, "**repro {p1}** {2}\n\n",
		  (const char *[]){ NULL, json_get_text(record, "command"), headline });
	sheet_add_grid(&sheet, record, SIZE_MAX);
	for (size_t i = 0; i < summary.count; i++)
		add_item(&sheet, summary.rows[i].label, summary.rows[i].text,
			 summary.rows[i].is_link);
	str_add_text(out, str_text(&sheet.text));
}
