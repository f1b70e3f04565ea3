/* A record's cells laid out as a table, with like failures grouped. Every format starts here. */
#pragma once

#include "record/record.h"

/* Cells with one verdict and one family of failure. */
struct group {
	char *label; /* "A", "B", ... */
	const struct cell *first;
	size_t size;
};

/* It borrows the record. */
struct grid {
	const struct record *record;
	struct strv rows, columns;  /* their headings; an only column has "" */
	const struct cell **layout; /* row by row; NULL where there is no cell */
	size_t *group_numbers;	    /* for each of the record's cells; read by grid_group_of() */
	struct group *groups;
	size_t group_count;
};

/* Lay out the record's cells, with headings in the operator's language. */
void grid_init(struct grid *out, const struct record *record);
/* The cell in a row and a column; NULL if there is none. */
const struct cell *grid_cell(const struct grid *grid, size_t row, size_t column);
/* The group of one of the record's cells; NULL if the cell has no failure or obstacle. */
const struct group *grid_group_of(const struct grid *grid, const struct cell *cell);
/* What the table shows for a cell, such as "reproduced 43 of 100 [A] (2.0 s)"; "" if `cell` is
 * NULL. */
char *grid_cell_text(const struct grid *grid, const struct cell *cell);
/* Which seed replays a group's failure, or what to do about its obstacle; NULL for nothing. */
char *grid_group_advice(const struct grid *grid, const struct group *group);
/* Free what the grid holds. */
void grid_clear(struct grid *grid);
#define auto_grid CLEANUP(grid_clear)
