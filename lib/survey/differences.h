/* Finds the cells of a matrix that print different values. */
#pragma once

#include "survey/matrix.h"

/*
 * Add the first few differences to the matrix's record. If `may_rerun`, a cell is run again before
 * a difference is believed, to see which of its values change by themselves.
 */
void differences_find(struct record *record, const struct matrix *matrix, struct runner *runner,
		      bool may_rerun);
