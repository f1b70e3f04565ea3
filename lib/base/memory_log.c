#include "base/memory_log.h"

#include <inttypes.h>
#include <sys/param.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process_stat.h"

#define FIRST_INTERVAL_MS 10
/* Sampling gets at most one part in this many of a CPU. */
#define COST_PARTS 5

struct process_memory {
	pid_t id, parent;
	struct process_stat stat;
	int64_t whole; /* resident bytes, shared or not */
	int64_t peak;  /* the most that `whole` has been */
	int64_t share; /* `whole`, with each shared page split among those who have it */
	int64_t own;   /* what no other process has */
	int64_t reserved, cpu_us;
};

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

/* The number on a line such as "PPid: 12"; 0 if there is none. */
static int64_t number_after(const struct str *text, const char *key)
{
	const char *found = strstr(str_text(text), key);

	return found ? strtoll(found + strlen(key), NULL, 10) : 0;
}

/* The bytes on a line such as "VmData: 12 kB". */
static int64_t size_after(const struct str *text, const char *key)
{
	return KIB * number_after(text, key);
}

/* The figures that split shared pages are slow to get, so a lone process goes without them. */
static struct process_memory read_process(pid_t id, bool may_share)
{
	auto_str struct str status = { 0 }, split = { 0 };
	struct process_memory process = { .id = id, .stat = process_stat_of(id) };
	clockid_t clock;

	if (may_share)
		read_process_file(&split, id, "smaps_rollup");
	/* Last, so that a process that has just ended is not taken for one that shares nothing. */
	read_process_file(&status, id, "status");
	process.parent = (pid_t)number_after(&status, "\nPPid:");
	process.whole = size_after(&status, "\nRssAnon:") + size_after(&status, "\nVmSwap:");
	process.peak = size_after(&status, "\nVmHWM:") + size_after(&status, "\nVmSwap:") -
		       size_after(&status, "\nRssFile:");
	process.own =
		MAX(0, size_after(&split, "\nAnonymous:") - size_after(&split, "\nShared_Dirty:"));
	process.share = process.whole;
	if (size_after(&split, "\nPss_Anon:"))
		process.share =
			size_after(&split, "\nPss_Anon:") + size_after(&split, "\nSwapPss:");
	process.reserved = size_after(&status, "\nVmData:");
	if (clock_getcpuclockid(id, &clock) == 0)
		process.cpu_us = microseconds_on(clock);
	return process;
}

/* What a process holds and cannot have inherited. */
static int64_t made_by(const struct process_memory *process, const struct process_memory *all,
		       size_t count)
{
	if (process->stat.began_with_exec)
		return process->whole;
	for (const struct process_memory *it = all; it < all + count; it++)
		if (it->id == process->parent && it->whole)
			return process->whole - it->peak;
	return 0;
}

/*
 * The sum of the shares is exact, unless a process starts or ends while they are read: then its
 * share is missed, though the pages stay. Two other sums hold even then, and count no page twice.
 */
static int64_t resident_in(const struct process_memory *all, size_t count)
{
	int64_t shares = 0, made = 0, unshared = 0, most_shared = 0;

	for (const struct process_memory *it = all; it < all + count; it++) {
		int64_t made_here = made_by(it, all, count);

		shares += it->share;
		made += MAX(made_here, it->own);
		unshared += it->own;
		most_shared = MAX(most_shared, it->whole - it->own);
	}

	int64_t least = MAX(made, unshared + most_shared);

	return MAX(shares, least);
}

/*
 * Samples of many processes are far apart, and miss the moments between one set of workers and the
 * next, which are the low points. So what a fork adds counts only from its second sample on.
 */
static bool is_new_fork(const struct process_memory *process, int64_t known_until)
{
	return !process->stat.began_with_exec && process->stat.start > known_until;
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
	auto_free struct process_memory *processes = xcalloc(count + 1, sizeof *processes);
	int64_t known_until = log->latest_start;

	for (size_t i = 0; i < count; i++) {
		processes[i] = read_process(ids[i], count > 1);
		sample.cpu_us += processes[i].cpu_us;
		if (is_new_fork(&processes[i], known_until))
			sample.resident -= processes[i].own;
		else
			sample.reserved += processes[i].reserved;
		log->latest_start = MAX(log->latest_start, processes[i].stat.start);
	}
	sample.resident += resident_in(processes, count);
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
