/*
 * What a namespace's LimitRanges and ResourceQuotas demand of a pod, and the requests and limits
 * that meet those demands. Pure. CPU is counted in thousandths, and memory and disk in bytes.
 */
#pragma once

#include "base/json.h"

#define ONE_CPU INT64_C(1000)
/* Stands for a bound that is not set. It leaves room to multiply. */
#define UNBOUNDED (INT64_C(1) << 50)

/* The strictest of all the rules on one resource. */
struct resource_rule {
	int64_t least, most;		    /* for one container's request and limit */
	int64_t default_limit;		    /* given to a container that names none; or 0 */
	double ratio;			    /* the most that limit / request may be; or 0 */
	int64_t request_quota, limit_quota; /* for all of the namespace's pods together */
	bool needs_limit; /* a container with no limit is refused, or is given one */
};

struct namespace_rules {
	struct resource_rule cpu, memory, disk;
};

/* What a container asks for of one resource. */
struct allowance {
	int64_t request;
	int64_t limit; /* 0 for none */
};

/* Read a quantity as Kubernetes writes it, such as "500m" or "2Gi". Returns -1 if it is not one. */
double quantity_parse(const char *text);

/* Merge the rules of `objects`, an array of LimitRanges and ResourceQuotas. NULL stands for an
 * empty one. */
struct namespace_rules rules_read(const json_t *objects);

/* The amount nearest to `usual`, one of our own defaults, that a pod may have. */
int64_t rules_fit_default(const struct resource_rule *, int64_t usual);

/*
 * These three raise a request to the namespace's minimum, and never lower one: if the operator
 * asked for too much, the cluster says so.
 */

/* The CPU of a container. A limit slows the script, so there is one only if the namespace needs it.
 */
struct allowance rules_allow_cpu(const struct resource_rule *, int64_t request);
/* The memory of a container. The limit is always the request, so that a node short of memory evicts
 * other pods first. */
struct allowance rules_allow_memory(const struct resource_rule *, int64_t bytes);
/* The disk of a pod that may write `room` bytes. Both are 0 if the namespace needs neither. */
struct allowance rules_allow_disk(const struct resource_rule *, int64_t room);
