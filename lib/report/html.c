/* The body of page.html. A cell links to its log, which the style sheet shows while it is the
 * target. */
#include "record/old.h"
#include "report/formats.h"
#include "report/grid.h"
#include "report/terminal.h"

static void add_grid(struct str *out, const struct grid *grid)
{
	size_t index;

	str_add_text(out, "<table>\n<thead><tr><td></td>");
	strv_foreach(heading, &grid->columns)
		markup_add_element(out, "th", **heading ? *heading : "Verdict");
	str_add_text(out, "</tr></thead>\n<tbody>\n");
	for (size_t row = 0; row < grid->rows.len; row++) {
		str_add_text(out, "<tr>");
		markup_add_element(out, "th", grid->rows.items[row]);
		for (size_t column = 0; column < grid->columns.len; column++) {
			const json_t *cell = grid_cell(&index, grid, row, column);
			auto_free char *text = cell ? grid_cell_text(grid, index) : NULL;

			if (cell)
				str_add_format(
					out, "<td class=\"%s\"><a href=\"#cell-%zu\">%s</a></td>",
					verdict_name(old_record_verdict(cell)), index + 1, text);
			else
				str_add_text(out, "<td></td>");
		}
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

static void add_legend(struct str *out, const struct grid *grid, const json_t *record)
{
	CLEANUP(summary_clear) struct summary summary = { 0 };

	summary_init(&summary, record);
	str_add_text(out, "<dl>");
	for (const struct group *group = grid->groups; group < grid->groups + grid->group_count;
	     group++) {
		auto_free char *advice = grid_group_advice(record, group);

		add_item(out, group->label, old_record_cell_line(group->first), false);
		if (advice)
			add_item(out, "", advice, false);
	}
	for (size_t i = 0; i < summary.count; i++)
		add_item(out, summary.rows[i].label, summary.rows[i].text, summary.rows[i].is_link);
	str_add_text(out, "</dl>\n");
}

static void add_text_block(struct str *out, const char *heading, const json_t *object,
			   const char *key)
{
	if (!json_string_length(json_object_get(object, key)))
		return;
	str_add_format(out, "<h3>%s</h3><pre>", heading);
	markup_add_member(out, object, key);
	str_add_text(out, "</pre>\n");
}

static void add_log(struct str *out, const json_t *record, const json_t *cell, size_t index)
{
	auto_free char *name = summary_cell_name(record, cell);
	auto_str struct str verdict = { 0 };

	terminal_render_cell(&verdict, record, cell, NULL, false);
	str_add_format(out, "<section id=\"cell-%zu\"><a class=\"close\" href=\"#grid\">Close</a>",
		       index + 1);
	markup_add_element(out, "h2", name);
	markup_add_element(out, "pre", verdict.data);
	add_text_block(out, "Standard output", cell, "stdout");
	add_text_block(out, "Standard error", cell, "stderr");
	add_text_block(out, "Stacks", json_object_get(cell, "failure"), "stacks");
	str_add_text(out, "</section>\n");
}

void html_render(struct str *out, const struct old_public_record *public, const char *page)
{
	const json_t *record = public->json;
	const char *mark = strstr(page, BODY_MARK);
	auto_free char *headline = summary_headline(record);
	CLEANUP(grid_clear) struct grid grid = { 0 };
	const json_t *cell;
	size_t i;

	grid_init(&grid, record);
	str_add(out, page, (size_t)(mark - page));
	str_add_text(out, "<main>");
	markup_add_element(out, "h1", headline);
	str_add_text(out, "<p>Click a cell for its log.</p>\n");
	add_grid(out, &grid);
	add_legend(out, &grid, record);
	if (!json_object_get(record, "cases"))
		add_text_block(out, "Script", json_object_get(record, "case"), "script");
	str_add_text(out, "</main>\n");
	json_array_foreach(grid.cells, i, cell)
		add_log(out, record, cell, i);
	str_add_text(out, mark + strlen(BODY_MARK));
}
