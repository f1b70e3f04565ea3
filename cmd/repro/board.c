#include "board.h"

#include <sys/param.h>

#include "base/text.h"
#include "console.h"
#include "report/grid.h"
#include "report/terminal.h"

#define REDRAW_MS 100
#define MOST_ROWS 30

static void print_line(const struct matrix *matrix, const struct planned_cell *cell)
{
	auto_free char *name = matrix_cell_name(matrix, cell),
		       *text = summary_of_cell(cell->result);

	if (matrix->cell_count > 1)
		console_warn("[%zu/%zu] %s: %s", matrix->finished, matrix->cell_count, name, text);
}

/* Cut to fit, since a line that wrapped would be left behind. */
static void add_row(struct str *out, const struct planned_cell *cell, const char *name,
		    size_t name_width, size_t width)
{
	auto_free char *state = cell->result ? summary_of_cell(cell->result)
					     : xstrdup(cell->activity ? cell->activity : "waiting");
	auto_free char *shown = text_one_line(state, width - name_width - 8);
	bool colour = cell->result && console_has_colour(STDERR_FILENO);

	str_add_format(out, "  %s%*s  %s%s%s\n", name, (int)(name_width - text_width(name)), "",
		       colour ? terminal_colour(old_record_verdict(cell->result)) : "", shown,
		       colour ? TERMINAL_PLAIN : "");
}

static void draw(const struct matrix *matrix)
{
	static int64_t last_drawn;
	static size_t first_unfinished;
	struct console_size size = console_size();
	size_t rows = MIN(MIN(size.rows - 3, MOST_ROWS), matrix->cell_count), name_width = 0;
	auto_strv struct strv names = { 0 };
	auto_str struct str text = { 0 };

	if (!size.rows || now_ms() - last_drawn < REDRAW_MS)
		return;
	last_drawn = now_ms();
	while (first_unfinished < matrix->cell_count && matrix->cells[first_unfinished].result)
		first_unfinished++;

	const struct planned_cell *top = &matrix->cells[MIN(
		first_unfinished - MIN(first_unfinished, rows / 2), matrix->cell_count - rows)];
	for (size_t i = 0; i < rows; i++) {
		auto_free char *name = matrix_cell_name(matrix, &top[i]);

		strv_add_owned(&names, text_one_line(name, size.columns / 2));
		name_width = MAX(name_width, text_width(names.items[i]));
	}
	for (size_t i = 0; i < rows; i++)
		add_row(&text, &top[i], names.items[i], name_width, size.columns);
	str_add_format(&text, "  %zu of %zu cells\n", matrix->finished, matrix->cell_count);
	console_show_block(text.data);
}

const struct matrix_watcher *board_watcher(bool quiet)
{
	static const struct matrix_watcher silent, lines = { .on_cell = print_line },
						   table = { .on_tick = draw };

	return quiet ? &silent : console_size().rows ? &table : &lines;
}

void board_print_cell(const json_t *cell)
{
	auto_free char *text = summary_of_cell(cell);

	console_warn("%s: %s", json_get_text(json_object_get(cell, "environment"), "name"), text);
}
