/* A matrix while it runs: a live table on a terminal, and a line for each cell elsewhere. */
#pragma once

#include "survey/matrix.h"

const struct matrix_watcher *board_watcher(bool quiet);
/* The line for a cell of a search. */
void board_print_cell(const json_t *cell);
