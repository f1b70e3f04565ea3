#include "report/grid.h"

#include "record/old.h"

/* With more than this both ways, each cell gets a row. */
#define MOST_COLUMNS 6

/* Gives each distinct name a number, in the order first seen. */
static size_t number_of(json_t *numbers, struct strv *names, const char *name)
{
	if (!json_object_get(numbers, name)) {
		json_object_set_new(numbers, name, json_integer((json_int_t)names->len));
		strv_add(names, name);
	}
	return (size_t)json_get_integer(numbers, name);
}

static char *name_setting(const json_t *record, const json_t *cell)
{
	auto_strv struct strv parts = { 0 };

	if (json_object_get(record, "cases"))
		strv_add(&parts, json_get_text(cell, "script"));
	old_record_name_variant(&parts, json_object_get(cell, "vary"));
	return strv_join(&parts, ", ");
}

char *summary_cell_name(const json_t *record, const json_t *cell)
{
	auto_free char *setting = name_setting(record, cell);

	return xformat("%s%s%s", json_get_text(json_object_get(cell, "environment"), "name"),
		       *setting ? ", " : "", setting);
}

/* Returns false if two cells have one place, as secret values can make them. */
static bool lay_out_both_ways(struct grid *grid, const json_t *record)
{
	auto_json json_t *environments = must(json_object()), *settings = must(json_object());
	auto_free size_t *at = xcalloc(json_array_size(grid->cells) * 2, sizeof(*at));
	const json_t *cell;
	size_t i;

	json_array_foreach(grid->cells, i, cell) {
		auto_free char *setting = name_setting(record, cell);

		at[2 * i] = number_of(environments, &grid->rows,
				      json_get_text(json_object_get(cell, "environment"), "name"));
		at[2 * i + 1] = number_of(settings, &grid->columns, setting);
	}

	bool turned = grid->columns.len > 3 && grid->columns.len > grid->rows.len;
	struct strv rows = grid->rows;

	if (turned) {
		grid->rows = grid->columns;
		grid->columns = rows;
	}
	if (grid->columns.len > MOST_COLUMNS)
		return false;
	grid->places = xcalloc(grid->rows.len * grid->columns.len, sizeof(*grid->places));
	json_array_foreach(grid->cells, i, cell) {
		size_t *place =
			&grid->places[at[2 * i + turned] * grid->columns.len + at[2 * i + !turned]];

		if (*place)
			return false;
		*place = i + 1;
	}
	return true;
}

static void lay_out_as_list(struct grid *grid, const json_t *record)
{
	const json_t *cell;
	size_t i;

	strv_clear(&grid->rows);
	strv_clear(&grid->columns);
	free(grid->places);
	strv_add(&grid->columns, "");
	grid->places = xcalloc(json_array_size(grid->cells), sizeof(*grid->places));
	json_array_foreach(grid->cells, i, cell) {
		strv_add_owned(&grid->rows, summary_cell_name(record, cell));
		grid->places[i] = i + 1;
	}
}

static char *group_label(size_t number)
{
	char letter = (char)('A' + number % 26);

	return number < 26 ? xformat("%c", letter) : xformat("%c%zu", letter, number / 26 + 1);
}

static void group_failures(struct grid *grid)
{
	auto_json json_t *numbers = must(json_object());
	auto_strv struct strv keys = { 0 };
	const json_t *cell;
	size_t i;

	grid->group_of = xcalloc(json_array_size(grid->cells), sizeof(*grid->group_of));
	json_array_foreach(grid->cells, i, cell) {
		auto_free char *family = failure_family(old_record_cell_line(cell));
		auto_free char *key = xformat("%d %s", old_record_verdict(cell), family);
		size_t number =
			*old_record_cell_line(cell) ? number_of(numbers, &keys, key) : NO_GROUP;

		if (number == grid->group_count)
			*APPEND(grid->groups, grid->group_count) =
				(struct group){ group_label(number), cell, 0 };
		if (number != NO_GROUP)
			grid->groups[number].size++;
		grid->group_of[i] = number;
	}
}

void grid_init(struct grid *out, const json_t *record)
{
	*out = (struct grid){ .cells = json_object_get(record, "cells") };
	if (!lay_out_both_ways(out, record))
		lay_out_as_list(out, record);
	group_failures(out);
}

const json_t *grid_cell(size_t *index, const struct grid *grid, size_t row, size_t column)
{
	*index = grid->places[row * grid->columns.len + column] - 1;
	return json_array_get(grid->cells, *index);
}

char *grid_cell_text(const struct grid *grid, size_t index)
{
	auto_free char *text = summary_of_cell(json_array_get(grid->cells, index));

	return grid->group_of[index] == NO_GROUP
		       ? TAKE(text)
		       : xformat("%s [%s]", text, grid->groups[grid->group_of[index]].label);
}

char *grid_group_advice(const json_t *record, const struct group *group)
{
	const json_t *cell = group->first;
	auto_free char *name = summary_cell_name(record, cell);

	if (old_record_verdict(cell) == VERDICT_INCONCLUSIVE &&
	    old_record_cell_cause(cell) != CAUSE_INTERRUPTED)
		return xstrdup(json_get_text(cell, "next"));
	if (json_array_size(json_object_get(cell, "outcomes")) < 2 ||
	    old_record_verdict(cell) == VERDICT_INCONCLUSIVE ||
	    !json_is_integer(json_object_get(cell, "seed")))
		return NULL;
	return xformat("--seed %lld replays it in %s", (long long)json_get_integer(cell, "seed"),
		       name);
}

void grid_clear(struct grid *grid)
{
	for (size_t i = 0; i < grid->group_count; i++)
		free(grid->groups[i].label);
	strv_clear(&grid->rows);
	strv_clear(&grid->columns);
	free(grid->places);
	free(grid->group_of);
	free(grid->groups);
}
