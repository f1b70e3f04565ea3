#include <sys/param.h>

#include "engine/kube/internal.h"
#include "wire/wire.h"

#define KNOCK_INTERVAL_MS 250

struct pod {
	struct sandbox sandbox;
	struct job job;
	const char *step; /* the container that the channel leads to */
	struct channel channel;
	struct str early; /* what the guest said right after its welcome */
};

static struct pod *pod_of(struct sandbox *sandbox)
{
	return (struct pod *)sandbox;
}

int kube_send(struct sandbox *sandbox, struct blob bytes, struct patience patience,
	      struct error *err)
{
	return channel_send(&pod_of(sandbox)->channel, bytes, patience, err);
}

int kube_receive(struct str *out, struct sandbox *sandbox, struct patience patience,
		 struct error *err)
{
	struct pod *pod = pod_of(sandbox);

	if (!pod->early.len)
		return channel_receive(out, &pod->channel, patience, err);
	str_add(out, pod->early.data, pod->early.len);
	str_clear(&pod->early);
	return 0;
}

/* The stream has broken. The guest ends well only when its input does, and we did not end that. */
static void find_end(struct sandbox_end *out, struct pod *pod)
{
	channel_close(&out->last_words, &pod->channel, SECONDS);
	job_await_end(&pod->job, pod->step);

	const json_t *ended = container_state(pod->job.pod, pod->step, "terminated");

	if (pod_was_evicted(&out->reason, pod->job.pod, pod->job.pod_is_gone))
		return;
	/* A container is also called that if only one of its children was killed. */
	out->out_of_memory = json_get_integer(ended, "exitCode") &&
			     streq(json_get_string(ended, "reason"), "OOMKilled");
	if (json_get_integer(ended, "exitCode")) {
		set_owned(&out->last_words, xformat("%s %s", json_get_text(ended, "reason"),
						    json_get_text(ended, "message")));
		return;
	}
	error_fill(&out->reason, ERROR_OTHER, "the connection to the pod was lost%s%s",
		   out->last_words ? ": " : "", out->last_words ? out->last_words : "");
	kubectl_explain(&out->reason);
	out->reason.cause = out->reason.cause == CAUSE_DENIED ? CAUSE_DENIED : CAUSE_CONNECTION;
}

void kube_stop(struct sandbox_end *out, struct sandbox *sandbox)
{
	struct pod *pod = pod_of(sandbox);

	if (out)
		find_end(out, pod);
	channel_close(NULL, &pod->channel, 0);
	job_delete(&pod->job);
	str_clear(&pod->early);
	free(pod);
}

static int attach(struct pod *pod, const char *step, struct error *err)
{
	if (job_await(&pod->job, step, err) < 0)
		return -1;
	channel_close(NULL, &pod->channel, 0);
	pod->step = step;
	return kubectl_open(
		&pod->channel, pod->job.kube,
		WORDS("attach", job_pod_name(&pod->job), "--container", step, "--stdin", "--quiet"),
		err);
}

/* See GUEST_AWAITS_KNOCK. */
static int knock(struct pod *pod, struct error *err)
{
	struct patience patience = patience_for(CALL_PATIENCE_MS, pod->sandbox.engine->cancel);
	struct str *heard = &pod->early;
	const char *welcome;

	while (!heard->len) {
		if (channel_send(&pod->channel, (struct blob){ GUEST_KNOCK, 1 }, patience, err) <
			    0 ||
		    (channel_receive(heard, &pod->channel,
				     patience_for(KNOCK_INTERVAL_MS, patience.cancel), err) < 0 &&
		     (err->code != ERROR_TIMEOUT || now_ms() >= patience.deadline)))
			return -1;
	}
	error_clear(err);
	if (channel_send(&pod->channel, (struct blob){ GUEST_WELCOME, 1 }, patience, err) < 0)
		return -1;
	while (!(welcome = memchr(heard->data, *GUEST_WELCOME, heard->len)))
		if (channel_receive(heard, &pod->channel, patience, err) < 0)
			return -1;
	str_drop_front(heard, (size_t)(welcome - heard->data) + 1);
	return 0;
}

/* Send it, and wait for kubectl to end, which it does with the container. */
static int deliver(struct pod *pod, const struct sandbox_spec *spec, struct error *err)
{
	struct patience patience = patience_for(CALL_PATIENCE_MS, pod->sandbox.engine->cancel);
	auto_str struct str ignored = { 0 };
	auto_free char *said = NULL;

	if (attach(pod, STEP_DELIVER, err) < 0 || job_extend(&pod->job, err) < 0)
		return -1;
	if (container_state(pod->job.pod, STEP_DELIVER, "terminated"))
		return 0; /* it failed, as the next wait will say */
	if (channel_send(&pod->channel, spec->guest, patience, err) < 0)
		return -1;
	while (channel_receive(&ignored, &pod->channel, patience, err) == 0)
		str_truncate(&ignored, 0);
	if (err->code != ERROR_OTHER)
		return -1;
	error_clear(err);
	if (channel_close(&said, &pod->channel, SECONDS))
		return 0;
	job_await_end(&pod->job, STEP_DELIVER);
	if (container_state(pod->job.pod, STEP_DELIVER, "terminated"))
		return 0;
	error_fill(err, ERROR_OTHER, "%s", said ? said : "the connection reset");
	return kubectl_explain(err);
}

static int enter(struct pod *pod, const char *step, struct error *err)
{
	pod->job.deadline = now_ms() + MAX(pod->job.kube->settings.wait_ms, CALL_PATIENCE_MS);
	return attach(pod, step, err) < 0 ? -1 : knock(pod, err);
}

static int install(struct pod *pod, const struct sandbox_spec *spec, struct error *err)
{
	if (enter(pod, STEP_INSTALL, err) < 0 ||
	    spec->refill->run(spec->refill, &pod->sandbox, err) < 0)
		return -1;
	channel_close(NULL, &pod->channel, 5 * SECONDS);
	return 0;
}

static void explain_break(struct pod *pod, struct error *err)
{
	struct sandbox_end end = { 0 };

	find_end(&end, pod);
	if (end.reason.message) {
		error_move(err, &end.reason);
	} else {
		error_fill(err, ERROR_OTHER, "the pod's %s step ended: %s", pod->step,
			   end.last_words);
		error_add_advice(
			err, end.out_of_memory
				     ? "raise --memory and REPRO_KUBE_MEMORY"
				     : "check that the image has sh, head, wc, timeout and chmod");
		error_blame(err, end.out_of_memory ? CAUSE_MEMORY : CAUSE_SANDBOX);
	}
	free(end.last_words);
}

int kube_start(struct sandbox **out, struct engine *engine, const struct sandbox_spec *spec,
	       struct error *err)
{
	struct kube *kube = kube_of(engine);
	auto_json json_t *manifest = NULL;

	if (manifest_for_sandbox(&manifest, kube, spec, err) < 0 ||
	    (spec->fills_store && kube_remember_store(kube, spec->store, err) < 0))
		return -1;
	struct pod *pod = xcalloc(1, sizeof(*pod));

	*pod = (struct pod){ .sandbox.engine = engine,
			     .job = { kube, .progress = spec->progress },
			     .step = STEP_DELIVER };
	if (job_create(&pod->job, manifest, err) == 0 && deliver(pod, spec, err) == 0 &&
	    (!spec->refill || install(pod, spec, err) == 0) && enter(pod, STEP_GUEST, err) == 0) {
		*out = &pod->sandbox;
		return 0;
	}
	if (!err->cause)
		explain_break(pod, err);
	kube_stop(NULL, &pod->sandbox);
	return -1;
}
