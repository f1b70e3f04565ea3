#include "report/grid.h"

#include "report/measures.h"
#include "report/summary.h"
#include "trial/trial.h"

/* With more than this both ways, each cell gets a row. */
#define MOST_COLUMNS 6
/* Up to this many variants are columns, however few the environments are. */
#define FEW_COLUMNS 3
#define NO_GROUP SIZE_MAX

/* The index of `name` among `names`, to which it is added if it is new. */
static size_t index_of(struct strv *names, const char *name)
{
	for (size_t i = 0; i < names->len; i++)
		if (streq(names->items[i], name))
			return i;
	strv_add(names, name);
	return names->len - 1;
}

/* Environments one way and variants the other. Returns false if that makes no good table. */
static bool lay_out_both_ways(struct grid *grid)
{
	const struct cells *cells = &grid->record->cells;
	auto_free size_t *row_of = xcalloc(cells->count, sizeof(*row_of));
	auto_free size_t *column_of = xcalloc(cells->count, sizeof(*column_of));

	for (size_t i = 0; i < cells->count; i++) {
		const struct cell *cell = &cells->items[i];
		auto_free char *variant =
			cell_variant_name(grid->record, cell, messages_language());

		row_of[i] = index_of(&grid->rows, cell->environment.name);
		column_of[i] = index_of(&grid->columns, variant);
	}

	bool is_turned = grid->columns.len > FEW_COLUMNS && grid->columns.len > grid->rows.len;

	if (is_turned) {
		struct strv environments = grid->rows;

		grid->rows = grid->columns;
		grid->columns = environments;
	}
	if (!grid->columns.len || grid->columns.len > MOST_COLUMNS)
		return false;
	grid->layout = xcalloc(grid->rows.len * grid->columns.len, sizeof(const struct cell *));
	for (size_t i = 0; i < cells->count; i++) {
		size_t row = is_turned ? column_of[i] : row_of[i];
		size_t column = is_turned ? row_of[i] : column_of[i];

		/* Secret values can give two cells one name. */
		if (grid_cell(grid, row, column))
			return false;
		grid->layout[row * grid->columns.len + column] = &cells->items[i];
	}
	return true;
}

static void lay_out_as_list(struct grid *grid)
{
	const struct cells *cells = &grid->record->cells;

	strv_clear(&grid->rows);
	strv_clear(&grid->columns);
	free(grid->layout);
	strv_add(&grid->columns, "");
	grid->layout = xcalloc(cells->count, sizeof(const struct cell *));
	for (size_t i = 0; i < cells->count; i++) {
		grid->layout[i] = &cells->items[i];
		strv_add_owned(&grid->rows,
			       cell_full_name(grid->record, &cells->items[i], messages_language()));
	}
}

/* A to Z, and then A2 to Z2, and so on. */
static char *group_label(size_t number)
{
	char letter = (char)('A' + number % 26);

	return number < 26 ? xformat("%c", letter) : xformat("%c%zu", letter, number / 26 + 1);
}

static void group_failures(struct grid *grid)
{
	const struct cells *cells = &grid->record->cells;
	auto_strv struct strv keys = { 0 };

	grid->group_numbers = xcalloc(cells->count, sizeof(*grid->group_numbers));
	for (size_t i = 0; i < cells->count; i++) {
		const struct cell *cell = &cells->items[i];

		grid->group_numbers[i] = NO_GROUP;
		if (!*cell_line(cell))
			continue;

		auto_free char *family = failure_family(cell_line(cell));
		auto_free char *key = xformat("%d %s", cell->verdict, family);
		size_t number = index_of(&keys, key);

		if (number == grid->group_count)
			*APPEND(grid->groups, grid->group_count) =
				(struct group){ .label = group_label(number), .first = cell };
		grid->groups[number].size++;
		grid->group_numbers[i] = number;
	}
}

void grid_init(struct grid *out, const struct record *record)
{
	*out = (struct grid){ .record = record };
	if (!lay_out_both_ways(out))
		lay_out_as_list(out);
	group_failures(out);
}

const struct cell *grid_cell(const struct grid *grid, size_t row, size_t column)
{
	return grid->layout[row * grid->columns.len + column];
}

const struct group *grid_group_of(const struct grid *grid, const struct cell *cell)
{
	size_t number = grid->group_numbers[cell - grid->record->cells.items];

	return number == NO_GROUP ? NULL : &grid->groups[number];
}

char *grid_cell_text(const struct grid *grid, const struct cell *cell)
{
	if (!cell)
		return xstrdup("");

	const struct group *group = grid_group_of(grid, cell);
	auto_free char *verdict = summary_verdict(cell), *time = cell_time(grid->record, cell);
	struct str text = { 0 };

	/* The bug that a comparison looks for is in neither cell by itself. */
	if (grid->record->comparison && !cell->cause)
		set_owned(&verdict, xstrdup(cell->failure ? _("failed") : _("ran")));

	str_add_text(&text, verdict);
	if (group)
		str_add_format(&text, " [%s]", group->label);
	if (time)
		str_add_format(&text, " (%s)", time);
	return str_take(&text);
}

char *grid_group_advice(const struct grid *grid, const struct group *group)
{
	const struct cell *cell = group->first;

	if (cell->verdict == VERDICT_INCONCLUSIVE) {
		if (cell_cause(cell) == CAUSE_INTERRUPTED || !cell->next)
			return NULL;
		return xstrdup(cell->next);
	}
	/* If every seed ended alike, any seed will do. */
	if (!cell->outcomes || cell->outcomes->count < 2 || cell->seed == NO_SEED)
		return NULL;

	auto_free char *name = cell_full_name(grid->record, cell, messages_language());

	return xformat(_("--seed %lld replays it in %s"), (long long)cell->seed, name);
}

void grid_clear(struct grid *grid)
{
	for (size_t i = 0; i < grid->group_count; i++)
		free(grid->groups[i].label);
	strv_clear(&grid->rows);
	strv_clear(&grid->columns);
	free(grid->layout);
	free(grid->group_numbers);
	free(grid->groups);
}
