/* The grid, for a terminal. */
#include <sys/param.h>

#include "base/text.h"
#include "record/old.h"
#include "report/formats.h"
#include "report/grid.h"
#include "report/terminal.h"

#define LONGEST_HEADING 100
#define MOST_GROUPS 26

static void add_padded(struct str *out, const char *text, size_t width)
{
	auto_free char *safe = text_one_line(text, LONGEST_HEADING);

	str_add_format(out, "%s%*s", safe, (int)(width - MIN(width, text_width(safe))), "");
}

static size_t width_of(const char *text)
{
	auto_free char *safe = text_one_line(text, LONGEST_HEADING);

	return text_width(safe);
}

/* The headings of the rows, then each column but the last, which needs no padding. */
static size_t *measure(const struct grid *grid)
{
	size_t *widths = xcalloc(grid->columns.len + 1, sizeof(*widths)), index;

	for (size_t row = 0; row < grid->rows.len; row++) {
		widths[0] = MAX(widths[0], width_of(grid->rows.items[row]) + 2);
		for (size_t column = 0; column + 1 < grid->columns.len; column++) {
			auto_free char *text = grid_cell(&index, grid, row, column)
						       ? grid_cell_text(grid, index)
						       : xstrdup("");
			size_t width = MAX(strlen(text), width_of(grid->columns.items[column]));

			widths[column + 1] = MAX(widths[column + 1], width + 2);
		}
	}
	return widths;
}

static void add_grid(struct str *out, const struct grid *grid, bool colour)
{
	auto_free size_t *widths = measure(grid);
	size_t index;

	if (*grid->columns.items[0]) {
		add_padded(out, "", widths[0] + 2);
		for (size_t column = 0; column < grid->columns.len; column++)
			add_padded(out, grid->columns.items[column], widths[column + 1]);
		str_add_char(out, '\n');
	}
	for (size_t row = 0; row < grid->rows.len; row++) {
		str_add_text(out, "  ");
		add_padded(out, grid->rows.items[row], widths[0]);
		for (size_t column = 0; column < grid->columns.len; column++) {
			const json_t *cell = grid_cell(&index, grid, row, column);
			auto_free char *text = cell ? grid_cell_text(grid, index) : xstrdup("");

			str_add_text(out, colour ? terminal_colour(old_record_verdict(cell)) : "");
			add_padded(out, text, widths[column + 1]);
			str_add_text(out, colour ? TERMINAL_PLAIN : "");
		}
		str_add_char(out, '\n');
	}
}

static void add_groups(struct str *out, const struct grid *grid, const json_t *record)
{
	for (size_t i = 0; i < MIN(grid->group_count, MOST_GROUPS); i++) {
		auto_free char *label =
			xformat("[%s] x%zu", grid->groups[i].label, grid->groups[i].size);
		auto_free char *advice = grid_group_advice(record, &grid->groups[i]);

		terminal_row(out, label, "%s", old_record_cell_line(grid->groups[i].first));
		if (advice)
			terminal_row(out, "", "%s", advice);
	}
	if (grid->group_count > MOST_GROUPS)
		terminal_row(out, "", "%zu more kinds are in the record",
			     grid->group_count - MOST_GROUPS);
	if (grid->group_count)
		str_add_char(out, '\n');
}

void table_render(struct str *out, const json_t *record, const char *saved_at, bool colour)
{
	CLEANUP(grid_clear) struct grid grid = { 0 };
	CLEANUP(summary_clear) struct summary summary = { 0 };
	auto_free char *headline = summary_headline(record), *safe = text_one_line(headline, 500);

	grid_init(&grid, record);
	summary_init(&summary, record);
	add_grid(out, &grid, colour);
	str_add_char(out, '\n');
	add_groups(out, &grid, record);
	str_add_format(out, "%s%s%s\n", colour ? "\033[1m" : "", safe,
		       colour ? TERMINAL_PLAIN : "");
	for (size_t i = 0; i < summary.count; i++)
		terminal_row(out, summary.rows[i].label, "%s", summary.rows[i].text);
	if (saved_at)
		terminal_row(out, "record", "%s", saved_at);
}
