/* The grid, to paste into an issue. */
#include "base/text.h"
#include "record/record.h"
#include "report/formats.h"
#include "report/grid.h"

#define LONGEST_TEXT 700

/* Only a code span keeps a forge from turning text into links, mentions and markup. */
static void add_code(struct str *out, const char *text, bool in_table)
{
	auto_free char *line = text_one_line(text, LONGEST_TEXT);
	auto_str struct str fence = { 0 };

	if (!*line)
		return;
	do
		str_add_char(&fence, '`');
	while (strstr(line, fence.data));
	str_add_format(out, "%s%s", fence.data, fence.len > 1 ? " " : "");
	for (const char *c = line; *c; c++)
		str_add_format(out, "%s%c", in_table && *c == '|' ? "\\" : "", *c);
	str_add_format(out, "%s%s", fence.len > 1 ? " " : "", fence.data);
}

static void add_grid(struct str *out, const struct grid *grid)
{
	size_t index;

	str_add_text(out, "| |");
	strv_foreach(heading, &grid->columns) {
		str_add_text(out, **heading ? " " : " Verdict");
		add_code(out, *heading, true);
		str_add_text(out, " |");
	}
	str_add_text(out, "\n|---|");
	for (size_t column = 0; column < grid->columns.len; column++)
		str_add_text(out, "---|");
	for (size_t row = 0; row < grid->rows.len; row++) {
		str_add_text(out, "\n| ");
		add_code(out, grid->rows.items[row], true);
		str_add_text(out, " |");
		for (size_t column = 0; column < grid->columns.len; column++) {
			const json_t *cell = grid_cell(&index, grid, row, column);
			auto_free char *text = cell ? grid_cell_text(grid, index) : xstrdup("");

			str_add_format(out,
				       record_verdict(cell) == VERDICT_REPRODUCED ? " **%s** |"
										  : " %s |",
				       text);
		}
	}
	str_add_text(out, "\n\n");
}

static void add_item(struct str *out, const char *label, const char *text, bool is_link)
{
	str_add_format(out, *label ? "- %s: " : "  - %s", label);
	if (is_link)
		str_add_format(out, "<%s>", text);
	else
		add_code(out, text, false);
	str_add_char(out, '\n');
}

void markdown_render(struct str *out, const json_t *record)
{
	CLEANUP(grid_clear) struct grid grid = { 0 };
	CLEANUP(summary_clear) struct summary summary = { 0 };
	auto_free char *headline = summary_headline(record);

	grid_init(&grid, record);
	summary_init(&summary, record);
	str_add_format(out, "**repro %s** ", json_get_text(record, "command"));
	add_code(out, headline, false);
	str_add_text(out, "\n\n");
	add_grid(out, &grid);
	for (const struct group *group = grid.groups; group < grid.groups + grid.group_count;
	     group++) {
		auto_free char *advice = grid_group_advice(record, group);

		add_item(out, group->label, record_cell_line(group->first), false);
		if (advice)
			add_item(out, "", advice, false);
	}
	for (size_t i = 0; i < summary.count; i++)
		add_item(out, summary.rows[i].label, summary.rows[i].text, summary.rows[i].is_link);
}
