#include "report/measures.h"

#include <sys/param.h>

#include "base/units.h"
#include "report/plot.h"

#define SPARKLINE_WIDTH 24
/* With less than this between its lowest and highest use, a curve is drawn flat. */
#define LEAST_DRAWN MIB

/* Seconds and MiB, of the memory that the verdict is about. The caller frees them. */
static struct plot_point *list_points(const struct recorded_memory *memory)
{
	struct plot_point *points = xcalloc(memory->curve.count + 1, sizeof(*points));

	for (size_t i = 0; i < memory->curve.count; i++) {
		const struct memory_point *point = &memory->curve.points[i];
		int64_t bytes =
			memory->shape == GROWTH_UNTOUCHED ? point->reserved : point->resident;

		points[i] = (struct plot_point){ (double)point->ms / 1000, (double)bytes / MIB };
	}
	return points;
}

char *memory_line(const struct recorded_memory *memory)
{
	size_t count = memory->curve.count;
	auto_free struct plot_point *points = list_points(memory);
	double lowest = points[0].y, highest = lowest;
	struct str text = { 0 };

	for (size_t i = 0; i < count; i++) {
		lowest = MIN(lowest, points[i].y);
		highest = MAX(highest, points[i].y);
	}
	for (size_t i = 0; (highest - lowest) * MIB < LEAST_DRAWN && i < count; i++)
		points[i].y = lowest;
	plot_sparkline(&text, &(struct plot_line){ NULL, points, count }, SPARKLINE_WIDTH);
	str_add_char(&text, ' ');
	str_add_format(&text, _("%.0f to %.0f MiB, over %.1f s"), lowest, highest,
		       points[count ? count - 1 : 0].x);
	return str_take(&text);
}

char *keeper_line(const struct recorded_keeper *keeper)
{
	return xformat(_("%s, at %s:%lld"), keeper->name, keeper->file, (long long)keeper->line);
}

void memory_chart(struct str *out, const struct recorded_memory *memory)
{
	auto_free struct plot_point *points = list_points(memory);
	const struct plot_line line = { NULL, points, memory->curve.count };

	plot_svg(out,
		 &(struct plot){ .x_label = _("seconds of work, without imports"),
				 .y_label = memory->shape == GROWTH_UNTOUCHED ? _("MiB allocated")
									      : _("MiB in use"),
				 .lines = &line,
				 .line_count = 1 });
}

char *cell_time(const struct record *record, const struct cell *cell)
{
	if (cell->timing)
		return xformat("%.2fx", cell->timing->ratio);
	if (record->command != RECORD_MATRIX || !cell->runs)
		return NULL;
	return xstrdup(duration_text(cell->duration_ms).text);
}
