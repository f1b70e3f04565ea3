#include "report/plot.h"

#include <math.h>

#include "report/markup.h"

/* The picture, and within it the area between the axes. */
#define WIDTH 640
#define HEIGHT 280
#define LEFT 64
#define RIGHT 620
#define TOP 28
#define BOTTOM 236
#define TEXT_HEIGHT 15
#define ABOUT_TICKS 5
#define COLOURS 3 /* page.html has a class for each */
/* Beyond this, the difference of two coordinates could overflow. */
#define LARGEST 1e300

struct range {
	double low, high;
};

/* A chart that is being drawn. With a logarithmic y, `y` is a range of powers of ten. */
struct canvas {
	struct str *out;
	const struct plot *plot;
	struct range x, y;
};

static bool can_draw(struct plot_point point)
{
	return fabs(point.x) < LARGEST && fabs(point.y) < LARGEST;
}

static void range_include(struct range *range, double value)
{
	range->low = fmin(range->low, value);
	range->high = fmax(range->high, value);
}

/* Give a range some width, so that a constant line can be placed in it. */
static void range_widen(struct range *range)
{
	if (range->low > range->high)
		*range = (struct range){ 0, 0 };

	double size = fabs(range->high);

	if (range->high - range->low <= fmax(size * 1e-9, 1 / LARGEST))
		range->high += fmax(size / 10, 1);
}

/* Where a value lies in a range, from 0 to 1. */
static double range_share(struct range range, double value)
{
	return fmin(fmax((value - range.low) / (range.high - range.low), 0), 1);
}

/* Find the ranges of the axes. Returns whether there is any point to draw. */
static bool measure(struct canvas *canvas)
{
	const struct plot *plot = canvas->plot;

	canvas->x = canvas->y = (struct range){ INFINITY, -INFINITY };
	for (size_t i = 0; i < plot->line_count; i++) {
		for (size_t j = 0; j < plot->lines[i].count; j++) {
			struct plot_point point = plot->lines[i].points[j];

			if (!can_draw(point))
				continue;
			range_include(&canvas->x, point.x);
			if (!plot->is_logarithmic)
				range_include(&canvas->y, point.y);
			else if (point.y > 0)
				range_include(&canvas->y, log10(point.y));
		}
	}
	if (canvas->x.low > canvas->x.high)
		return false;
	if (plot->is_logarithmic)
		canvas->y = (struct range){ floor(canvas->y.low), ceil(canvas->y.high) };
	range_widen(&canvas->x);
	range_widen(&canvas->y);
	return true;
}

static double across(const struct canvas *canvas, double x)
{
	return LEFT + range_share(canvas->x, x) * (RIGHT - LEFT);
}

/* `level` is y, or its logarithm. */
static double down(const struct canvas *canvas, double level)
{
	return BOTTOM - range_share(canvas->y, level) * (BOTTOM - TOP);
}

/* `anchor` is SVG's: start, middle or end. */
static void add_text(struct str *out, double x, double y, const char *anchor, const char *text)
{
	str_add_format(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
	markup_add(out, text);
	str_add_text(out, "</text>");
}

/* The distance between ticks: 1, 2 or 5 times a power of ten. */
static double tick_step(struct range range)
{
	double rough = (range.high - range.low) / ABOUT_TICKS;
	double power = pow(10, floor(log10(rough)));

	if (rough > 5 * power)
		return 10 * power;
	if (rough > 2 * power)
		return 5 * power;
	return rough > power ? 2 * power : power;
}

static void add_x_axis(const struct canvas *canvas)
{
	double step = tick_step(canvas->x), first = ceil(canvas->x.low / step);

	for (int i = 0; (first + i) * step <= canvas->x.high; i++) {
		double x = (first + i) * step;
		auto_free char *label = xformat("%g", x);

		add_text(canvas->out, across(canvas, x), BOTTOM + TEXT_HEIGHT, "middle", label);
	}
	add_text(canvas->out, (LEFT + RIGHT) / 2.0, HEIGHT - 8, "middle", canvas->plot->x_label);
}

static void add_y_axis(const struct canvas *canvas)
{
	bool is_logarithmic = canvas->plot->is_logarithmic;
	double step = is_logarithmic ? ceil(tick_step(canvas->y)) : tick_step(canvas->y);
	double first = ceil(canvas->y.low / step);

	for (int i = 0; (first + i) * step <= canvas->y.high; i++) {
		double level = (first + i) * step, y = down(canvas, level);
		auto_free char *label = xformat("%g", is_logarithmic ? pow(10, level) : level);

		str_add_format(canvas->out, "<path class=\"rule\" d=\"M%d %.1fH%d\"/>", LEFT, y,
			       RIGHT);
		add_text(canvas->out, LEFT - 6, y + 4, "end", label);
	}
	add_text(canvas->out, 0, TEXT_HEIGHT, "start", canvas->plot->y_label);
}

static void add_line(const struct canvas *canvas, size_t index)
{
	const struct plot_line *line = &canvas->plot->lines[index];
	struct str *out = canvas->out;

	str_add_format(out, "<g class=\"line-%zu\"><polyline points=\"", index % COLOURS);
	for (size_t i = 0; i < line->count; i++) {
		struct plot_point point = line->points[i];

		if (!can_draw(point))
			continue;
		if (canvas->plot->is_logarithmic)
			point.y = log10(fmax(point.y, 1 / LARGEST));
		str_add_format(out, "%.1f,%.1f ", across(canvas, point.x), down(canvas, point.y));
	}
	str_add_text(out, "\"/>");
	if (line->name)
		add_text(out, LEFT + 8, TOP + TEXT_HEIGHT * (double)(index + 1), "start",
			 line->name);
	str_add_text(out, "</g>");
}

/* The label runs towards the side that has more room. */
static void add_mark(const struct canvas *canvas, const struct plot_mark *mark)
{
	double x = across(canvas, mark->x);

	str_add_format(canvas->out, "<g class=\"mark\"><path d=\"M%.1f %dV%d\"/>", x, TOP, BOTTOM);
	if (x < (LEFT + RIGHT) / 2.0)
		add_text(canvas->out, x + 5, BOTTOM - 6, "start", mark->label);
	else
		add_text(canvas->out, x - 5, BOTTOM - 6, "end", mark->label);
	str_add_text(canvas->out, "</g>");
}

void plot_svg(struct str *out, const struct plot *plot)
{
	struct canvas canvas = { .out = out, .plot = plot };

	if (!measure(&canvas))
		return;
	str_add_format(out, "<svg class=\"plot\" role=\"img\" viewBox=\"0 0 %d %d\">", WIDTH,
		       HEIGHT);
	markup_add_element(out, "title", plot->y_label);
	add_x_axis(&canvas);
	add_y_axis(&canvas);
	for (size_t i = 0; i < plot->line_count; i++)
		add_line(&canvas, i);
	for (size_t i = 0; i < plot->mark_count; i++)
		add_mark(&canvas, &plot->marks[i]);
	str_add_text(out, "</svg>\n");
}

void plot_sparkline(struct str *out, const struct plot_line *line, size_t width)
{
	static const char *const blocks[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const struct plot plot = { .lines = line, .line_count = 1 };
	struct canvas canvas = { .plot = &plot };
	size_t at = 0, highest = COUNT(blocks) - 1;

	if (!measure(&canvas))
		return;
	for (size_t column = 1; column <= width; column++) {
		/* Each column shows the last point that it covers. */
		while (at + 1 < line->count && range_share(canvas.x, line->points[at + 1].x) <=
						       (double)column / (double)width)
			at++;
		str_add_text(out, blocks[lround(range_share(canvas.y, line->points[at].y) *
						(double)highest)]);
	}
}
