#include "report/plot.h"

#include <math.h>

#include "unit.h"

static char *draw(const struct plot_point *points, size_t count, bool is_logarithmic)
{
	const struct plot_line line = { "<b>", points, count };
	const struct plot plot = { .x_label = "x",
				   .y_label = "y",
				   .lines = &line,
				   .line_count = 1,
				   .is_logarithmic = is_logarithmic };
	struct str svg = { 0 };

	plot_svg(&svg, &plot);
	return str_take(&svg);
}

TEST(a_chart_fills_its_area_and_leaves_out_what_is_not_finite)
{
	const struct plot_point points[] = { { 0, 10 }, { 1, NAN }, { 2, INFINITY }, { 4, 30 } };
	auto_free char *svg = draw(points, COUNT(points), false);

	assert_contains(svg, "points=\"64.0,236.0 620.0,28.0 \"");
	assert_contains(svg, "&#60;b&#62;");
	assert_text(draw(points + 1, 2, false), "");
}

TEST(a_logarithmic_chart_has_zero_at_the_bottom)
{
	const struct plot_point points[] = { { 0, 0 }, { 1, 1e-8 }, { 2, 1e-4 }, { 4, 1 } };
	auto_free char *svg = draw(points, COUNT(points), true), *zero = draw(points, 1, true);

	assert_contains(svg, "points=\"64.0,236.0 203.0,236.0 342.0,132.0 620.0,28.0 \"");
	assert_contains(svg, ">1e-08<");
	assert_contains(zero, "points=\"64.0,236.0 \"");
}

TEST(a_sparkline_rises_with_its_points)
{
	const struct plot_point points[] = { { 0, 5 }, { 2, 9 }, { 4, 12 } };
	struct str text = { 0 };

	plot_sparkline(&text, &(struct plot_line){ NULL, points, COUNT(points) }, 4);
	assert_text(str_take(&text), "▁▅▅█");
}
