#include "report/table.h"

#include <sys/param.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/summary.h"
#include "report/terminal.h"

#define LONGEST_HEADING 100
#define LONGEST_HEADLINE 500
#define MOST_GROUPS 26
#define GAP 2 /* between columns */

static void add_padded(struct str *out, const char *text, size_t width)
{
	auto_free char *safe = text_one_line(text, LONGEST_HEADING);

	terminal_pad(out, safe, width);
}

static size_t width_with_gap(const char *text)
{
	auto_free char *safe = text_one_line(text, LONGEST_HEADING);

	return text_width(safe) + GAP;
}

static size_t measure_row_headings(const struct grid *grid)
{
	size_t width = 0;

	strv_foreach(heading, &grid->rows)
		width = MAX(width, width_with_gap(*heading));
	return width;
}

/* The width of each column. That of the last is 0, as it needs no padding. */
static size_t *measure_columns(const struct grid *grid)
{
	size_t *widths = xcalloc(grid->columns.len, sizeof(*widths));

	for (size_t column = 0; column + 1 < grid->columns.len; column++) {
		widths[column] = width_with_gap(grid->columns.items[column]);
		for (size_t row = 0; row < grid->rows.len; row++) {
			auto_free char *text = grid_cell_text(grid, grid_cell(grid, row, column));

			widths[column] = MAX(widths[column], width_with_gap(text));
		}
	}
	return widths;
}

static void add_cell(struct str *out, const struct grid *grid, const struct cell *cell,
		     size_t width, bool colour)
{
	auto_free char *text = grid_cell_text(grid, cell);

	if (colour)
		str_add_text(out, terminal_colour(cell ? cell->verdict : VERDICT_INCONCLUSIVE));
	add_padded(out, text, width);
	if (colour)
		str_add_text(out, TERMINAL_PLAIN);
}

static void add_grid(struct str *out, const struct grid *grid, bool colour)
{
	size_t heading_width = measure_row_headings(grid);
	auto_free size_t *widths = measure_columns(grid);

	if (*grid->columns.items[0]) {
		str_add_text(out, "  ");
		add_padded(out, "", heading_width);
		for (size_t column = 0; column < grid->columns.len; column++)
			add_padded(out, grid->columns.items[column], widths[column]);
		str_add_char(out, '\n');
	}
	for (size_t row = 0; row < grid->rows.len; row++) {
		str_add_text(out, "  ");
		add_padded(out, grid->rows.items[row], heading_width);
		for (size_t column = 0; column < grid->columns.len; column++)
			add_cell(out, grid, grid_cell(grid, row, column), widths[column], colour);
		str_add_char(out, '\n');
	}
}

static void add_groups(struct str *out, const struct grid *grid)
{
	for (size_t i = 0; i < MIN(grid->group_count, MOST_GROUPS); i++) {
		const struct group *group = &grid->groups[i];
		auto_free char *label = xformat("[%s] x%zu", group->label, group->size);
		auto_free char *advice = grid_group_advice(grid, group);

		terminal_row(out, label, "%s", cell_line(group->first));
		if (advice)
			terminal_row(out, "", "%s", advice);
	}
	if (grid->group_count > MOST_GROUPS)
		terminal_row(out, "", _("%zu more kinds are in the record"),
			     grid->group_count - MOST_GROUPS);
	if (grid->group_count)
		str_add_char(out, '\n');
}

static void add_summary(struct str *out, const struct summary *summary, bool colour)
{
	auto_free char *headline = text_one_line(summary->headline, LONGEST_HEADLINE);

	if (colour)
		str_add_format(out, TERMINAL_BOLD "%s" TERMINAL_PLAIN "\n", headline);
	else
		str_add_format(out, "%s\n", headline);
	for (size_t i = 0; i < summary->count; i++)
		terminal_row(out, summary->rows[i].label, "%s", summary->rows[i].text);
}

void table_render(struct str *out, const struct record *record, const char *saved_at, bool colour)
{
	auto_grid struct grid grid = { 0 };
	auto_summary struct summary summary = { 0 };

	grid_init(&grid, record);
	summary_init(&summary, record);
	add_grid(out, &grid, colour);
	str_add_char(out, '\n');
	add_groups(out, &grid);
	add_summary(out, &summary, colour);
	if (saved_at)
		terminal_row(out, _("record"), "%s", saved_at);
}
