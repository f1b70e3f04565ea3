/* Whether one environment is slower than another, from the times of trials that took turns. */
#pragma once

#include "verdict/timeline.h"

#define FEWEST_PAIRS 4
#define MOST_PAIRS 30
/* Less work than this is mostly the cost of first calls. */
#define SHORTEST_TIMED_MS 50

/* Two trials, one right after the other. */
struct timed_pair {
	struct work_time reference, candidate;
};

enum timing_clock {
	TIMING_WALL,
	TIMING_UNSHARED, /* the wall's, without the main thread's waits for a CPU */
	TIMING_CLOCK_COUNT
};

/* A candidate's time beside the reference's. */
struct timing {
	enum timing_clock clock;
	int64_t pairs;
	double ms, reference_ms; /* medians */
	double ratio;
	double low, high; /* the bounds that the noise leaves to the ratio */
};

enum slowdown {
	SLOWDOWN_FOUND,
	SLOWDOWN_ABSENT,
	SLOWDOWN_TOO_SHORT,
	/* More pairs may settle these. */
	SLOWDOWN_NOISY,
	SLOWDOWN_CROWDED, /* it may be hidden, as the script's threads lacked CPUs */
};

/*
 * Say whether the candidate takes at least `ratio` times as long, from FEWEST_PAIRS to MOST_PAIRS
 * pairs. `confidence` allows for asking again after each further pair.
 */
enum slowdown slowdown_judge(struct timing *out, const struct timed_pair *pairs, size_t count,
			     double ratio, double confidence);
