#include <sys/param.h>

#include "engine/kube/internal.h"
#include "wire/wire.h"

#define KNOCK_INTERVAL_MS 250

/* A sandbox that is a Job. */
struct job_sandbox {
	struct sandbox sandbox;
	struct job job;
	enum step step; /* the container that the channel leads to */
	struct channel channel;
	struct str early; /* what the guest said right after its welcome */
};

static struct job_sandbox *job_sandbox_of(struct sandbox *sandbox)
{
	return (struct job_sandbox *)sandbox;
}

int kube_send(struct sandbox *sandbox, struct blob bytes, struct patience patience,
	      struct error *err)
{
	return channel_send(&job_sandbox_of(sandbox)->channel, bytes, patience, err);
}

int kube_receive(struct str *out, struct sandbox *sandbox, struct patience patience,
		 struct error *err)
{
	struct job_sandbox *box = job_sandbox_of(sandbox);

	if (!box->early.len)
		return channel_receive(out, &box->channel, patience, err);
	str_add(out, box->early.data, box->early.len);
	str_clear(&box->early);
	return 0;
}

/* The stream has broken. The guest ends well only when its input does, and we did not end that. */
static void find_end(struct sandbox_end *out, struct job_sandbox *box)
{
	channel_close(&out->last_words, &box->channel, SECONDS);
	job_await_end(&box->job, box->step);

	const struct step_status *step = &box->job.pod.steps[box->step];

	if (pod_was_evicted(&out->reason, &box->job.pod))
		return;
	if (step->exit_code) {
		/* With status 0, "OOMKilled" means only that one of its children was killed. */
		out->out_of_memory = streq(step->reason, "OOMKilled");
		set_owned(&out->last_words, xformat("%s %s", step->reason, step->message));
		return;
	}
	error_fill(&out->reason, ERROR_OTHER, "the connection to the pod was lost");
	error_add_detail(&out->reason, out->last_words);
	kubectl_explain(&out->reason, out->last_words ? out->last_words : "");
	if (out->reason.cause != CAUSE_DENIED)
		out->reason.cause = CAUSE_CONNECTION;
}

void kube_stop(struct sandbox_end *out, struct sandbox *sandbox)
{
	struct job_sandbox *box = job_sandbox_of(sandbox);

	if (out)
		find_end(out, box);
	channel_close(NULL, &box->channel, 0);
	job_delete(&box->job);
	str_clear(&box->early);
	free(box);
}

static int attach(struct job_sandbox *box, enum step step, struct error *err)
{
	if (job_await(&box->job, step, err) < 0)
		return -1;
	channel_close(NULL, &box->channel, 0);
	box->step = step;
	return kubectl_open(&box->channel, box->job.kube,
			    WORDS("attach", box->job.pod.name, "--container", step_name(step),
				  "--stdin", "--quiet"),
			    err);
}

/* See GUEST_AWAITS_KNOCK. */
static int knock(struct job_sandbox *box, struct error *err)
{
	struct patience patience = patience_for(CALL_PATIENCE_MS, box->sandbox.engine->cancel);
	struct str *heard = &box->early;
	const char *welcome;

	while (!heard->len) {
		if (channel_send(&box->channel, (struct blob){ GUEST_KNOCK, 1 }, patience, err) < 0)
			return -1;
		if (channel_receive(heard, &box->channel,
				    patience_for(KNOCK_INTERVAL_MS, patience.cancel), err) == 0)
			break;
		/* A knock that came before kubectl had attached gets no echo. */
		if (err->code != ERROR_TIMEOUT || now_ms() >= patience.deadline)
			return -1;
	}
	error_clear(err);
	if (channel_send(&box->channel, (struct blob){ GUEST_WELCOME, 1 }, patience, err) < 0)
		return -1;
	while (!(welcome = memchr(heard->data, *GUEST_WELCOME, heard->len)))
		if (channel_receive(heard, &box->channel, patience, err) < 0)
			return -1;
	str_drop_front(heard, (size_t)(welcome - heard->data) + 1);
	return 0;
}

/* Send the guest, and wait for kubectl to end, which it does with the container. */
static int deliver(struct job_sandbox *box, const struct sandbox_spec *spec, struct error *err)
{
	struct patience patience = patience_for(CALL_PATIENCE_MS, box->sandbox.engine->cancel);
	auto_str struct str ignored = { 0 };
	auto_free char *said = NULL;

	if (attach(box, STEP_DELIVER, err) < 0 || job_extend(&box->job, err) < 0)
		return -1;
	if (box->job.pod.steps[STEP_DELIVER].state == STATE_ENDED)
		return 0; /* it failed, as the next wait will say */
	if (channel_send(&box->channel, spec->guest, patience, err) < 0)
		return -1;
	while (channel_receive(&ignored, &box->channel, patience, err) == 0)
		str_truncate(&ignored, 0);
	if (err->code != ERROR_OTHER)
		return -1;
	error_clear(err);
	if (channel_close(&said, &box->channel, SECONDS))
		return 0;
	job_await_end(&box->job, STEP_DELIVER);
	if (box->job.pod.steps[STEP_DELIVER].state == STATE_ENDED)
		return 0;
	error_fill(err, ERROR_OTHER, "%s", said ? said : _("the connection reset"));
	return kubectl_explain(err, said);
}

/* Connect to the guest that runs as `step`. */
static int enter(struct job_sandbox *box, enum step step, struct error *err)
{
	box->job.deadline = now_ms() + MAX(box->job.kube->settings.wait_ms, CALL_PATIENCE_MS);
	if (attach(box, step, err) < 0)
		return -1;
	return knock(box, err);
}

static int install(struct job_sandbox *box, const struct sandbox_spec *spec, struct error *err)
{
	if (enter(box, STEP_INSTALL, err) < 0 ||
	    spec->refill->run(spec->refill, &box->sandbox, err) < 0)
		return -1;
	channel_close(NULL, &box->channel, 5 * SECONDS);
	return 0;
}

static void explain_break(struct job_sandbox *box, struct error *err)
{
	struct sandbox_end end = { 0 };

	find_end(&end, box);

	auto_free char *last_words = end.last_words;

	if (end.reason.message) {
		error_move(err, &end.reason);
		return;
	}
	error_fill(err, ERROR_OTHER, "the pod's %s step ended: %s", step_name(box->step),
		   last_words);
	if (end.out_of_memory) {
		error_add_advice(err, "raise --memory and REPRO_KUBE_MEMORY");
		error_blame(err, CAUSE_MEMORY);
	} else {
		error_add_advice(err, "check that the image has sh, head, wc, timeout and chmod");
		error_blame(err, CAUSE_SANDBOX);
	}
}

int kube_start(struct sandbox **out, struct engine *engine, const struct sandbox_spec *spec,
	       struct error *err)
{
	struct kube *kube = kube_of(engine);
	auto_json json_t *manifest = NULL;

	if (manifest_for_sandbox(&manifest, kube, spec, err) < 0 ||
	    (spec->fills_store && kube_remember_store(kube, spec->store, err) < 0))
		return -1;
	struct job_sandbox *box = xcalloc(1, sizeof(*box));

	*box = (struct job_sandbox){ .sandbox.engine = engine,
				     .job = { .kube = kube, .progress = spec->progress },
				     .step = STEP_DELIVER };
	if (job_create(&box->job, manifest, err) == 0 && deliver(box, spec, err) == 0 &&
	    (!spec->refill || install(box, spec, err) == 0) && enter(box, STEP_GUEST, err) == 0) {
		*out = &box->sandbox;
		return 0;
	}
	if (!err->cause)
		explain_break(box, err);
	kube_stop(NULL, &box->sandbox);
	return -1;
}
