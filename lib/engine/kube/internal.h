/* Shared by the files of the Kubernetes engine. */
#pragma once

#include "base/json.h"
#include "engine/channel.h"
#include "engine/kube/kube.h"
#include "engine/kube/rules.h"
#include "engine/kube/status.h"

#define KUBE_LABEL "repro.dev/sandbox"
#define CALL_PATIENCE_MS (60 * SECONDS)

struct kube_settings {
	struct strv options;   /* for every kubectl */
	json_t *pod;	       /* the fields of a pod's spec that they set */
	const char *namespace; /* NULL for the context's */
	/* If the operator set none, these two are 0 until kube_connect() gives them defaults. */
	int64_t cpu; /* in thousandths */
	int64_t memory;
	int64_t disk; /* for a pod with packages, in a namespace that limits it */
	int64_t wait_ms, ttl_ms;
};

struct kube {
	struct engine engine;
	struct kube_settings settings;
	struct namespace_rules rules;
	bool rules_are_hidden; /* the role may not list them all */
	bool uses_pod_account; /* we run in a pod, and have no kubeconfig */
	bool reads_kuberc;     /* kubectl is left to apply the user's preferences */
};

static inline struct kube *kube_of(struct engine *engine)
{
	return (struct kube *)engine;
}

/* settings.c. Clear `out` either way. */
int kube_settings_load(struct kube_settings *out, struct error *err);
void kube_settings_clear(struct kube_settings *settings);

/* connect.c: reach the cluster, learn the namespace's rules, and fit our defaults to them. */
int kube_connect(struct kube *, struct error *err);

/* kubectl.c */
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* `out` and `input` may be NULL. */
int kubectl(struct str *out, const struct kube *, const char *const *words, const json_t *input,
	    int cancel, struct error *err);
int kubectl_json(json_t **out, const struct kube *, const char *const *words, int cancel,
		 struct error *err);
int kubectl_open(struct channel *out, const struct kube *, const char *const *words,
		 struct error *err);
/*
 * For the end of WORDS(): `option`, which is a --request-timeout, or NULL where that cannot be
 * used. It would make kubectl forget a pod's login, and turn to localhost:8080.
 */
const char *kubectl_timeout(const struct kube *, const char *option);
/* Give the cause and the advice for an error that has kubectl's words. Returns -1. */
int kubectl_explain(struct error *err);

/* manifest.c */
int manifest_for_sandbox(json_t **out, const struct kube *, const struct sandbox_spec *,
			 struct error *err);
/* One that does nothing but have the image pulled. */
json_t *manifest_for_pull(const struct kube *, const char *reference);
/* One with every step and volume that a sandbox can have, which no node is to run. */
int manifest_for_admission(json_t **out, const struct kube *, const char *reference,
			   struct error *err);

/* job.c */
struct job {
	struct kube *kube;
	struct progress *progress; /* may be NULL */
	char *name;		   /* NULL until it may exist */
	json_t *pod;		   /* as last seen; NULL until there is one */
	bool pod_is_gone;
	struct channel watch;
	struct str events;
	int64_t deadline;
};

int job_create(struct job *, json_t *manifest, struct error *err);
const char *job_pod_name(const struct job *);
/* Wait until the cluster has admitted the pod. A quota that is full for now is ERROR_PASSING. */
int job_await_admission(struct job *, struct error *err);
/* Wait until that container has started, or has ended. */
int job_await(struct job *, const char *container, struct error *err);
/* Lift the deadline that it has for starting. */
int job_extend(struct job *, struct error *err);
/* Take in what becomes of the pod, until that container ends or a few seconds pass. */
void job_await_end(struct job *, const char *container);
void job_delete(struct job *);

/* sandbox.c */
int kube_start(struct sandbox **out, struct engine *, const struct sandbox_spec *,
	       struct error *err);
int kube_send(struct sandbox *, struct blob, struct patience, struct error *err);
int kube_receive(struct str *out, struct sandbox *, struct patience, struct error *err);
void kube_stop(struct sandbox_end *out, struct sandbox *);

/* kube.c: note that this user has built that store's environment here */
int kube_remember_store(const struct kube *, const char *store, struct error *err);
