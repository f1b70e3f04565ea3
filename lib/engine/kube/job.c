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
	uint64_t salt = (uint64_t)now_ms();

	if (getrandom(&salt, sizeof(salt), 0) < 0)
		salt ^= (uint64_t)gettid() << 40;
	job->name = xformat("repro-%016" PRIx64, salt);
	job->deadline = now_ms() + job->kube->settings.wait_ms;
	manifest_set_name(manifest, job->name);
	return kubectl(NULL, job->kube, WORDS("create", "--validate=false", "--filename=-"),
		       manifest, job->kube->engine.cancel, err);
}

/* Take in each whole line that the watch has printed. */
static void read_watch(struct job *job)
{
	const char *end;

	while ((end = memchr(str_text(&job->watched), '\n', job->watched.len))) {
		size_t len = (size_t)(end - job->watched.data);

		pod_follow_watch(&job->pod, job->watched.data, len);
		str_drop_front(&job->watched, len + 1);
	}
}

/* A new watch does not tell of a deletion that came before it. */
static int check_pod_exists(struct job *job, struct error *err)
{
	auto_str struct str found = { 0 };

	if (kubectl(&found, job->kube,
		    WORDS("get", "pod", job->pod.name, "--ignore-not-found", "--output=name"), NULL,
		    job->kube->engine.cancel, err) < 0)
		return -1;
	job->pod.is_deleted |= !found.len;
	return 0;
}

static int start_watch(struct job *job, struct error *err)
{
	auto_free char *selector = xformat("--selector=" KUBE_LABEL "=%s", job->name);

	return kubectl_open(&job->watch, job->kube,
			    WORDS("get", "pods", selector, "--watch", "--output-watch-events",
				  "--output=json",
				  kubectl_timeout(job->kube, "--request-timeout=10m")),
			    err);
}

/* Close a watch whose stream has ended. Servers end a watch now and then, which is no failure. */
static int close_watch(struct job *job, struct error *err)
{
	auto_free char *said = NULL;
	bool ended_well = channel_close(&said, &job->watch, SECONDS);

	str_truncate(&job->watched, 0);
	error_clear(err);
	if (!ended_well) {
		error_fill(err, ERROR_OTHER, "cannot follow the pod: %s",
			   said ? said : _("the connection reset"));
		return kubectl_explain(err, said);
	}
	if (job->pod.exists && check_pod_exists(job, err) < 0)
		return -1;
	return pause_for(SECONDS / 2, job->kube->engine.cancel, err);
}

/* Wait for news of the pod. Having none by `until` is no failure. */
static int watch(struct job *job, int64_t until, struct error *err)
{
	const struct patience patience = { .deadline = until, .cancel = job->kube->engine.cancel };

	if (!job->watch.pid && start_watch(job, err) < 0)
		return -1;
	if (channel_receive(&job->watched, &job->watch, patience, err) == 0 &&
	    job->watched.len < LARGEST_EVENT) {
		read_watch(job);
		return 0;
	}
	if (err->code == ERROR_TIMEOUT || err->code == ERROR_CANCELLED)
		return pause_for(0, patience.cancel, err);
	return close_watch(job, err);
}

/*
 * Find the last event about the object `name` that meets `condition`. Trouble in asking only means
 * that the wait has no better explanation.
 */
static void find_last_event(struct cluster_event *out, const struct job *job, const char *name,
			    const char *condition)
{
	auto_free char *selector =
		xformat("--field-selector=involvedObject.name=%s,%s", name, condition);
	auto_error struct error ignored = { 0 };
	auto_json json_t *list = NULL;

	kubectl_json(&list, job->kube,
		     WORDS("get", "events", selector, "--sort-by=lastTimestamp", "--output=json"),
		     job->kube->engine.cancel, &ignored);
	cluster_event_read_last(out, list);
}

/* Why the step has not started. Only with `may_ask` is a refusal of the pod looked for. */
static enum outlook job_outlook(struct error *why, const struct job *job, enum step step,
				bool may_ask)
{
	auto_cluster_event struct cluster_event refusal = { 0 };

	if (!job->pod.exists && may_ask)
		find_last_event(&refusal, job, job->name, "reason=FailedCreate");
	if (!refusal.message)
		return pod_outlook(why, &job->pod, step);

	enum outlook outlook = refusal_outlook(why, refusal.message);

	if (outlook == HOPELESS && job->kube->rules_are_hidden &&
	    refusal_is_about_size(refusal.message))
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
		if (job->pod.exists)
			return pod_has_sidecar(err, &job->pod) ? -1 : 0;

		enum outlook outlook = job_outlook(&why, job, STEP_DELIVER, true);

		if (outlook == QUEUED)
			why.code = ERROR_PASSING;
		if (outlook == QUEUED || outlook == HOPELESS || now_ms() >= give_up)
			return error_move(err, &why);
	}
}

/* The status goes on telling of the last failure while another try downloads gigabytes. */
static bool is_pulling(const struct job *job)
{
	auto_cluster_event struct cluster_event event = { 0 };

	if (job->pod.exists)
		find_last_event(&event, job, job->pod.name, "reason!=BackOff");
	return streq(event.reason, "Pulling");
}

static bool has_started(const struct job *job, enum step step)
{
	enum step_state state = job->pod.steps[step].state;

	return state == STATE_RUNNING || state == STATE_ENDED;
}

/* Show what the wait is for, unless *shown says that already. NULL takes it off the screen. */
static void show_wait(const struct job *job, char **shown, const char *reason)
{
	if (!job->progress || streq(*shown, reason) || (!*shown && !reason))
		return;
	job->progress->update(job->progress, reason, 0, 0);
	set_owned(shown, reason ? xstrdup(reason) : NULL);
}

/* As watch(), but a connection may break a few times in a row. *broken counts those. */
static int watch_with_retries(struct job *job, int64_t until, int *broken, struct error *err)
{
	if (watch(job, until, err) == 0) {
		*broken = 0;
		return 0;
	}
	if (err->cause != CAUSE_CONNECTION || ++*broken == MOST_BROKEN_WATCHES)
		return -1;
	return pause_for(SECONDS, job->kube->engine.cancel, err);
}

int job_await(struct job *job, enum step step, struct error *err)
{
	int64_t began = now_ms(), give_up = job->deadline;
	auto_error struct error why = { 0 };
	auto_free char *shown = NULL;
	int broken = 0;

	while (!pod_was_evicted(&why, &job->pod) && !pod_has_sidecar(&why, &job->pod)) {
		if (has_started(job, step)) {
			show_wait(job, &shown, NULL);
			return 0;
		}

		enum outlook outlook =
			job_outlook(&why, job, step, now_ms() >= began + EVENTS_INTERVAL_MS);

		/* A struggle gets a short time, which starts again while a pull is under way. */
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
			show_wait(job, &shown, why.message);
		if (watch_with_retries(job, MIN(give_up, now_ms() + EVENTS_INTERVAL_MS), &broken,
				       err) < 0)
			return -1;
	}
	show_wait(job, &shown, NULL);
	return error_move(err, &why);
}

int job_extend(struct job *job, struct error *err)
{
	return kubectl(
		NULL, job->kube,
		WORDS("patch", "job", job->name, "--type=merge", "--patch", RUNNING_DEADLINE), NULL,
		job->kube->engine.cancel, err);
}

void job_await_end(struct job *job, enum step step)
{
	int64_t until = now_ms() + END_PATIENCE_MS;
	auto_error struct error ignored = { 0 };

	/* After a long run the watch may have broken long ago, and is started once more. */
	for (int broken = 0; broken < 2 && now_ms() < until;) {
		if (job->pod.steps[step].state == STATE_ENDED ||
		    pod_was_evicted(&ignored, &job->pod))
			return;
		if (watch(job, until, &ignored) < 0)
			broken++;
	}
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
	pod_clear(&job->pod);
	str_clear(&job->watched);
}
