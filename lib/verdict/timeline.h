/* A run's time and memory, without the stretches in which Python started, imported or ended. */
#pragma once

#include "base/str.h"

/* How long the script worked. */
struct work_time {
	int64_t wall_us;
	int64_t waited_us; /* of that, its main thread was ready to run and had no CPU */
	int64_t others_us; /* the CPU time of its other threads, and of its children */
};

/* The bytes of all the script's processes: see base/memory_log.h. */
struct memory_point {
	int64_t ms; /* of work so far. A long sleep counts as a short one */
	int64_t resident;
	int64_t reserved;
};

struct memory_curve {
	struct memory_point *points;
	size_t count;
};

struct timeline {
	struct work_time work;
	struct memory_curve memory; /* empty unless it was sampled */
};

/* Fill `out` from the fields of a guest's report. A script can write to the clock's note too. */
void timeline_read(struct timeline *out, const struct str *report);
/* Free what a timeline holds. */
void timeline_clear(struct timeline *timeline);
