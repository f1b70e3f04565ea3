#include "engine/kube/status.h"

#include "base/pattern.h"
#include "engine/kube/rules.h"

/* Fill `why`. `what` and `advice` are translated, and `detail` is the cluster's or is empty. */
static void explain(struct error *why, enum cause cause, const char *what, const char *detail,
		    const char *advice)
{
	error_fill(why, ERROR_OTHER, "%s%s%.600s", what, *detail ? ": " : "", detail);
	error_add_advice(why, "%s", advice);
	error_blame(why, cause);
}

bool pod_was_evicted(struct error *why, const struct pod *pod)
{
	if (!pod->failed_by_node && !pod->is_disrupted && !pod->is_deleted)
		return false;
	explain(why, CAUSE_EVICTED,
		pod->failed_by_node || pod->names_disruption ? _("the cluster evicted the pod")
							     : _("the pod was deleted"),
		pod->eviction_message,
		_("run again; if it keeps happening, choose other nodes with REPRO_KUBE_NODE_SELECTOR"));
	return true;
}

bool pod_has_sidecar(struct error *why, const struct pod *pod)
{
	if (!pod->has_sidecar)
		return false;
	explain(why, CAUSE_SANDBOX, _("the cluster added a sidecar to the pod"), "",
		_("use a namespace in which none is injected"));
	return true;
}

static enum outlook pull_outlook(struct error *why, const struct step_status *step)
{
	static struct pattern absent = { .source = "(?i)not found|manifest unknown|name unknown" };
	static struct pattern denied = {
		.source = "(?i)unauthorized|denied|forbidden|authorization failed"
	};

	if (strstr(step->message, "no match for platform")) {
		explain(why, CAUSE_PULL, _("the image is for another processor than the node's"),
			step->message,
			_("choose other nodes with REPRO_KUBE_NODE_SELECTOR, or another image"));
		return HOPELESS;
	}
	explain(why, CAUSE_PULL, _("the node cannot pull the image"), step->message,
		_("give a mirror that the nodes can reach with --mirror, or a login with REPRO_KUBE_PULL_SECRET"));
	if (pattern_matches(&absent, step->message)) {
		error_add_advice(why, "check its name");
		why->code = ERROR_NOT_FOUND;
		return HOPELESS;
	}
	if (pattern_matches(&denied, step->message) || streq(step->reason, "InvalidImageName"))
		return HOPELESS;
	return STRUGGLING;
}

/* Leaves `why` alone if the step is on its way. */
static enum outlook step_outlook(struct error *why, const struct pod *pod, enum step which)
{
	const struct step_status *step = &pod->steps[which];
	bool cannot_start = step->state == STATE_WAITING && strstr(step->reason, "Error");

	if (strstr(step->reason, "Image"))
		return pull_outlook(why, step);
	if (!step->exit_code && !cannot_start)
		return ON_ITS_WAY;
	if (step->exit_code && which == STEP_DELIVER)
		explain(why, CAUSE_SANDBOX, _("the guest could not be put into the pod"),
			step->message, _("use an image that has sh, head, wc, timeout and chmod"));
	else
		explain(why, CAUSE_SANDBOX, _("a container of the pod failed"),
			*step->message ? step->message : step->reason,
			_("run 'repro doctor --engine kubernetes'"));
	return step->exit_code ? HOPELESS : STRUGGLING;
}

static void explain_unschedulable(struct error *why, const char *message)
{
	bool lacks_gpu = strstr(message, "Insufficient nvidia.com/gpu");

	explain(why, lacks_gpu ? CAUSE_GPU : CAUSE_UNSCHEDULABLE, _("no node takes the pod"),
		message, _("check REPRO_KUBE_NODE_SELECTOR and REPRO_KUBE_TOLERATIONS"));
	if (strstr(message, "Insufficient"))
		error_add_advice(
			why,
			"if others are using the nodes, raise REPRO_KUBE_WAIT; or ask for less with REPRO_KUBE_CPU, --memory or --gpus");
}

enum outlook pod_outlook(struct error *why, const struct pod *pod, enum step step)
{
	if (pod->is_unschedulable) {
		explain_unschedulable(why, pod->scheduler_message);
		return QUEUED;
	}
	for (enum step each = 0; pod->exists && each <= step; each++) {
		enum outlook outlook = step_outlook(why, pod, each);

		if (outlook != ON_ITS_WAY)
			return outlook;
	}
	explain(why, CAUSE_ENGINE,
		pod->exists ? _("the pod has not started") : _("the Job has no pod"), "",
		_("look at the namespace's events, or raise REPRO_KUBE_WAIT for a large image"));
	return ON_ITS_WAY;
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

static bool is_out_of_range(const char *message)
{
	static struct pattern words = {
		.source =
			"usage per (?:Container|Pod)|limit to request ratio|resources\\.requests: Invalid"
	};

	return pattern_matches(&words, message);
}

bool refusal_is_about_size(const char *message)
{
	return strstr(message, "quota") || strstr(message, "LimitRange") ||
	       is_out_of_range(message);
}

enum outlook refusal_outlook(struct error *why, const char *message)
{
	static struct pattern is_final = { .source = "forbidden|is invalid|denied the request" };

	if (strstr(message, "quota")) {
		bool never_fits = strstr(message, "must specify") || exceeds_whole_quota(message);

		explain(why, CAUSE_QUOTA, _("the namespace's quota does not allow the pod"),
			message,
			_("lower --memory, REPRO_KUBE_CPU or --jobs, or have the quota raised"));
		return never_fits ? HOPELESS : QUEUED;
	}
	if (is_out_of_range(message)) {
		explain(why, CAUSE_DENIED, _("the namespace's LimitRange does not allow the pod"),
			message,
			_("lower or leave out --memory, REPRO_KUBE_MEMORY and REPRO_KUBE_CPU; the defaults are fitted to it"));
		return HOPELESS;
	}
	explain(why, CAUSE_DENIED, _("the cluster refuses the pod"), message,
		_("check the REPRO_KUBE_ variables, or ask the cluster's administrator about that rule"));
	return pattern_matches(&is_final, message) ? HOPELESS : STRUGGLING;
}
