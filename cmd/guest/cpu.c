/*
 * How long a command ran at the sandbox's CPU limit, if there is one, as on some clusters.
 *
 * The kernel counts the time that it held our cgroup back. But a pod has a cgroup above ours with
 * the same limit, which may be the one that runs out first, and whose count we cannot read. So a
 * stretch in which the command used nearly all that it may is also counted.
 */
#include "guest.h"

#include <sys/param.h>

#define CGROUP "/sys/fs/cgroup/"
#define NEARLY_ALL_PERCENT 90

/* The kernel's counters, in microseconds. */
struct reading {
	int64_t time, used, throttled;
};

static int64_t limit; /* in thousandths of a CPU; -1 for none */
static struct reading last;
static int64_t limited_us;

/* The number after `key` in a kernel file; 0 if there is none. */
static int64_t number_in(const char *path, const char *key)
{
	auto_free char *text = facts_lookup(path, key);

	return text ? strtoll(text, NULL, 10) : 0;
}

int64_t cpu_limit(void)
{
	/* cgroup v2 has "QUOTA PERIOD" or "max PERIOD". In v1, a quota of -1 is no limit. */
	auto_free char *both = facts_lookup(CGROUP "cpu.max", "");
	int64_t quota, period;

	if (both) {
		char *rest;

		quota = strtoll(both, &rest, 10);
		period = strtoll(rest, NULL, 10);
	} else {
		quota = number_in(CGROUP "cpu/cpu.cfs_quota_us", "");
		period = number_in(CGROUP "cpu/cpu.cfs_period_us", "");
	}
	if (quota <= 0 || period <= 0)
		return -1;
	return quota * 1000 / period;
}

static struct reading read_counters(void)
{
	struct reading now = { .time = now_ms() * 1000 };

	if (path_exists(CGROUP "cpu.max")) {
		now.used = number_in(CGROUP "cpu.stat", "usage_usec ");
		now.throttled = number_in(CGROUP "cpu.stat", "throttled_usec ");
	} else {
		now.used = number_in(CGROUP "cpuacct/cpuacct.usage", "") / 1000;
		now.throttled = number_in(CGROUP "cpu/cpu.stat", "throttled_time ") / 1000;
	}
	return now;
}

void cpu_begin(void)
{
	limit = cpu_limit();
	limited_us = 0;
	if (limit > 0)
		last = read_counters();
}

void cpu_sample(void)
{
	if (limit <= 0)
		return;
	struct reading now = read_counters();
	int64_t stretch = now.time - last.time, allowed = stretch * limit / 1000;

	if ((now.used - last.used) * 100 >= allowed * NEARLY_ALL_PERCENT)
		limited_us += stretch;
	else /* The kernel's count is a sum over processors, so it can exceed the stretch. */
		limited_us += MIN(now.throttled - last.throttled, stretch);
	last = now;
}

void cpu_describe(struct str *fields)
{
	if (limit <= 0)
		return;
	cpu_sample();
	wire_put_number(fields, "cpu_limit", limit);
	wire_put_number(fields, "cpu_limited", limited_us / 1000);
}
