#include "report/markdown.h"

#include "report/findings.h"
#include "report/grid.h"
#include "report/measures.h"
#include "report/native.h"
#include "report/summary.h"

static void add_cell(struct sheet *sheet, const struct grid *grid, const struct cell *cell)
{
	const char *stress = cell->verdict == VERDICT_REPRODUCED ? "**" : "";
	const struct group *group = grid_group_of(grid, cell);
	auto_free char *verdict = findings_verdict(sheet, cell),
		       *time = cell_time(grid->record, cell);

	str_add_format(&sheet->text, "%s%s", stress, verdict);
	if (group)
		str_add_format(&sheet->text, " [%s]", group->label);
	sheet_add(sheet, stress);
	if (time)
		str_add_format(&sheet->text, " (%s)", time);
}

static void add_row(struct sheet *sheet, const struct grid *grid, size_t row)
{
	sheet_add(sheet, "\n| ");
	sheet_add_code(sheet, grid->rows.items[row], true);
	sheet_add(sheet, " |");
	for (size_t column = 0; column < grid->columns.len; column++) {
		const struct cell *cell = grid_cell(grid, row, column);

		sheet_add(sheet, " ");
		if (cell)
			add_cell(sheet, grid, cell);
		sheet_add(sheet, " |");
	}
}

static void add_table(struct sheet *sheet, const struct grid *grid, size_t most_rows)
{
	sheet_add(sheet, "| |");
	strv_foreach(heading, &grid->columns) {
		sheet_add(sheet, " ");
		if (**heading)
			sheet_add_code(sheet, *heading, true);
		else
			say(sheet, "Verdict");
		sheet_add(sheet, " |");
	}
	sheet_add(sheet, "\n|---|");
	for (size_t column = 0; column < grid->columns.len; column++)
		sheet_add(sheet, "---|");
	for (size_t row = 0; row < grid->rows.len && row < most_rows; row++)
		add_row(sheet, grid, row);
	if (grid->rows.len > most_rows)
		str_add_format(&sheet->text, translate_to(sheet->language, "\n| +%zu more rows |"),
			       grid->rows.len - most_rows);
	sheet_break(sheet);
}

/* An empty label makes it an item under the one above. */
static void add_item(struct sheet *sheet, const char *label, const char *text, bool is_link)
{
	if (*label)
		str_add_format(&sheet->text, "- %s: ", label);
	else
		sheet_add(sheet, "  - ");
	if (is_link)
		str_add_format(&sheet->text, "<%s>", text);
	else
		sheet_add_code(sheet, text, false);
	sheet_add(sheet, "\n");
}

static void add_group(struct sheet *sheet, const struct grid *grid, const struct group *group)
{
	auto_free char *advice = grid_group_advice(grid, group);

	add_item(sheet, group->label, findings_cell_line(sheet, group->first), false);
	if (advice && !findings_hides_obstacle(sheet, group->first))
		add_item(sheet, "", advice, false);
}

void markdown_add_grid(struct sheet *sheet, const struct record *record, size_t most_rows)
{
	auto_grid struct grid grid = { 0 };

	grid_init(&grid, record);
	add_table(sheet, &grid, most_rows);
	for (size_t i = 0; i < grid.group_count && i < most_rows; i++)
		add_group(sheet, &grid, &grid.groups[i]);
}

void markdown_render(struct str *out, const struct public_record *public)
{
	const struct record *record = &public->record;
	auto_summary struct summary summary = { 0 };
	auto_sheet struct sheet sheet = { .language = messages_language() };

	summary_init(&summary, record);
	str_add_format(&sheet.text, "**repro %s** ", record_command_name(record->command));
	sheet_add_code(&sheet, summary.headline, false);
	sheet_break(&sheet);
	if (!record->comparison)
		markdown_add_grid(&sheet, record, SIZE_MAX);
	for (size_t i = 0; i < summary.count; i++)
		add_item(&sheet, summary.rows[i].label, summary.rows[i].text,
			 summary.rows[i].is_link);
	if (record->comparison && record->comparison->reproduction) {
		sheet_break(&sheet);
		sheet_add_block(&sheet, "python", record->comparison->reproduction->script,
				SIZE_MAX);
	}
	if (record_main_cell(record))
		sheet_add_native(&sheet, record_main_cell(record)->failure, SIZE_MAX);
	str_add_text(out, str_text(&sheet.text));
}
