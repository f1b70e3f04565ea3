/* What was measured of a cell's time and memory. */
#pragma once

#include "record/fields.h"
#include "verdict/growth.h"
#include "verdict/observation.h"
#include "verdict/slowdown.h"

/* What keeps a leak's memory, and the user's line that adds to it. */
struct recorded_keeper {
	char *name;
	char *file;
	int64_t line;
};

struct recorded_memory {
	enum growth_shape shape;
	int64_t growth;			/* in bytes, over the second half */
	struct memory_curve curve;	/* with fewer points than were judged */
	struct recorded_keeper *keeper; /* NULL if it is not known */
};

extern const struct type recorded_memory_type, timing_type, work_time_type;

/* The memory of a run, which must have been sampled. The caller owns it. */
struct recorded_memory *recorded_memory_of(const struct observation *seen);
