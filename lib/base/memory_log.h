/* Samples of the memory that some processes hold, taken from outside them through /proc. */
#pragma once

#include <sys/types.h>

#include "base/str.h"

#define MOST_MEMORY_SAMPLES 1024

/* Of all the processes together. Files are not counted, whether mapped or only written. */
struct memory_sample {
	int64_t time_us;  /* on the clock of now_ms() */
	int64_t resident; /* bytes that are in use, or swapped out */
	int64_t reserved; /* bytes that were asked for, whether in use or not */
	int64_t cpu_us;
};

/* A zeroed log is empty, and its first sample is due. */
struct memory_log {
	struct memory_sample samples[MOST_MEMORY_SAMPLES];
	size_t count;
	int halvings;	/* a full log keeps every second sample, and goes on at half the rate */
	int64_t due_ms; /* when to take the next, in terms of now_ms() */
	int64_t latest_start; /* of the processes that were sampled so far, in ticks since boot */
};

/* Take a sample. `shared` is the bytes of shared memory that the processes have besides. */
void memory_log_sample(struct memory_log *log, const pid_t *ids, size_t count, int64_t shared);
/* A line for each sample: its four numbers, in order. */
char *memory_log_text(const struct memory_log *log);
