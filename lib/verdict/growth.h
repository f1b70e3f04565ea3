/* Whether a curve of memory is that of a leak. docs/locate.md has the rules in words. */
#pragma once

#include "verdict/timeline.h"

#define SHORTEST_LEAK_MS 1000

enum growth_shape {
	GROWTH_UNMEASURED,
	GROWTH_STEADY,	  /* a leak */
	GROWTH_UNTOUCHED, /* a leak of memory that was asked for and never written */
	GROWTH_LEVEL,	  /* no leak */
	/* These cannot be told. */
	GROWTH_TOO_SHORT,
	GROWTH_SLIGHT,
	GROWTH_UNEVEN,
	GROWTH_PREALLOCATED, /* it grows within what was asked for earlier */
	GROWTH_SHAPE_COUNT
};

struct growth {
	enum growth_shape shape;
	int64_t bytes; /* by which the lowest use rose over the second half; may be negative */
	int64_t ms;    /* the length of that half */
};

/* The id that a record has for a shape; NULL for GROWTH_UNMEASURED. */
const char *growth_shape_name(enum growth_shape shape);
/* Judge a curve. */
struct growth growth_of(const struct memory_curve *curve);
