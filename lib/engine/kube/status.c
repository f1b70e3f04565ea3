#include "engine/kube/status.h"
#include "base/pattern.h"
#include "engine/kube/rules.h"

static const json_t *find_by(const json_t *list, const char *key, const char *value)
{
	const json_t *item;
	size_t i;

	json_array_foreach(list, i, item)
		if (streq(json_get_string(item, key), value))
			return item;
	return NULL;
}

static const json_t *status_member(const json_t *pod, const char *key)
{
	return json_object_get(json_object_get(pod, "status"), key);
}

const json_t *container_status(const json_t *pod, const char *name)
{
	return find_by(status_member(pod, streq(name, STEP_GUEST) ? "containerStatuses"
								  : "initContainerStatuses"),
		       "name", name);
}

const json_t *container_state(const json_t *pod, const char *name, const char *state)
{
	return json_object_get(json_object_get(container_status(pod, name), "state"), state);
}

static enum outlook foresee(struct error *why, enum outlook outlook, enum cause cause,
			    const char *what, const char *detail, const char *advice)
{
	error_clear(why);
	error_fill(why, ERROR_OTHER, "%s%s%.600s", what, *detail ? ": " : "", detail);
	error_add_advice(why, "%s", advice);
	error_blame(why, cause);
	return outlook;
}

bool pod_was_evicted(struct error *why, const json_t *pod, bool is_gone)
{
	const json_t *status = json_object_get(pod, "status"),
		     *disruption =
			     find_by(status_member(pod, "conditions"), "type", "DisruptionTarget");
	/* A node that evicts a pod, or turns it away, gives a reason. A container that fails does
	 * not. */
	bool by_node = json_get_string(status, "reason") &&
		       streq(json_get_string(status, "phase"), "Failed");

	if (!by_node && !is_gone && !streq(json_get_string(disruption, "status"), "True") &&
	    !json_get_string(json_object_get(pod, "metadata"), "deletionTimestamp"))
		return false;
	foresee(why, HOPELESS, CAUSE_EVICTED,
		by_node || disruption ? "the cluster evicted the pod" : "the pod was deleted",
		json_get_text(by_node ? status : disruption, "message"),
		"run again; if it keeps happening, choose other nodes with REPRO_KUBE_NODE_SELECTOR");
	return true;
}

bool pod_has_sidecar(struct error *why, const json_t *pod)
{
	const json_t *spec = json_object_get(pod, "spec");

	if (json_array_size(json_object_get(spec, "containers")) < 2 &&
	    !find_by(json_object_get(spec, "initContainers"), "restartPolicy", "Always"))
		return false;
	foresee(why, HOPELESS, CAUSE_SANDBOX, "the cluster added a sidecar to the pod", "",
		"use a namespace in which none is injected");
	return true;
}

static enum outlook pull_outlook(struct error *why, const char *reason, const char *message)
{
	static struct pattern absent = { .source = "(?i)not found|manifest unknown|name unknown" };
	static struct pattern denied = {
		.source = "(?i)unauthorized|denied|forbidden|authorization failed"
	};
	bool is_absent = pattern_matches(&absent, message);
	bool is_final =
		is_absent || pattern_matches(&denied, message) || streq(reason, "InvalidImageName");

	if (strstr(message, "no match for platform"))
		return foresee(
			why, HOPELESS, CAUSE_PULL,
			"the image is for another processor than the node's", message,
			"choose other nodes with REPRO_KUBE_NODE_SELECTOR, or another image");
	foresee(why, HOPELESS, CAUSE_PULL, "the node cannot pull the image", message,
		is_absent
			? "check its name"
			: "give a mirror that the nodes can reach with --mirror, or a login with REPRO_KUBE_PULL_SECRET");
	why->code = is_absent ? ERROR_NOT_FOUND : ERROR_OTHER;
	return is_final ? HOPELESS : STRUGGLING;
}

static enum outlook step_outlook(struct error *why, const json_t *pod, const char *name)
{
	const json_t *waiting = container_state(pod, name, "waiting"),
		     *ended = container_state(pod, name, "terminated");
	const char *reason = json_get_text(waiting ? waiting : ended, "reason"),
		   *message = json_get_text(waiting ? waiting : ended, "message");
	int64_t status = json_get_integer(ended, "exitCode");

	if (strstr(reason, "Image"))
		return pull_outlook(why, reason, message);
	if (status && streq(name, STEP_DELIVER))
		return foresee(why, HOPELESS, CAUSE_SANDBOX,
			       "the guest could not be put into the pod", message,
			       "use an image that has sh, head, wc, timeout and chmod");
	if (status || (waiting && strstr(reason, "Error")))
		return foresee(why, status ? HOPELESS : STRUGGLING, CAUSE_SANDBOX,
			       "a container of the pod failed", *message ? message : reason,
			       "run 'repro doctor --engine kubernetes'");
	return ON_ITS_WAY;
}

enum outlook pod_outlook(struct error *why, const json_t *pod, const char *container)
{
	static const char *const steps[] = { STEP_DELIVER, STEP_INSTALL, STEP_GUEST };
	const json_t *scheduled = find_by(status_member(pod, "conditions"), "type", "PodScheduled");
	const char *message = json_get_text(scheduled, "message");

	if (streq(json_get_string(scheduled, "status"), "False"))
		return foresee(
			why, QUEUED,
			strstr(message, "Insufficient nvidia.com/gpu") ? CAUSE_GPU
								       : CAUSE_UNSCHEDULABLE,
			"no node takes the pod", message,
			strstr(message, "Insufficient")
				? "if others are using the nodes, raise REPRO_KUBE_WAIT; or ask for less with REPRO_KUBE_CPU, --memory or --gpus"
				: "check REPRO_KUBE_NODE_SELECTOR and REPRO_KUBE_TOLERATIONS");
	for (size_t i = 0; i < COUNT(steps) && (!i || !streq(steps[i - 1], container)); i++) {
		enum outlook outlook = step_outlook(why, pod, steps[i]);

		if (outlook != ON_ITS_WAY)
			return outlook;
	}
	return foresee(
		why, ON_ITS_WAY, CAUSE_ENGINE,
		pod ? "the pod has not started" : "the Job has no pod", "",
		"look at the namespace's events, or raise REPRO_KUBE_WAIT for a large image");
}

/* The amount of `resource` in a list such as "limits.cpu=2,pods=1"; -1 if it has none. */
static double listed_amount(const char *list, const char *resource)
{
	auto_free char *prefix = xformat("%s=", resource);
	auto_strv struct strv items = { 0 };

	strv_add_split(&items, list, ",");
	strv_foreach(item, &items)
		if (starts_with(*item, prefix))
			return quantity_parse(after_prefix(*item, prefix));
	return -1;
}

/* Whether a quota's refusal shows that the pod would not fit even with the namespace to itself. */
static bool exceeds_whole_quota(const char *message)
{
	static struct pattern lists = { .source =
						"requested: (\\S+), used: \\S+, limited: (\\S+)" };
	auto_strv struct strv groups = { 0 }, requests = { 0 };

	if (!pattern_capture(&groups, &lists, message))
		return false;
	strv_add_split(&requests, groups.items[1], ",");
	strv_foreach(request, &requests) {
		auto_free char *resource = xstrndup(*request, strcspn(*request, "="));
		double limited = listed_amount(groups.items[2], resource);

		if (limited >= 0 && listed_amount(*request, resource) > limited)
			return true;
	}
	return false;
}

enum outlook refusal_outlook(struct error *why, const char *message)
{
	static struct pattern out_of_range = {
		.source =
			"usage per (?:Container|Pod)|limit to request ratio|resources\\.requests: Invalid"
	};

	if (strstr(message, "quota")) {
		bool never_fits = strstr(message, "must specify") || exceeds_whole_quota(message);

		return foresee(
			why, never_fits ? HOPELESS : QUEUED, CAUSE_QUOTA,
			"the namespace's quota does not allow the pod", message,
			"lower --memory, REPRO_KUBE_CPU or --jobs, or have the quota raised");
	}
	if (pattern_matches(&out_of_range, message))
		return foresee(
			why, HOPELESS, CAUSE_DENIED,
			"the namespace's LimitRange does not allow the pod", message,
			"lower or leave out --memory, REPRO_KUBE_MEMORY and REPRO_KUBE_CPU; the defaults are fitted to it");
	bool is_final = strstr(message, "forbidden") || strstr(message, "is invalid") ||
			strstr(message, "denied the request");

	return foresee(
		why, is_final ? HOPELESS : STRUGGLING, CAUSE_DENIED, "the cluster refuses the pod",
		message,
		"check the REPRO_KUBE_ variables, or ask the cluster's administrator about that rule");
}
