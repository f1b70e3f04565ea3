#include "board.h"

#include <sys/param.h>

#include "base/text.h"
#include "console.h"
#include "report/summary.h"
#include "report/terminal.h"

#define REDRAW_MS 100
#define MOST_ROWS 30

/* The live table. */
static struct {
	int64_t last_drawn;
	size_t first_unfinished;
} table;

/*
 * A cell that runs alone gets a line even at a terminal, so that a search leaves its steps there.
 */
static void print_line(const struct batch_status *batch, const struct cell_status *cell)
{
	auto_free char *text = summary_verdict(cell->result);

	if (batch->count == 1)
		console_warn("%s: %s", cell->name, text);
	else if (!console_size().rows)
		console_warn("[%zu/%zu] %s: %s", batch->finished, batch->count, cell->name, text);
}

static char *describe_state(const struct cell_status *cell)
{
	if (cell->result)
		return summary_verdict(cell->result);
	return xstrdup(cell->activity ? cell->activity : _("waiting"));
}

/* The row is cut to fit, since a line that wrapped would be left behind. */
static void add_row(struct str *out, const struct cell_status *cell, const char *name,
		    size_t name_width, size_t width)
{
	auto_free char *state = describe_state(cell);
	auto_free char *shown = text_one_line(state, width - name_width - 8);

	str_add_text(out, "  ");
	terminal_pad(out, name, name_width + 2);
	if (cell->result && console_has_colour(STDERR_FILENO))
		str_add_format(out, "%s%s" TERMINAL_PLAIN "\n",
			       terminal_colour(cell->result->verdict), shown);
	else
		str_add_format(out, "%s\n", shown);
}

/* The first of the `rows` cells to show, such that the first unfinished one is in their middle. */
static size_t top_row(const struct batch_status *batch, size_t rows)
{
	while (table.first_unfinished < batch->count && batch->cells[table.first_unfinished].result)
		table.first_unfinished++;

	size_t above = MIN(table.first_unfinished, rows / 2);

	return MIN(table.first_unfinished - above, batch->count - rows);
}

static void draw_table(const struct batch_status *batch)
{
	struct console_size size = console_size();
	auto_strv struct strv names = { 0 };
	auto_str struct str text = { 0 };

	if (!size.rows || now_ms() - table.last_drawn < REDRAW_MS)
		return;
	table.last_drawn = now_ms();

	size_t rows = MIN(MIN(size.rows - 3, MOST_ROWS), batch->count), name_width = 0;
	const struct cell_status *shown = &batch->cells[top_row(batch, rows)];

	for (size_t i = 0; i < rows; i++) {
		strv_add_owned(&names, text_one_line(shown[i].name, size.columns / 2));
		name_width = MAX(name_width, text_width(names.items[i]));
	}
	for (size_t i = 0; i < rows; i++)
		add_row(&text, &shown[i], names.items[i], name_width, size.columns);
	str_add_text(&text, "  ");
	str_add_format(&text, _("%zu of %zu cells"), batch->finished, batch->count);
	str_add_char(&text, '\n');
	console_show_block(text.data);
}

static void erase_table(void)
{
	console_show_block("");
	table.first_unfinished = 0;
}

struct runner *board_open_runner(const char *command, const struct guest_kit *guest,
				 const struct cell_options *options)
{
	static const struct runner_watcher watcher = { .on_cell = print_line,
						       .on_tick = draw_table,
						       .on_end = erase_table };
	struct runner_options asked = options->runner;
	auto_strv struct strv outputs = { 0 };

	for (size_t i = 0; i < FORMAT_COUNT; i++)
		if (options->reports[i])
			strv_add(&outputs, options->reports[i]);
	asked.command = command;
	asked.guest = guest;
	asked.progress = console_progress();
	asked.cancel = interrupts_fd();
	asked.outputs = &outputs;
	asked.watcher = options->line.quiet ? NULL : &watcher;
	return runner_open(&asked);
}
