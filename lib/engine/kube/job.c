#include <inttypes.h>
#include <sys/param.h>
#include <sys/random.h>

#include "base/units.h"
#include "engine/kube/internal.h"

/* A Job tells why it has no pod only in its events, which are asked for this often. */
#define EVENTS_INTERVAL_MS (3 * SECONDS)
/* The kubelet tries again after 10 and after 20 seconds. */
#define STRUGGLE_MS (45 * SECONDS)
#define END_PATIENCE_MS (8 * SECONDS)
#define ADMISSION_PATIENCE_MS (30 * SECONDS)
#define MOST_BROKEN_WATCHES 3
#define LARGEST_EVENT (4 * MIB)
/* Past the longest --timeout. From here on the guest ends by itself when we are gone. */
#define RUNNING_DEADLINE "{\"spec\":{\"activeDeadlineSeconds\":2700000}}"

int job_create(struct job *job, json_t *manifest, struct error *err)
{
	json_t *template = json_object_get(json_object_get(manifest, "spec"), "template");
	uint64_t salt = (uint64_t)now_ms();

	if (getrandom(&salt, sizeof(salt), 0) < 0)
		salt ^= (uint64_t)gettid() << 40;
	job->name = xformat("repro-%016" PRIx64, salt);
	job->deadline = now_ms() + job->kube->settings.wait_ms;
	json_object_set_new(
		manifest, "metadata",
		json_pack("{ss s{ss}}", "name", job->name, "labels", KUBE_LABEL, job->name));
	json_object_set_new(
		template, "metadata",
		json_pack("{s{ss ss} s{ss ss ss}}", "labels", KUBE_LABEL, job->name,
			  /* No sidecar is wanted, nor an autoscaler's eviction in mid-run. */
			  "sidecar.istio.io/inject", "false", "annotations", "linkerd.io/inject",
			  "disabled", "karpenter.sh/do-not-disrupt", "true",
			  "cluster-autoscaler.kubernetes.io/safe-to-evict", "false"));
	return kubectl(NULL, job->kube, WORDS("create", "--validate=false", "--filename=-"),
		       manifest, job->kube->engine.cancel, err);
}

const char *job_pod_name(const struct job *job)
{
	return json_get_text(json_object_get(job->pod, "metadata"), "name");
}

static void take_events(struct job *job)
{
	for (const char *end; (end = memchr(str_text(&job->events), '\n', job->events.len));) {
		auto_json json_t *event =
			json_loadb(job->events.data, (size_t)(end - job->events.data), 0, NULL);
		json_t *pod = json_object_get(event, "object");

		if (streq(json_get_string(pod, "kind"), "Pod")) {
			json_assign(&job->pod, pod);
			job->pod_is_gone |= streq(json_get_string(event, "type"), "DELETED");
		}
		str_drop_front(&job->events, (size_t)(end - job->events.data) + 1);
	}
}

/* A new watch does not tell of a deletion that came before it. */
static int check_pod_exists(struct job *job, struct error *err)
{
	auto_str struct str found = { 0 };

	if (kubectl(&found, job->kube,
		    WORDS("get", "pod", job_pod_name(job), "--ignore-not-found", "--output=name"),
		    NULL, job->kube->engine.cancel, err) < 0)
		return -1;
	job->pod_is_gone |= !found.len;
	return 0;
}

/* Wait for news of the pod. Having none by `until` is no failure. */
static int watch(struct job *job, int64_t until, struct error *err)
{
	auto_free char *selector = xformat("--selector=" KUBE_LABEL "=%s", job->name), *said = NULL;

	if (!job->watch.pid &&
	    kubectl_open(&job->watch, job->kube,
			 WORDS("get", "pods", selector, "--watch", "--output-watch-events",
			       "--output=json",
			       kubectl_timeout(job->kube, "--request-timeout=10m")),
			 err) < 0)
		return -1;
	if (channel_receive(&job->events, &job->watch,
			    (struct patience){ until, job->kube->engine.cancel }, err) == 0 &&
	    job->events.len < LARGEST_EVENT) {
		take_events(job);
		return 0;
	}
	if (err->code == ERROR_TIMEOUT || err->code == ERROR_CANCELLED)
		return pause_for(0, job->kube->engine.cancel, err);
	bool ended_well = channel_close(&said, &job->watch, SECONDS);

	str_truncate(&job->events, 0);
	error_clear(err);
	if (!ended_well) {
		error_fill(err, ERROR_OTHER, "cannot follow the pod: %s",
			   said ? said : "the connection reset");
		return kubectl_explain(err);
	}
	/* Servers end a watch now and then. */
	return job->pod && check_pod_exists(job, err) < 0
		       ? -1
		       : pause_for(SECONDS / 2, job->kube->engine.cancel, err);
}

/* NULL if there is none. Trouble in asking only means that the wait has no better explanation. */
static json_t *last_event(const struct job *job, const char *name, const char *condition)
{
	auto_free char *selector =
		xformat("--field-selector=involvedObject.name=%s,%s", name, condition);
	auto_error struct error ignored = { 0 };
	auto_json json_t *list = NULL;

	kubectl_json(&list, job->kube,
		     WORDS("get", "events", selector, "--sort-by=lastTimestamp", "--output=json"),
		     job->kube->engine.cancel, &ignored);
	const json_t *events = json_object_get(list, "items");

	return json_incref(json_array_get(events, json_array_size(events) - 1));
}

/* Why the container has not started. Only with `may_ask` is a refusal of the pod looked for. */
static enum outlook foresee_pod(struct error *why, const struct job *job, const char *container,
				bool may_ask)
{
	auto_json json_t *refusal =
		!job->pod && may_ask ? last_event(job, job->name, "reason=FailedCreate") : NULL;

	if (!refusal)
		return pod_outlook(why, job->pod, container);
	enum outlook outlook = refusal_outlook(why, json_get_text(refusal, "message"));
	bool is_about_size = why->cause == CAUSE_QUOTA || strstr(why->message, "LimitRange");

	if (outlook == HOPELESS && is_about_size && job->kube->rules_are_hidden)
		error_add_advice(
			why,
			"have contrib/kubernetes.yml applied again: pods are fitted to limitranges and resourcequotas only if you may list them");
	return outlook;
}

int job_await_admission(struct job *job, struct error *err)
{
	int64_t give_up = now_ms() + ADMISSION_PATIENCE_MS;
	auto_error struct error why = { 0 };

	for (;;) {
		if (watch(job, now_ms() + SECONDS, err) < 0)
			return -1;
		error_clear(err);
		if (job->pod)
			return pod_has_sidecar(err, job->pod) ? -1 : 0;
		enum outlook outlook = foresee_pod(&why, job, STEP_DELIVER, true);

		if (outlook == QUEUED)
			why.code = ERROR_PASSING;
		if (outlook == QUEUED || outlook == HOPELESS || now_ms() >= give_up)
			return error_move(err, &why);
	}
}

/* The status goes on telling of the last failure while another try downloads gigabytes. */
static bool is_pulling(const struct job *job)
{
	auto_json json_t *event =
		job->pod ? last_event(job, job_pod_name(job), "reason!=BackOff") : NULL;

	return streq(json_get_string(event, "reason"), "Pulling");
}

static bool has_started(const struct job *job, const char *container)
{
	return container_state(job->pod, container, "running") ||
	       container_state(job->pod, container, "terminated");
}

static void tell(const struct job *job, char **told, const char *doing)
{
	if (!job->progress || (doing ? streq(*told, doing) : !*told))
		return;
	job->progress->update(job->progress, doing, 0, 0);
	set_owned(told, doing ? xstrdup(doing) : NULL);
}

int job_await(struct job *job, const char *container, struct error *err)
{
	int64_t began = now_ms(), give_up = job->deadline;
	auto_error struct error why = { 0 };
	auto_free char *told = NULL;

	for (int broken = 0; !pod_was_evicted(&why, job->pod, job->pod_is_gone) &&
			     !pod_has_sidecar(&why, job->pod);) {
		if (has_started(job, container)) {
			tell(job, &told, NULL);
			return 0;
		}
		enum outlook outlook =
			foresee_pod(&why, job, container, now_ms() >= began + EVENTS_INTERVAL_MS);

		if (outlook != STRUGGLING || (now_ms() >= give_up && is_pulling(job)))
			give_up = job->deadline;
		if (outlook == STRUGGLING)
			give_up = MIN(give_up, now_ms() + STRUGGLE_MS);
		if (outlook == HOPELESS)
			break;
		if (now_ms() >= give_up) {
			error_add_context(&why, "gave up after %s",
					  duration_text(now_ms() - began).text);
			break;
		}
		if (outlook != ON_ITS_WAY)
			tell(job, &told, why.message);
		broken = watch(job, MIN(give_up, now_ms() + EVENTS_INTERVAL_MS), err) < 0
				 ? broken + 1
				 : 0;
		if (broken && (err->cause != CAUSE_CONNECTION || broken == MOST_BROKEN_WATCHES ||
			       pause_for(SECONDS, job->kube->engine.cancel, err) < 0))
			return -1;
	}
	tell(job, &told, NULL);
	return error_move(err, &why);
}

int job_extend(struct job *job, struct error *err)
{
	return kubectl(
		NULL, job->kube,
		WORDS("patch", "job", job->name, "--type=merge", "--patch", RUNNING_DEADLINE), NULL,
		job->kube->engine.cancel, err);
}

void job_await_end(struct job *job, const char *container)
{
	int64_t until = now_ms() + END_PATIENCE_MS;
	auto_error struct error trouble = { 0 };

	/* After a long run the watch may have broken long ago, and is started once more. */
	for (int broken = 0; broken < 2 && now_ms() < until &&
			     !container_state(job->pod, container, "terminated") &&
			     !pod_was_evicted(&trouble, job->pod, job->pod_is_gone);)
		broken += watch(job, until, &trouble) < 0;
}

/* If this fails, the Job's deadline and time to live see to it. */
void job_delete(struct job *job)
{
	auto_error struct error ignored = { 0 };

	channel_close(NULL, &job->watch, 0);
	if (job->name)
		kubectl(NULL, job->kube,
			WORDS("delete", "job", job->name, "--wait=false", "--ignore-not-found"),
			NULL, -1, &ignored);
	free(job->name);
	json_decref(job->pod);
	str_clear(&job->events);
}
