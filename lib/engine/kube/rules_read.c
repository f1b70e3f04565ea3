/* Reading a namespace's LimitRanges and ResourceQuotas into one rule for each resource. */
#include "engine/kube/rules.h"

#include <math.h>
#include <sys/param.h>

double quantity_parse(const char *text)
{
	static const struct {
		const char *suffix;
		double factor;
	} units[] = {
		{ "n", 1e-9 },	  { "u", 1e-6 },    { "m", 1e-3 },    { "", 1 },
		{ "k", 1e3 },	  { "M", 1e6 },	    { "G", 1e9 },     { "T", 1e12 },
		{ "P", 1e15 },	  { "E", 1e18 },    { "Ki", 0x1p10 }, { "Mi", 0x1p20 },
		{ "Gi", 0x1p30 }, { "Ti", 0x1p40 }, { "Pi", 0x1p50 }, { "Ei", 0x1p60 },
	};
	char *suffix;

	if (!text || *text < '0' || *text > '9')
		return -1;
	double number = strtod(text, &suffix);

	for (size_t i = 0; i < COUNT(units); i++)
		if (streq(suffix, units[i].suffix))
			return number * units[i].factor;
	return -1;
}

/* A resource, as Kubernetes names it. */
struct resource {
	const char *name;
	int64_t scale;		/* our units in one of its own */
	bool quota_needs_limit; /* a quota on its limits refuses a container that has none */
};

/* Read the amount that `amounts` has under `key`. Returns whether there is one. */
static bool read_amount(int64_t *out, const json_t *amounts, const char *key, int64_t scale)
{
	double amount = quantity_parse(json_get_string(amounts, key));

	if (amount < 0)
		return false;
	*out = llround(fmin(amount * (double)scale, (double)UNBOUNDED));
	return true;
}

/*
 * Add one item of a LimitRange. Our containers run one after another, so a pod's total is that of
 * its largest container, and a rule for pods is met if each container meets it.
 */
static void add_range(struct resource_rule *rule, const json_t *item, struct resource resource)
{
	const char *type = json_get_string(item, "type");
	int64_t amount;

	if (!streq(type, "Container") && !streq(type, "Pod"))
		return;
	if (read_amount(&amount, json_object_get(item, "min"), resource.name, resource.scale))
		rule->least = MAX(rule->least, amount);
	if (read_amount(&amount, json_object_get(item, "max"), resource.name, resource.scale)) {
		rule->most = MIN(rule->most, amount);
		rule->needs_limit = true;
	}
	if (read_amount(&amount, json_object_get(item, "default"), resource.name, resource.scale)) {
		rule->default_limit = MAX(rule->default_limit, amount);
		rule->needs_limit = true;
	}
	double ratio = quantity_parse(
		json_get_string(json_object_get(item, "maxLimitRequestRatio"), resource.name));

	if (ratio >= 1 && (!rule->ratio || ratio < rule->ratio)) {
		rule->ratio = ratio;
		rule->needs_limit = true;
	}
}

/* Whether a quota counts our pods. */
enum coverage {
	COVERS_NONE,
	COVERS_PERHAPS,
	COVERS_ALL,
};

/* Our pods have requests, and no deadline or affinity of their own. */
static enum coverage scope_coverage(const char *scope)
{
	if (streq(scope, "NotBestEffort") || streq(scope, "NotTerminating"))
		return COVERS_ALL;
	/* We name no class, but the cluster may have a default one. */
	if (streq(scope, "PriorityClass"))
		return COVERS_PERHAPS;
	return COVERS_NONE;
}

/* A quota counts the pods that are in every one of its scopes. */
static enum coverage quota_coverage(const json_t *spec)
{
	const json_t *selector = json_object_get(spec, "scopeSelector"), *item;
	enum coverage coverage = COVERS_ALL;
	size_t i;

	json_array_foreach(json_object_get(spec, "scopes"), i, item)
		coverage = MIN(coverage, scope_coverage(json_string_value(item)));
	json_array_foreach(json_object_get(selector, "matchExpressions"), i, item)
		coverage = MIN(coverage, scope_coverage(json_get_string(item, "scopeName")));
	return coverage;
}

static void add_quota(struct resource_rule *rule, const json_t *spec, struct resource resource)
{
	auto_free char *requests = xformat("requests.%s", resource.name);
	auto_free char *limits = xformat("limits.%s", resource.name);
	const json_t *hard = json_object_get(spec, "hard");
	enum coverage coverage = quota_coverage(spec);
	int64_t amount;

	if (coverage != COVERS_NONE && resource.quota_needs_limit && json_object_get(hard, limits))
		rule->needs_limit = true;
	if (coverage != COVERS_ALL)
		return;
	if (read_amount(&amount, hard, limits, resource.scale))
		rule->limit_quota = MIN(rule->limit_quota, amount);
	if (read_amount(&amount, hard, requests, resource.scale))
		rule->request_quota = MIN(rule->request_quota, amount);
	/* The bare name also means requests. */
	if (read_amount(&amount, hard, resource.name, resource.scale))
		rule->request_quota = MIN(rule->request_quota, amount);
}

static struct resource_rule read_rule(const json_t *objects, struct resource resource)
{
	struct resource_rule rule = { .most = UNBOUNDED,
				      .request_quota = UNBOUNDED,
				      .limit_quota = UNBOUNDED };
	const json_t *object, *item;
	size_t i, j;

	json_array_foreach(objects, i, object) {
		const json_t *spec = json_object_get(object, "spec");

		if (streq(json_get_string(object, "kind"), "ResourceQuota"))
			add_quota(&rule, spec, resource);
		json_array_foreach(json_object_get(spec, "limits"), j, item)
			add_range(&rule, item, resource);
	}
	return rule;
}

struct namespace_rules rules_read(const json_t *objects)
{
	return (struct namespace_rules){
		.cpu = read_rule(objects, (struct resource){ "cpu", ONE_CPU, true }),
		.memory = read_rule(objects, (struct resource){ "memory", 1, true }),
		.disk = read_rule(objects, (struct resource){ "ephemeral-storage", 1, false }),
	};
}
