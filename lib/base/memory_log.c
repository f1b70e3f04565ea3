#include "base/memory_log.h"

#include <inttypes.h>
#include <sys/param.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"

#define FIRST_INTERVAL_MS 10
/* Sampling gets at most one part in this many of a CPU. */
#define COST_PARTS 10

/* 0 if the clock is gone. */
static int64_t microseconds_on(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Leaves `out` empty if the process has ended. */
static void read_process_file(struct str *out, pid_t id, const char *name)
{
	auto_free char *path = xformat("/proc/%d/%s", id, name);
	auto_error struct error ignored = { 0 };

	file_read(out, path, 64 * KIB, &ignored);
}

/* The bytes on a line such as "VmData: 12 kB"; 0 if there is none. */
static int64_t size_after(const struct str *text, const char *key)
{
	const char *found = strstr(str_text(text), key);

	return found ? KIB * strtoll(found + strlen(key), NULL, 10) : 0;
}

/* Forked processes share pages. The figure that splits those is exact, and slow to get. */
static void add_process(struct memory_sample *sample, pid_t id, bool may_share)
{
	auto_str struct str status = { 0 }, split = { 0 };
	clockid_t clock;

	read_process_file(&status, id, "status");
	if (may_share)
		read_process_file(&split, id, "smaps_rollup");
	if (size_after(&split, "\nPss_Anon:"))
		sample->resident +=
			size_after(&split, "\nPss_Anon:") + size_after(&split, "\nSwapPss:");
	else
		sample->resident +=
			size_after(&status, "\nRssAnon:") + size_after(&status, "\nVmSwap:");
	sample->reserved += size_after(&status, "\nVmData:");
	if (clock_getcpuclockid(id, &clock) == 0)
		sample->cpu_us += microseconds_on(clock);
}

static void keep_every_second(struct memory_log *log)
{
	log->count /= 2;
	for (size_t i = 0; i < log->count; i++)
		log->samples[i] = log->samples[2 * i];
	log->halvings++;
}

void memory_log_sample(struct memory_log *log, const pid_t *ids, size_t count, int64_t shared)
{
	int64_t used_before = microseconds_on(CLOCK_THREAD_CPUTIME_ID);
	struct memory_sample sample = { .time_us = microseconds_on(CLOCK_MONOTONIC),
					.resident = shared,
					.reserved = shared };

	for (size_t i = 0; i < count; i++)
		add_process(&sample, ids[i], count > 1);
	if (log->count == MOST_MEMORY_SAMPLES)
		keep_every_second(log);
	if (sample.resident > shared)
		log->samples[log->count++] = sample;

	int64_t cost_ms = (microseconds_on(CLOCK_THREAD_CPUTIME_ID) - used_before) / 1000;

	log->due_ms =
		now_ms() + MAX((int64_t)FIRST_INTERVAL_MS << log->halvings, cost_ms * COST_PARTS);
}

char *memory_log_text(const struct memory_log *log)
{
	struct str text = { 0 };

	for (const struct memory_sample *it = log->samples; it < log->samples + log->count; it++)
		str_add_format(&text, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n",
			       it->time_us, it->resident, it->reserved, it->cpu_us);
	return str_take(&text);
}
