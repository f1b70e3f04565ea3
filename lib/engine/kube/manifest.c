/* Pods meet the `restricted` Pod Security level, and get nothing with which to reach the API. */
#include <inttypes.h>

#include "base/file.h"
#include "engine/delivery.h"
#include "engine/kube/internal.h"
#include "wire/wire.h"

#if defined(__aarch64__)
#define ARCHITECTURE "arm64"
#else
#define ARCHITECTURE "amd64"
#endif
#define GPU_RESOURCE "nvidia.com/gpu"
/* For a container that runs only a shell. */
#define SHELL_MEMORY (64 * MIB)
/* For the guest and the log of a pod that has no packages. */
#define SMALL_DISK GIB
/* The Job outlasts our own wait for it, so that we can say what it waited for. */
#define DEADLINE_MARGIN_MS (5 * SECONDS)

static json_t *quantity(int64_t number)
{
	return json_sprintf("%" PRId64, number);
}

static int64_t shell_memory(const struct kube *kube)
{
	return rules_fit_default(&kube->rules.memory, SHELL_MEMORY);
}

/* Put a request and a limit on `resource` into a container, each followed by `unit`. */
static void allow(json_t *container, const char *resource, struct allowance allowance,
		  const char *unit)
{
	const json_t *resources = json_object_get(container, "resources");

	if (allowance.request)
		json_object_set_new(json_object_get(resources, "requests"), resource,
				    json_sprintf("%" PRId64 "%s", allowance.request, unit));
	if (allowance.limit)
		json_object_set_new(json_object_get(resources, "limits"), resource,
				    json_sprintf("%" PRId64 "%s", allowance.limit, unit));
}

static json_t *container_security(void)
{
	return json_pack("{sb sb s{s[s]}}", "allowPrivilegeEscalation", false,
			 "readOnlyRootFilesystem", true, "capabilities", "drop", "ALL");
}

/* A container with no mounts yet. It takes over `command`. */
static json_t *new_container(const struct kube *kube, enum step step, const char *image,
			     int64_t memory, json_t *command)
{
	json_t *container = must(json_pack("{ss ss so}", "name", step_name(step), "image", image,
					   "command", command));

	json_object_set_new(container, "imagePullPolicy", json_string("IfNotPresent"));
	json_object_set_new(container, "workingDir", json_string("/"));
	/* When the client goes, the container's input ends, and so does the guest. */
	json_object_set_new(container, "stdin", json_true());
	json_object_set_new(container, "stdinOnce", json_true());
	json_object_set_new(container, "resources", json_pack("{s{} s{}}", "requests", "limits"));
	json_object_set_new(container, "securityContext", container_security());
	/* Where NVIDIA's runtime is the default, an image's own setting would expose every GPU. */
	json_object_set_new(
		container, "env",
		json_pack("[{ss ss}]", "name", "NVIDIA_VISIBLE_DEVICES", "value", "void"));
	json_object_set_new(container, "volumeMounts", json_array());
	allow(container, "cpu", rules_allow_cpu(&kube->rules.cpu, kube->settings.cpu), "m");
	allow(container, "memory", rules_allow_memory(&kube->rules.memory, memory), "");
	return container;
}

/* Where the namespace limits a pod's use of the node's disk, ask for `room` in every container. */
static void allow_disk(json_t *pod, const struct kube *kube, int64_t room)
{
	struct allowance disk = rules_allow_disk(&kube->rules.disk, room);
	json_t *container;
	size_t i;

	json_array_foreach(json_object_get(pod, "initContainers"), i, container)
		allow(container, "ephemeral-storage", disk, "");
	json_array_foreach(json_object_get(pod, "containers"), i, container)
		allow(container, "ephemeral-storage", disk, "");
}

/* `value` and `effect` are empty to mean any. */
static void tolerate(json_t *pod, const char *key, const char *value, const char *effect)
{
	json_array_append_new(json_object_get(pod, "tolerations"),
			      json_pack("{ss ss ss ss}", "key", key, "operator",
					*value ? "Equal" : "Exists", "value", value, "effect",
					effect));
}

/*
 * GPU nodes are commonly tainted with the name of the resource. Some clusters add this toleration
 * themselves, but only to a pod that requests a GPU.
 */
static void tolerate_gpu_nodes(json_t *pod)
{
	tolerate(pod, GPU_RESOURCE, "", "NoSchedule");
}

/* Add what the operator's variables say about where and how a pod runs. */
static void apply_settings(json_t *pod, const struct kube_settings *settings)
{
	/* The guest is built for this kind of machine. */
	json_t *selector = json_pack("{ss ss}", "kubernetes.io/os", "linux", "kubernetes.io/arch",
				     ARCHITECTURE);

	map_foreach(label, &settings->node_selector)
		json_object_set_new(selector, label,
				    json_text(map_get(&settings->node_selector, label)));
	json_object_set_new(pod, "nodeSelector", selector);
	json_object_set_new(pod, "tolerations", json_array());
	for (size_t i = 0; i < settings->toleration_count; i++) {
		const struct toleration *toleration = &settings->tolerations[i];

		tolerate(pod, toleration->key, toleration->value, toleration->effect);
	}
	if (settings->pull_secret)
		json_object_set_new(pod, "imagePullSecrets",
				    json_pack("[{so}]", "name", json_text(settings->pull_secret)));
	if (settings->runtime_class)
		json_object_set_new(pod, "runtimeClassName", json_text(settings->runtime_class));
}

static json_t *pod_security(uid_t uid, gid_t gid)
{
	return json_pack("{sb sI sI s{ss}}", "runAsNonRoot", true, "runAsUser", (json_int_t)uid,
			 "runAsGroup", (json_int_t)gid, "seccompProfile", "type", "RuntimeDefault");
}

/* A pod's spec with no containers or volumes yet. */
static json_t *new_pod(const struct kube *kube, uid_t uid, gid_t gid)
{
	json_t *pod = must(json_pack("{s[] s[] s[]}", "initContainers", "containers", "volumes"));

	json_object_set_new(pod, "restartPolicy", json_string("Never"));
	json_object_set_new(pod, "automountServiceAccountToken", json_false());
	json_object_set_new(pod, "enableServiceLinks", json_false());
	json_object_set_new(pod, "terminationGracePeriodSeconds", json_integer(2));
	json_object_set_new(pod, "hostname", json_string(SANDBOX_HOSTNAME));
	json_object_set_new(pod, "securityContext", pod_security(uid, gid));
	apply_settings(pod, &kube->settings);
	return pod;
}

/* A Job with no name yet. It takes over `pod`. */
static json_t *new_job(const struct kube *kube, json_t *pod)
{
	return must(json_pack("{ss ss s{si sI sI s{so}}}", "apiVersion", "batch/v1", "kind", "Job",
			      "spec", "backoffLimit", 0, "activeDeadlineSeconds",
			      (json_int_t)((kube->settings.wait_ms + DEADLINE_MARGIN_MS) / SECONDS),
			      "ttlSecondsAfterFinished",
			      (json_int_t)(kube->settings.ttl_ms / SECONDS), "template", "spec",
			      pod));
}

void manifest_set_name(json_t *manifest, const char *name)
{
	json_t *template = json_object_get(json_object_get(manifest, "spec"), "template");
	/* No sidecar is wanted, nor an autoscaler's eviction in mid-run. */
	json_t *labels = json_pack("{ss ss}", KUBE_LABEL, name, "sidecar.istio.io/inject", "false");
	json_t *annotations = json_pack("{ss ss ss}", "linkerd.io/inject", "disabled",
					"karpenter.sh/do-not-disrupt", "true",
					"cluster-autoscaler.kubernetes.io/safe-to-evict", "false");

	json_object_set_new(manifest, "metadata",
			    json_pack("{ss s{ss}}", "name", name, "labels", KUBE_LABEL, name));
	json_object_set_new(template, "metadata",
			    json_pack("{so so}", "labels", labels, "annotations", annotations));
}

json_t *manifest_for_pull(const struct kube *kube, const char *reference)
{
	json_t *pod = new_pod(kube, NOBODY, NOBODY),
	       *container = new_container(kube, STEP_GUEST, reference, shell_memory(kube),
					  json_pack("[sss]", "sh", "-c", ":"));

	json_object_set_new(container, "imagePullPolicy", json_string("Always"));
	json_array_append_new(json_object_get(pod, "containers"), container);
	allow_disk(pod, kube, SMALL_DISK);
	/* The run that needs the image may have only GPU nodes to go to. */
	tolerate_gpu_nodes(pod);
	return new_job(kube, pod);
}

/* Add an empty volume. With a size it is memory, and without one the node's disk. */
static void add_volume(json_t *pod, const char *name, int64_t size)
{
	json_array_append_new(json_object_get(pod, "volumes"),
			      json_pack("{ss so}", "name", name, "emptyDir",
					size ? json_pack("{ss so}", "medium", "Memory", "sizeLimit",
							 quantity(size))
					     : json_object()));
}

static json_t *add_mount(json_t *container, const char *volume, const char *target, bool read_only)
{
	json_t *mount = must(json_pack("{ss so sb}", "name", volume, "mountPath", json_text(target),
				       "readOnly", read_only));

	json_array_append_new(json_object_get(container, "volumeMounts"), mount);
	return mount;
}

/* Each step has its own scratch, so the script finds nothing of the installer's, such as a login.
 */
static void add_scratch(json_t *pod, json_t *container, const char *target, int64_t size)
{
	auto_free char *name =
		xformat("scratch-%zu", json_array_size(json_object_get(pod, "volumes")));

	add_volume(pod, name, size);
	add_mount(container, name, target, false);
}

/*
 * The step that receives the guest. It needs only what any image with a shell has, and gives up if
 * the client never comes.
 */
static json_t *delivering_step(const struct kube *kube, const struct sandbox_spec *spec)
{
	auto_free char *script = xformat(
		"cd " GUEST_VOLUME " && printf '127.0.0.1 localhost " SANDBOX_HOSTNAME
		"\\n' >hosts && "
		"timeout 120 head -c %zu >guest && [ $(wc -c <guest) = %zu ] && chmod 555 guest",
		spec->guest.len, spec->guest.len);
	json_t *step = new_container(kube, STEP_DELIVER, spec->image->reference, shell_memory(kube),
				     json_pack("[sss]", "sh", "-c", script));

	add_mount(step, "guest", GUEST_VOLUME, false);
	return step;
}

/* The script's step sees only its own tree of the claim. */
static void mount_packages(json_t *step, const struct sandbox_spec *spec, enum step which)
{
	if (which == STEP_INSTALL || fills_package_store(spec)) {
		add_mount(step, "packages", PACKAGES_FOLDER, false);
		return;
	}

	auto_free char *target = path_join(PACKAGES_FOLDER, spec->tree);
	json_object_set_new(add_mount(step, "packages", target, true), "subPath",
			    json_string(spec->tree));
}

/* The kubelet gives a new volume to the pod's group, where its driver can. */
static void add_claim(json_t *pod, const struct kube *kube, const struct sandbox_spec *spec)
{
	json_t *security = json_object_get(pod, "securityContext");

	json_array_append_new(json_object_get(pod, "volumes"),
			      json_pack("{ss s{so}}", "name", "packages", "persistentVolumeClaim",
					"claimName", json_text(kube->settings.store_claim)));
	json_object_set_new(security, "fsGroup", json_integer(spec->gid));
	json_object_set_new(security, "fsGroupChangePolicy", json_string("OnRootMismatch"));
}

static json_t *guest_step(json_t *pod, const struct kube *kube, const struct sandbox_spec *spec,
			  enum step which, int64_t memory, bool fills_store)
{
	json_t *step = new_container(kube, which, spec->image->reference, memory,
				     json_pack("[ss]", GUEST_VOLUME "/guest", GUEST_AWAITS_KNOCK));

	add_mount(step, "guest", GUEST_VOLUME, true);
	if (spec->store)
		add_mount(step, "store", STORE_FOLDER, !fills_store);
	if (spec->package_store)
		mount_packages(step, spec, which);
	add_scratch(pod, step, "/dev/shm", which == STEP_GUEST ? spec->scratch : memory);
	return step;
}

static json_t *installing_step(json_t *pod, const struct kube *kube,
			       const struct sandbox_spec *spec)
{
	static const char *const folders[] = { GUEST_SCRATCH_FOLDERS };
	json_t *step = guest_step(pod, kube, spec, STEP_INSTALL, kube->settings.memory, true);

	for (size_t i = 0; i < COUNT(folders); i++)
		add_scratch(pod, step, folders[i], kube->settings.memory / 2);
	return step;
}

/* `message` and `advice` are translated. Returns -1. */
static int refuse(enum cause cause, const char *message, const char *advice, struct error *err)
{
	error_fill(err, ERROR_OTHER, "%s", message);
	error_add_advice(err, "%s", advice);
	return error_blame(err, cause);
}

static int add_guest(json_t *pod, const struct kube *kube, const struct sandbox_spec *spec,
		     struct error *err)
{
	json_t *step = guest_step(pod, kube, spec, STEP_GUEST, spec->memory, spec->fills_store);

	json_array_append_new(json_object_get(pod, "containers"), step);
	for (size_t i = 0; i < spec->mount_count; i++) {
		if (spec->mounts[i].source)
			return refuse(
				CAUSE_WORKSPACE, _("nothing can be mounted in a cluster's pod"),
				_("leave --mount out, and put the files beside the script"), err);
		add_scratch(pod, step, spec->mounts[i].target, spec->scratch);
	}
	if (spec->network == NETWORK_NONE)
		json_object_set_new(add_mount(step, "guest", "/etc/hosts", true), "subPath",
				    json_string("hosts"));
	if (spec->gpus->devices.len)
		return refuse(
			CAUSE_GPU, _("on a cluster, the scheduler chooses the GPUs"),
			_("give --gpus a count, and the kind of node in REPRO_KUBE_NODE_SELECTOR"),
			err);
	if (spec->gpus->count) {
		json_object_set_new(json_object_get(json_object_get(step, "resources"), "limits"),
				    GPU_RESOURCE,
				    quantity(spec->gpus->count < 0 ? 1 : spec->gpus->count));
		json_object_del(step, "env");
	}
	return 0;
}

/* Give `pod` its volumes and its steps. */
static int fill_pod(json_t *pod, const struct kube *kube, const struct sandbox_spec *spec,
		    bool installs, struct error *err)
{
	json_t *steps = json_object_get(pod, "initContainers");

	add_volume(pod, "guest", 0);
	if (spec->store)
		add_volume(pod, "store", 0);
	if (spec->package_store)
		add_claim(pod, kube, spec);
	json_array_append_new(steps, delivering_step(kube, spec));
	if (installs)
		json_array_append_new(steps, installing_step(pod, kube, spec));
	if (add_guest(pod, kube, spec, err) < 0)
		return -1;
	allow_disk(pod, kube, spec->store ? kube->settings.disk : SMALL_DISK);
	/* The first installation may be for a GPU run too. A CPU script stays off GPU nodes. */
	if (spec->gpus->count || spec->gpus->serves_gpu_run || spec->fills_store ||
	    fills_package_store(spec))
		tolerate_gpu_nodes(pod);
	return 0;
}

/* `groups` are numbers, as text. */
static void join_groups(json_t *pod, const struct strv *groups)
{
	auto_json json_t *numbers = must(json_array());

	strv_foreach(group, groups)
		json_array_append_new(numbers, json_integer(strtol(*group, NULL, 10)));
	if (groups->len)
		json_object_set(json_object_get(pod, "securityContext"), "supplementalGroups",
				numbers);
}

int manifest_for_sandbox(json_t **out, const struct kube *kube, const struct sandbox_spec *spec,
			 struct error *err)
{
	auto_json json_t *pod = new_pod(kube, spec->uid, spec->gid);

	if (spec->groups)
		join_groups(pod, spec->groups);
	if (fill_pod(pod, kube, spec, spec->refill, err) < 0)
		return -1;
	*out = new_job(kube, TAKE(pod));
	return 0;
}

int manifest_for_admission(json_t **out, const struct kube *kube, const char *reference,
			   struct error *err)
{
	auto_image struct image image = { .reference = xstrdup(reference) };
	auto_json json_t *pod = new_pod(kube, NOBODY, NOBODY);
	const struct sandbox_spec spec = { .image = &image,
					   .memory = kube->settings.memory,
					   .scratch = kube->settings.memory / 2,
					   .gpus = &(struct gpu_request){ 0 },
					   .gid = NOBODY,
					   .store = "any",
					   .package_store = kube->settings.store_claim,
					   .tree = "any" };

	if (fill_pod(pod, kube, &spec, true, err) < 0)
		return -1;
	/* The scheduler, and so any autoscaler, passes over a pod that has a gate. */
	json_object_set_new(pod, "schedulingGates",
			    json_pack("[{ss}]", "name", "repro.dev/admission-only"));
	*out = new_job(kube, TAKE(pod));
	return 0;
}
