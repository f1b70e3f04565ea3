/* Shared by the files of the Kubernetes engine. */
#pragma once

#include "base/map.h"
#include "engine/channel.h"
#include "engine/kube/kube.h"
#include "engine/kube/rules.h"
#include "engine/kube/status.h"

#define KUBE_LABEL "repro.dev/sandbox"
#define CALL_PATIENCE_MS (60 * SECONDS)

/* A taint that our pods put up with. `value` and `effect` are empty to mean any. */
struct toleration {
	char *key, *value, *effect;
};

/* What the operator's REPRO_KUBE_ variables say. */
struct kube_settings {
	struct strv options;			 /* for every kubectl */
	const char *namespace;			 /* NULL for the context's */
	const char *pull_secret, *runtime_class; /* may be NULL */
	const char *store_claim;		 /* the volume of the package store; may be NULL */
	struct map node_selector;
	struct toleration *tolerations;
	size_t toleration_count;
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

/* The cluster behind an engine that kube_open() made. */
static inline struct kube *kube_of(struct engine *engine)
{
	return (struct kube *)engine;
}

/* ---- settings.c */

/* Read the operator's variables. `out` must be cleared even if this fails. */
int kube_settings_load(struct kube_settings *out, struct error *err);
/* Free what the settings own. */
void kube_settings_clear(struct kube_settings *settings);

/* ---- connect.c */

/* Reach the cluster, learn the namespace's rules, and fit our defaults to them. */
int kube_connect(struct kube *kube, struct error *err);

/* ---- kubectl.c */

/* The arguments of one kubectl command. */
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* Run kubectl to its end, and append what it prints to `out`. `out` and `input` may be NULL. */
int kubectl(struct str *out, const struct kube *kube, const char *const *words, const json_t *input,
	    int cancel, struct error *err);
/* Run kubectl to its end, and parse what it prints. The caller owns *out. */
int kubectl_json(json_t **out, const struct kube *kube, const char *const *words, int cancel,
		 struct error *err);
/* Start kubectl, with a channel to its standard input and output. */
int kubectl_open(struct channel *out, const struct kube *kube, const char *const *words,
		 struct error *err);
/*
 * For the end of WORDS(): `option`, which is a --request-timeout, or NULL where that cannot be
 * used. It would make kubectl forget a pod's login, and turn to localhost:8080.
 */
const char *kubectl_timeout(const struct kube *kube, const char *option);
/*
 * Give `err` the cause and the advice that kubectl's last words call for. `said` is NULL if a
 * stream ended with no word, which counts as a lost connection. Returns -1.
 */
int kubectl_explain(struct error *err, const char *said);

/* ---- manifest.c. The caller owns each Job, and job_create() gives it its name. */

/* The Job of a sandbox. */
int manifest_for_sandbox(json_t **out, const struct kube *kube, const struct sandbox_spec *spec,
			 struct error *err);
/* A Job that does nothing but have the image pulled. */
json_t *manifest_for_pull(const struct kube *kube, const char *reference);
/* A Job with every step and volume that a sandbox can have, which no node is to run. */
int manifest_for_admission(json_t **out, const struct kube *kube, const char *reference,
			   struct error *err);
/* Give a Job its name, and the labels by which it and its pod are found. */
void manifest_set_name(json_t *manifest, const char *name);

/* ---- job.c */

struct job {
	struct kube *kube;
	struct progress *progress; /* may be NULL */
	char *name;		   /* NULL until it may exist */
	struct pod pod;		   /* as last seen */
	struct channel watch;
	struct str watched; /* what the watch has printed since its last whole line */
	int64_t deadline;
};

/* Name the manifest, and create its Job. job_delete() must follow even if this fails. */
int job_create(struct job *job, json_t *manifest, struct error *err);
/* Wait until the cluster has admitted the pod. A quota that is full for now is ERROR_PASSING. */
int job_await_admission(struct job *job, struct error *err);
/* Wait until that step has started, or has ended. */
int job_await(struct job *job, enum step step, struct error *err);
/* Lift the deadline that the Job has for starting. */
int job_extend(struct job *job, struct error *err);
/* Take in what becomes of the pod, until that step ends or a few seconds pass. */
void job_await_end(struct job *job, enum step step);
/* Delete the Job from the cluster, and free what `job` owns. */
void job_delete(struct job *job);

/* ---- sandbox.c */

/* `start` of struct engine_ops. */
int kube_start(struct sandbox **out, struct engine *engine, const struct sandbox_spec *spec,
	       struct error *err);
/* `send` of struct engine_ops. */
int kube_send(struct sandbox *sandbox, struct blob bytes, struct patience patience,
	      struct error *err);
/* `receive` of struct engine_ops. */
int kube_receive(struct str *out, struct sandbox *sandbox, struct patience patience,
		 struct error *err);
/* `stop` of struct engine_ops. */
void kube_stop(struct sandbox_end *out, struct sandbox *sandbox);

/* ---- notes.c */

/* The file whose presence says that this cluster has `name`. `folder` is "images" or "stores". */
char *kube_note_path(const struct kube *kube, const char *folder, const char *name);
/* Note that this user has built that store's environment on this cluster. */
int kube_remember_store(const struct kube *kube, const char *store, struct error *err);
