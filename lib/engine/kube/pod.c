#include "engine/kube/pod.h"

#include "engine/kube/rules.h"

const char *step_name(enum step step)
{
	static const char *const names[STEP_COUNT] = {
		[STEP_DELIVER] = "deliver", [STEP_INSTALL] = "install", [STEP_GUEST] = "guest"
	};

	return names[step];
}

/* The first object of `list` whose `key` has that value; NULL if there is none. */
static const json_t *find_by(const json_t *list, const char *key, const char *value)
{
	const json_t *item;
	size_t i;

	json_array_foreach(list, i, item)
		if (streq(json_get_string(item, key), value))
			return item;
	return NULL;
}

static struct step_status read_step(const json_t *pod_status, enum step step)
{
	static const char *const keys[] = { [STATE_WAITING] = "waiting",
					    [STATE_RUNNING] = "running",
					    [STATE_ENDED] = "terminated" };
	const char *list = step == STEP_GUEST ? "containerStatuses" : "initContainerStatuses";
	const json_t *status = find_by(json_object_get(pod_status, list), "name", step_name(step));
	const json_t *states = json_object_get(status, "state"), *details = NULL;
	enum step_state state = STATE_UNKNOWN;

	for (enum step_state each = STATE_WAITING; !details && each <= STATE_ENDED; each++) {
		details = json_object_get(states, keys[each]);
		if (details)
			state = each;
	}
	return (struct step_status){ .state = state,
				     .exit_code = json_get_integer(details, "exitCode"),
				     .reason = xstrdup(json_get_text(details, "reason")),
				     .message = xstrdup(json_get_text(details, "message")),
				     .image_id = xstrdup(json_get_text(status, "imageID")) };
}

static struct pod_resources read_resources(const json_t *container)
{
	const json_t *resources = json_object_get(container, "resources");
	const json_t *requests = json_object_get(resources, "requests");
	const json_t *limits = json_object_get(resources, "limits");

	return (struct pod_resources){
		.cpu_request = quantity_parse(json_get_string(requests, "cpu")),
		.cpu_limit = quantity_parse(json_get_string(limits, "cpu")),
		.memory_limit = quantity_parse(json_get_string(limits, "memory")),
		.disk_limit = quantity_parse(json_get_string(limits, "ephemeral-storage")),
	};
}

static void read_status(struct pod *pod, const json_t *status)
{
	const json_t *conditions = json_object_get(status, "conditions");
	const json_t *disruption = find_by(conditions, "type", "DisruptionTarget");
	const json_t *scheduled = find_by(conditions, "type", "PodScheduled");

	/* A node gives a reason. A container that fails does not. */
	pod->failed_by_node = streq(json_get_string(status, "phase"), "Failed") &&
			      json_get_string(status, "reason");
	pod->names_disruption = disruption;
	pod->is_disrupted = streq(json_get_string(disruption, "status"), "True");
	pod->eviction_message =
		xstrdup(json_get_text(pod->failed_by_node ? status : disruption, "message"));
	pod->is_unschedulable = streq(json_get_string(scheduled, "status"), "False");
	pod->scheduler_message = xstrdup(json_get_text(scheduled, "message"));
	for (enum step step = 0; step < STEP_COUNT; step++)
		pod->steps[step] = read_step(status, step);
}

void pod_read(struct pod *pod, const json_t *object)
{
	const json_t *metadata = json_object_get(object, "metadata");
	const json_t *spec = json_object_get(object, "spec");
	const json_t *containers = json_object_get(spec, "containers");

	pod_clear(pod);
	pod->exists = true;
	pod->name = xstrdup(json_get_text(metadata, "name"));
	pod->is_deleted = json_get_string(metadata, "deletionTimestamp");
	pod->has_sidecar =
		json_array_size(containers) > 1 ||
		find_by(json_object_get(spec, "initContainers"), "restartPolicy", "Always");
	pod->resources = read_resources(json_array_get(containers, 0));
	read_status(pod, json_object_get(object, "status"));
}

void pod_follow_watch(struct pod *pod, const char *line, size_t len)
{
	auto_json json_t *event = json_loadb(line, len, 0, NULL);
	const json_t *object = json_object_get(event, "object");
	bool was_deleted = pod->is_deleted;

	if (!streq(json_get_string(object, "kind"), "Pod"))
		return;
	pod_read(pod, object);
	if (was_deleted || streq(json_get_string(event, "type"), "DELETED"))
		pod->is_deleted = true;
}

void pod_clear(struct pod *pod)
{
	for (enum step step = 0; step < STEP_COUNT; step++) {
		free(pod->steps[step].reason);
		free(pod->steps[step].message);
		free(pod->steps[step].image_id);
	}
	free(pod->name);
	free(pod->eviction_message);
	free(pod->scheduler_message);
	*pod = (struct pod){ 0 };
}

void cluster_event_read_last(struct cluster_event *out, const json_t *list)
{
	const json_t *events = json_object_get(list, "items");
	const json_t *last = json_array_get(events, json_array_size(events) - 1);

	if (!last)
		return;
	out->reason = xstrdup(json_get_text(last, "reason"));
	out->message = xstrdup(json_get_text(last, "message"));
}

void cluster_event_clear(struct cluster_event *event)
{
	free(event->reason);
	free(event->message);
}
