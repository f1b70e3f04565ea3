/* The words and the chart for a comparison of two cells, which every format shares. */
#pragma once

#include "report/summary.h"

/* Such as "diverges: train.py:15: norm gives other values". */
char *comparison_headline(const struct comparison_part *comparison);
/* Add rows for the divergence, for how much was compared, and for the reproduction. */
void comparison_add_rows(struct summary *summary, const struct record *record);
/* Append the error along the run as SVG, with the divergence marked. */
void comparison_plot(struct str *out, const struct comparison_part *comparison);
/* Append the result of `repro compare`, for a terminal. */
void comparison_render(struct str *out, const struct record *record, const char *saved_at,
		       bool colour);
