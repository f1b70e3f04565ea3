#include "engine/kube/rules.h"

#include <math.h>
#include <sys/param.h>

/* A script with one busy thread stays well under this limit, so its hang can be believed. */
#define WISHED_CPU_LIMIT (2 * ONE_CPU)
/* Enough for the guest. A small request lets the scheduler use any node. */
#define LEAST_DISK_REQUEST (16 * MIB)

int64_t rules_fit_default(const struct resource_rule *rule, int64_t usual)
{
	int64_t quota = MIN(rule->request_quota, rule->limit_quota);
	int64_t amount = MIN(usual, rule->most);

	/* More than the quota is never admitted. Half of it leaves room for a second pod. */
	if (quota && amount > quota)
		amount = quota / 2;
	return MAX(amount, rule->least);
}

/* The limit nearest to `wish`, or to a higher default, that leaves room for a second pod. */
static int64_t generous_limit(const struct resource_rule *rule, int64_t wish)
{
	return MIN(MAX(wish, rule->default_limit), MIN(rule->most, rule->limit_quota / 2));
}

/* The highest limit that the ratio allows for `request`. */
static int64_t limit_within_ratio(const struct resource_rule *rule, int64_t request)
{
	if (!rule->ratio)
		return UNBOUNDED;
	int64_t limit = (int64_t)fmin((double)request * rule->ratio, (double)UNBOUNDED);

	/* The cluster divides in floating point, and may find exactly 1.1 to be more than 1.1. */
	if (rule->ratio != floor(rule->ratio))
		limit--;
	return limit;
}

struct allowance rules_allow_cpu(const struct resource_rule *rule, int64_t request)
{
	struct allowance cpu = { .request = MAX(request, rule->least) };

	if (rule->needs_limit) {
		cpu.limit = MIN(generous_limit(rule, WISHED_CPU_LIMIT),
				limit_within_ratio(rule, cpu.request));
		cpu.limit = MAX(cpu.limit, cpu.request);
	}
	return cpu;
}

struct allowance rules_allow_memory(const struct resource_rule *rule, int64_t bytes)
{
	int64_t amount = MAX(bytes, rule->least);

	return (struct allowance){ amount, amount };
}

struct allowance rules_allow_disk(const struct resource_rule *rule, int64_t room)
{
	if (!rule->needs_limit)
		return (struct allowance){ .request = rule->least };

	struct allowance disk = { .request = rules_fit_default(rule, LEAST_DISK_REQUEST),
				  .limit = generous_limit(rule, room) };

	/* A pod that passes its limit is evicted, so meet a ratio by raising the request. */
	if (rule->ratio) {
		int64_t needed = (int64_t)ceil((double)disk.limit / rule->ratio);

		disk.request = MAX(disk.request, MIN(needed, rule->request_quota / 2));
		disk.limit = MIN(disk.limit, limit_within_ratio(rule, disk.request));
	}
	disk.limit = MAX(disk.limit, disk.request);
	return disk;
}
