#include "base/file.h"
#include "base/hash.h"
#include "base/reference.h"
#include "engine/kube/internal.h"

/* Have a node pull an image. Sets *digest to what the node then reports. */
static int pull(char **digest, struct kube *kube, const char *reference, struct progress *progress,
		struct error *err)
{
	CLEANUP(job_delete) struct job job = { .kube = kube, .progress = progress };
	auto_json json_t *manifest = manifest_for_pull(kube, reference);

	if (progress)
		progress_notice(progress, _("pulling %s on the cluster"), reference);
	if (job_create(&job, manifest, err) < 0 || job_await(&job, STEP_GUEST, err) < 0)
		return -1;

	const char *reported = strrchr(job.pod.steps[STEP_GUEST].image_id, '@');

	if (!reported || !is_digest(reported + 1)) {
		error_fill(err, ERROR_OTHER, "the cluster reports no digest for '%s'", reference);
		error_add_advice(err, "push the image to a registry that the nodes can reach");
		return error_blame(err, CAUSE_PULL);
	}
	*digest = xstrdup(reported + 1);
	return 0;
}

static int kube_resolve(struct image *out, struct engine *engine, const char *reference,
			enum resolve_mode mode, struct progress *progress, struct error *err)
{
	auto_reference struct reference ref = { 0 };
	auto_error struct error ignored = { 0 }; /* then it is pulled again */
	auto_free char *reported = NULL;

	image_clear(out);
	if (mode == RESOLVE_LOCAL && !strchr(reference, '@'))
		return 0;
	if (reference_parse(&ref, reference, err) < 0 ||
	    (mode != RESOLVE_LOCAL &&
	     pull(&reported, kube_of(engine), reference, progress, err) < 0))
		return -1;
	if (!ref.digest)
		ref.digest = TAKE(reported);

	auto_free char *pinned = reference_text(&ref),
		       *note = kube_note_path(kube_of(engine), "images", hash_text(pinned).hex);

	if (mode != RESOLVE_LOCAL)
		file_replace(note, "", 0, 0644, &ignored);
	if (mode != RESOLVE_LOCAL || path_exists(note))
		*out = (struct image){ .id = xstrdup(ref.digest),
				       .digest = xstrdup(ref.digest),
				       .reference = TAKE(pinned) };
	return 0;
}

/* Jobs that still run are someone's; they end when their client does. */
static int list_finished_jobs(struct items *out, const struct kube *kube, struct error *err)
{
	auto_strv struct strv lines = { 0 };
	auto_str struct str text = { 0 };

	if (kubectl(&text, kube,
		    WORDS("get", "jobs", "--selector", KUBE_LABEL,
			  "--output=jsonpath={range .items[*]}{.metadata.name} {.status.conditions[*].type}{\"\\n\"}{end}"),
		    NULL, kube->engine.cancel, err) < 0)
		return -1;
	strv_add_split(&lines, str_text(&text), "\n");
	strv_foreach(line, &lines) {
		auto_free char *name = xstrndup(*line, strcspn(*line, " "));

		if (strstr(*line, " Complete") || strstr(*line, " Failed"))
			items_add(out, name, -1);
	}
	return 0;
}

static int kube_list(struct items *out, struct engine *engine, enum item_kind kind,
		     const char *name, struct error *err)
{
	auto_free char *stores = kube_note_path(kube_of(engine), "stores", "");

	if (kind == ITEM_CONTAINER)
		return list_finished_jobs(out, kube_of(engine), err);
	/* Images are the kubelet's to remove. */
	return kind == ITEM_STORE ? items_add_folder(out, stores, name, err) : 0;
}

static int kube_remove(struct engine *engine, enum item_kind kind, const char *name,
		       struct error *err)
{
	auto_free char *store = kube_note_path(kube_of(engine), "stores", name);

	if (kind == ITEM_CONTAINER)
		return kubectl(NULL, kube_of(engine),
			       WORDS("delete", "job", name, "--wait=false", "--ignore-not-found"),
			       NULL, engine->cancel, err);
	return kind == ITEM_STORE ? remove_tree(store, err) : 0;
}

static void kube_close(struct engine *engine)
{
	kube_settings_clear(&kube_of(engine)->settings);
	free(engine);
}

static const struct engine_ops kube_ops = {
	.resolve = kube_resolve,
	.start = kube_start,
	.send = kube_send,
	.receive = kube_receive,
	.stop = kube_stop,
	.list = kube_list,
	.remove = kube_remove,
	.close = kube_close,
};

int kube_open(struct engine **out, int cancel, struct error *err)
{
	struct kube *kube = xcalloc(1, sizeof(*kube));
	auto_engine struct engine *engine = &kube->engine;

	*engine = (struct engine){ .ops = &kube_ops,
				   .cancel = cancel,
				   .name = "kubernetes",
				   .product = "Kubernetes",
				   .has_images = true,
				   .is_remote = true,
				   .is_cluster = true,
				   .leaves_network = true,
				   .forgets_stores = true };
	if (kube_settings_load(&kube->settings, err) < 0 || kube_connect(kube, err) < 0)
		return -1;
	engine->lacks_package_store = !kube->settings.store_claim;
	*out = TAKE(engine);
	return 0;
}
