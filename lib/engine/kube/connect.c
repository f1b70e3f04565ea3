/* The first calls to a cluster: where Jobs will go, and what that namespace allows. */
#include "base/file.h"
#include "engine/kube/internal.h"

/* Where the kubelet puts a pod's login. */
#define POD_ACCOUNT "/var/run/secrets/kubernetes.io/serviceaccount/"
#define USUAL_MEMORY (4 * GIB)

static bool runs_in_pod(void)
{
	return env_value("KUBERNETES_SERVICE_HOST");
}

/* The namespace that kubectl would use. `of_context` is the current context's, and may be NULL. */
static char *choose_namespace(const struct kube *kube, const char *of_context)
{
	auto_error struct error ignored = { 0 };
	auto_str struct str own = { 0 };

	if (kube->settings.namespace)
		return xstrdup(kube->settings.namespace);
	if (of_context)
		return xstrdup(of_context);
	if (!runs_in_pod() || file_read(&own, POD_ACCOUNT "namespace", KIB, &ignored) < 0)
		return xstrdup("default");
	if (env_value("POD_NAMESPACE"))
		return xstrdup(env_value("POD_NAMESPACE"));
	return trimmed(str_text(&own));
}

/*
 * Whether to go on after kubectl has failed to find a context. An operator who named a kubeconfig
 * or a context meant some other cluster, and a slip must not send scripts to this one.
 */
static bool may_use_pod_account(const char *kubectl_said)
{
	return runs_in_pod() && !env_value("KUBECONFIG") && !env_value("REPRO_KUBE_CONTEXT") &&
	       strstr(kubectl_said, "current-context");
}

static int use_pod_account(struct kube *kube, struct error *err)
{
	error_clear(err);
	if (!path_exists(POD_ACCOUNT "token")) {
		error_fill(err, ERROR_OTHER,
			   "this pod has no kubeconfig and no service-account token");
		error_add_advice(
			err,
			"run it as the service account of contrib/kubernetes.yml, with automountServiceAccountToken");
		return error_blame(err, CAUSE_ENGINE);
	}
	kube->uses_pod_account = true;
	return 0;
}

/* The current context of the user's kubeconfig. Either text may be NULL. */
struct context {
	char *name, *namespace;
};

static void context_clear(struct context *context)
{
	free(context->name);
	free(context->namespace);
}

static int read_context(struct context *out, const struct kube *kube, struct error *err)
{
	auto_json json_t *config = NULL;

	if (kubectl_json(&config, kube, WORDS("config", "view", "--minify", "--output=json"),
			 kube->engine.cancel, err) < 0)
		return -1;

	const json_t *context = json_array_get(json_object_get(config, "contexts"), 0);
	const char *namespace = json_get_string(json_object_get(context, "context"), "namespace");

	out->name = xstrdup(json_get_text(context, "name"));
	out->namespace = namespace ? xstrdup(namespace) : NULL;
	return 0;
}

/* Set the engine's address. Should the current context change, Jobs are still deleted there. */
static int choose_address(struct kube *kube, struct error *err)
{
	CLEANUP(context_clear) struct context context = { 0 };
	struct strv *options = &kube->settings.options;

	if (read_context(&context, kube, err) < 0 &&
	    (!may_use_pod_account(err->message) || use_pod_account(kube, err) < 0))
		return -1;

	auto_free char *namespace = choose_namespace(kube, context.namespace);
	const char *cluster = context.name;

	if (kube->uses_pod_account)
		cluster = env_value("KUBERNETES_SERVICE_HOST");
	else
		strv_add_format(options, "--context=%s", cluster);
	strv_add_format(options, "--namespace=%s", namespace);
	/* The address is a key of caches, so it is never translated. */
	kube->engine.address = xformat("%s, namespace %s", cluster, namespace);
	return 0;
}

/*
 * This is the first call that logs in, and the only one that reads the user's kuberc. A kuberc may
 * forbid the context's credential plugin (kubectl 1.35), and then no other call is made.
 */
static int learn_version(struct kube *kube, struct error *err)
{
	auto_json json_t *version = NULL;

	kube->reads_kuberc = true;
	int result = kubectl_json(&version, kube,
				  WORDS("version", "--client=false", "--output=json",
					kubectl_timeout(kube, "--request-timeout=20s")),
				  kube->engine.cancel, err);

	kube->reads_kuberc = false;
	kube->engine.version =
		xstrdup(json_get_text(json_object_get(version, "serverVersion"), "gitVersion"));
	return result;
}

/* A role that may not list the rules still does for a namespace that has none. */
static int learn_rules(struct kube *kube, struct error *err)
{
	auto_str struct str text = { 0 };

	if (kubectl(&text, kube, WORDS("get", "limitranges,resourcequotas", "--output=json"), NULL,
		    kube->engine.cancel, err) < 0) {
		if (err->cause != CAUSE_DENIED)
			return -1;
		error_clear(err);
		kube->rules_are_hidden = true;
	}
	/* If only one kind is denied, kubectl still prints the other. */
	auto_json json_t *list = json_loadb(str_text(&text), text.len, 0, NULL);

	kube->rules = rules_read(json_object_get(list, "items"));
	return 0;
}

int kube_connect(struct kube *kube, struct error *err)
{
	struct kube_settings *settings = &kube->settings;

	if (choose_address(kube, err) < 0 || learn_version(kube, err) < 0 ||
	    learn_rules(kube, err) < 0)
		return error_wrap(err, "cannot use the cluster");
	if (!settings->cpu)
		settings->cpu = rules_fit_default(&kube->rules.cpu, ONE_CPU);
	if (!settings->memory)
		settings->memory = rules_fit_default(&kube->rules.memory, USUAL_MEMORY);
	kube->engine.memory = settings->memory;
	return 0;
}
