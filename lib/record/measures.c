#include "record/measures.h"

#include <sys/param.h>

#define MOST_POINTS 200

static const char *name_shape(int value)
{
	return growth_shape_name(value);
}

static const struct type shape_type = ENUM_TYPE(name_shape, GROWTH_SHAPE_COUNT, GROWTH_UNMEASURED);

static const char *name_clock(int value)
{
	return value == TIMING_UNSHARED ? "unshared" : "wall";
}

static const struct type clock_type = ENUM_TYPE(name_clock, TIMING_CLOCK_COUNT, TIMING_WALL);

/* clang-format off */
static const struct type keeper_type = STRUCT_TYPE(struct recorded_keeper,
	FIELD(struct recorded_keeper, name, 0),
	FIELD(struct recorded_keeper, file, 0),
	FIELD(struct recorded_keeper, line, 0));

static const struct type point_type = STRUCT_TYPE(struct memory_point,
	FIELD(struct memory_point, ms, 0),
	FIELD(struct memory_point, resident, 0),
	FIELD(struct memory_point, reserved, 0));

const struct type recorded_memory_type = STRUCT_TYPE(struct recorded_memory,
	FIELD_OF("shape", struct recorded_memory, shape, &shape_type, 0),
	FIELD(struct recorded_memory, growth, 0),
	FIELD_OF("keeper", struct recorded_memory, keeper, POINTER_TO(&keeper_type), 0),
	FIELD_OF("points", struct recorded_memory, curve, LIST_OF(&point_type), 0));

const struct type work_time_type = STRUCT_TYPE(struct work_time,
	FIELD(struct work_time, wall_us, 0),
	FIELD(struct work_time, waited_us, 0),
	FIELD(struct work_time, others_us, 0));

const struct type timing_type = STRUCT_TYPE(struct timing,
	FIELD_OF("clock", struct timing, clock, &clock_type, 0),
	FIELD(struct timing, pairs, 0),
	FIELD(struct timing, ms, 0),
	FIELD(struct timing, reference_ms, 0),
	FIELD(struct timing, ratio, 0),
	FIELD(struct timing, low, 0),
	FIELD(struct timing, high, 0));
/* clang-format on */

static struct recorded_keeper *keeper_of(const struct fact *fact)
{
	struct recorded_keeper *keeper = xcalloc(1, sizeof(*keeper));

	*keeper =
		(struct recorded_keeper){ xstrdup(fact->subject), xstrdup(fact->file), fact->line };
	return keeper;
}

struct recorded_memory *recorded_memory_of(const struct observation *seen)
{
	const struct memory_curve *curve = &seen->timeline.memory;
	const struct fact *keeper = facts_find(&seen->facts, FACT_KEEPER);
	const struct growth growth = growth_of(curve);
	struct recorded_memory *memory = xcalloc(1, sizeof(*memory));
	size_t count = MIN(curve->count, MOST_POINTS);

	memory->shape = growth.shape;
	memory->growth = growth.bytes;
	for (size_t i = 0; i < count; i++)
		*APPEND(memory->curve.points, memory->curve.count) =
			curve->points[i * curve->count / count];
	if (keeper)
		memory->keeper = keeper_of(keeper);
	return memory;
}
