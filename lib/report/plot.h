/* Line charts: as SVG for a page, and as one line of text for a terminal. */
#pragma once

#include "base/str.h"

struct plot_point {
	double x, y;
};

/* Points in the order of x. Those that are not finite are left out. */
struct plot_line {
	const char *name; /* for the legend; may be NULL */
	const struct plot_point *points;
	size_t count;
};

/* A place along the x axis to draw attention to. */
struct plot_mark {
	double x;
	const char *label;
};

/* It borrows everything. Its texts are escaped when they are drawn. */
struct plot {
	const char *x_label, *y_label;
	const struct plot_line *lines;
	size_t line_count;
	const struct plot_mark *marks;
	size_t mark_count;
	bool is_logarithmic; /* in y; then zero and less are drawn at the bottom */
};

/* Append the chart as an <svg> element, which page.html styles. With no points, append nothing. */
void plot_svg(struct str *out, const struct plot *plot);
/* Append the line as `width` block characters, from its lowest y to its highest. */
void plot_sparkline(struct str *out, const struct plot_line *line, size_t width);
