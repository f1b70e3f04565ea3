/*
 * The work is cut into twelve windows. What counts is each window's floor, its lowest use, since
 * what is allocated and freed again does not raise that. The first half may be warm-up or loading.
 */
#include "verdict/growth.h"

#include <sys/param.h>

#define WINDOWS 12
#define LAST (WINDOWS - 1)
#define MIDDLE (WINDOWS / 2 - 1)
#define THIRD (WINDOWS / 3)
#define FEWEST_POINTS WINDOWS

/* Over the second half: */
#define LEAST_LEAK (2 * MIB)
#define LEAST_UNTOUCHED_LEAK (64 * MIB)
#define LEAST_NOTICED (512 * KIB)
#define FEWEST_RISES 4 /* of its six steps from window to window */

struct windows {
	int64_t floors[WINDOWS], peaks[WINDOWS];
};

const char *growth_shape_name(enum growth_shape shape)
{
	static const char *const names[GROWTH_SHAPE_COUNT] = {
		[GROWTH_STEADY] = "steady",
		[GROWTH_UNTOUCHED] = "untouched",
		[GROWTH_LEVEL] = "level",
		[GROWTH_TOO_SHORT] = "too-short",
		[GROWTH_SLIGHT] = "slight",
		[GROWTH_UNEVEN] = "uneven",
		[GROWTH_PREALLOCATED] = "preallocated",
	};

	return names[shape];
}

/* What an allocator adds or gives back for no reason of the script's. */
static int64_t noise_at(int64_t bytes)
{
	return MIB + bytes / 200;
}

/* A script that is ending frees what it kept. Returns how many points come before that fall. */
static size_t count_before_final_fall(const struct memory_curve *curve)
{
	const struct memory_point *points = curve->points;
	size_t count = curve->count;
	int64_t top = points[count - 1].resident;

	/* Go back up the fall, until the curve is no longer near the top of it. */
	for (size_t i = count - 1; i > curve->count * 2 / 3; i--) {
		const struct memory_point *before = &points[i - 1], *end = &points[count - 1];

		top = MAX(top, before->resident);
		if (before->resident < top - noise_at(top))
			break;
		if (before->resident > end->resident + noise_at(end->resident) ||
		    before->reserved > end->reserved + LEAST_UNTOUCHED_LEAK)
			count = i;
	}
	return count;
}

static int64_t bytes_at(const struct memory_point *point, bool of_reserved)
{
	return of_reserved ? point->reserved : point->resident;
}

static struct windows cut_into_windows(const struct memory_curve *curve, bool of_reserved)
{
	const struct memory_point *point = curve->points, *last = point + curve->count - 1;
	struct windows windows;

	for (int i = 0; i < WINDOWS; i++) {
		/* A window with no point of its own takes the next one. */
		int64_t floor = bytes_at(point, of_reserved), peak = floor;

		for (; point < last && point->ms * WINDOWS < last->ms * (i + 1); point++) {
			floor = MIN(floor, bytes_at(point, of_reserved));
			peak = MAX(peak, bytes_at(point, of_reserved));
		}
		windows.floors[i] = floor;
		windows.peaks[i] = peak;
	}
	return windows;
}

static int64_t lowest(const int64_t *values, int count)
{
	int64_t found = values[0];

	for (int i = 1; i < count; i++)
		found = MIN(found, values[i]);
	return found;
}

static int64_t highest(const int64_t *values, int count)
{
	int64_t found = values[0];

	for (int i = 1; i < count; i++)
		found = MAX(found, values[i]);
	return found;
}

static int64_t late_rise(const struct windows *windows)
{
	return windows->floors[LAST] - windows->floors[MIDDLE];
}

/* How many windows from `first` on have a floor that is more than `least` above the one before. */
static int count_rises(const struct windows *windows, int first, int64_t least)
{
	int count = 0;

	for (int i = first; i < WINDOWS; i++)
		count += windows->floors[i] - windows->floors[i - 1] > least;
	return count;
}

/* Whether the floor rises all through the second half, without tailing off, and to a new height. */
static bool rises_steadily(const struct windows *windows)
{
	const int64_t *floors = windows->floors;
	int64_t rise = late_rise(windows);
	int64_t sixths[] = { floors[MIDDLE + 2] - floors[MIDDLE],
			     floors[MIDDLE + 4] - floors[MIDDLE + 2],
			     floors[LAST] - floors[MIDDLE + 4] };

	/* Growth may come in steps. But if its only pause is at the end, it has stopped. */
	if (count_rises(windows, MIDDLE + 1, rise / 30) == LAST - MIDDLE - 1 &&
	    !count_rises(windows, LAST, rise / 30))
		return false;
	return rise > 0 && lowest(sixths, COUNT(sixths)) > rise / 10 &&
	       sixths[2] >= sixths[0] * 2 / 5 &&
	       count_rises(windows, MIDDLE + 1, rise / 30) >= FEWEST_RISES &&
	       floors[LAST] - highest(windows->floors, MIDDLE + 1) > rise / 2;
}

static int64_t noise_of(const struct windows *windows)
{
	return noise_at(windows->floors[LAST]);
}

/* As after a cache has filled. */
static bool ends_flat(const struct windows *windows)
{
	const int64_t *floors = windows->floors + WINDOWS - THIRD;

	return highest(floors, THIRD) - lowest(floors, THIRD) <= noise_of(windows);
}

/* As when each epoch builds up and is freed: the last third keeps within the third before. */
static bool only_repeats(const struct windows *windows)
{
	int64_t floor = lowest(windows->floors + THIRD, THIRD);
	int64_t peak = highest(windows->peaks + THIRD, THIRD);
	int64_t slack = noise_of(windows) + (peak - floor) / 10;
	int last_third = WINDOWS - THIRD;

	return lowest(windows->floors + last_third, THIRD) <= floor + slack &&
	       highest(windows->peaks + last_third, THIRD) <= peak + slack &&
	       count_rises(windows, last_third + 1, noise_of(windows) / 2) < THIRD - 1;
}

/* As when an allocator takes one more block, or a library is imported late. */
static bool took_one_step(const struct windows *windows)
{
	int64_t noise = noise_of(windows) / 4;

	return count_rises(windows, 2, noise) == 1 && !count_rises(windows, LAST, noise);
}

static struct memory_curve part_from(const struct memory_curve *curve, int64_t ms)
{
	struct memory_curve part = *curve;

	for (; part.count > 1 && part.points->ms < ms; part.count--)
		part.points++;
	return part;
}

/* Whether two points in five are more than `least` above the point that is `distance` before. */
static bool often_rises(const struct memory_curve *curve, size_t distance, int64_t least)
{
	const struct memory_point *points = curve->points;
	size_t rises = 0;

	for (size_t i = distance; i < curve->count; i++)
		rises += points[i].resident - points[i - distance].resident > least;
	return 5 * rises > 2 * (curve->count - distance);
}

/*
 * Where few points are low, the floors jump about and can hide a leak. But a leak rises over every
 * distance, unlike a curve that repeats; and it rises in the last third, unlike a cache.
 */
static bool drifts_upward(const struct memory_curve *curve)
{
	int64_t end = curve->points[curve->count - 1].ms;
	const struct memory_curve half = part_from(curve, end / 2);
	const struct memory_curve third = part_from(curve, end * 2 / 3);

	for (size_t distance = half.count / 6 + 1; distance <= half.count / 2 + 1; distance++)
		if (!often_rises(&half, distance, (int64_t)(LEAST_LEAK * distance / half.count)))
			return false;
	return often_rises(&third, third.count / 2, LEAST_LEAK / 3);
}

static enum growth_shape shape_of(const struct windows *used, const struct windows *reserved)
{
	if (rises_steadily(used) && late_rise(used) >= LEAST_LEAK)
		return late_rise(reserved) >= late_rise(used) / 4 ? GROWTH_STEADY
								  : GROWTH_PREALLOCATED;
	if (rises_steadily(reserved) && late_rise(reserved) >= LEAST_UNTOUCHED_LEAK)
		return GROWTH_UNTOUCHED;
	if (rises_steadily(used) && late_rise(used) >= LEAST_NOTICED)
		return GROWTH_SLIGHT;
	if (ends_flat(used) || only_repeats(used) || took_one_step(used))
		return GROWTH_LEVEL;
	return GROWTH_UNEVEN;
}

struct growth growth_of(const struct memory_curve *curve)
{
	if (curve->count < FEWEST_POINTS || curve->points[curve->count - 1].ms < SHORTEST_LEAK_MS)
		return (struct growth){ .shape = GROWTH_TOO_SHORT };

	const struct memory_curve work = { curve->points, count_before_final_fall(curve) };
	const struct windows used = cut_into_windows(&work, false);
	const struct windows reserved = cut_into_windows(&work, true);
	enum growth_shape shape = shape_of(&used, &reserved);

	if (shape == GROWTH_LEVEL && drifts_upward(&work))
		shape = GROWTH_UNEVEN;
	return (struct growth){ .shape = shape,
				.bytes = late_rise(shape == GROWTH_UNTOUCHED ? &reserved : &used),
				.ms = work.points[work.count - 1].ms / 2 };
}
