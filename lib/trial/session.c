#include "trial/session.h"

#include "trial/boot.h"
#include "trial/entrypoint.h"
#include "wire/control.h"

/* The image as it is, the copy that an earlier run opened, and one opened further. */
#define MOST_STARTS 3

void mounts_add(struct mounts *mounts, const char *source, const char *target)
{
	*APPEND(mounts->items, mounts->count) =
		(struct sandbox_mount){ source ? xstrdup(source) : NULL, xstrdup(target) };
}

void mounts_add_scratch(struct mounts *mounts)
{
	static const char *const scratch[] = { GUEST_SCRATCH_FOLDERS };

	for (size_t i = 0; i < COUNT(scratch); i++)
		mounts_add(mounts, NULL, scratch[i]);
}

void mounts_clear(struct mounts *mounts)
{
	for (size_t i = 0; i < mounts->count; i++) {
		free(mounts->items[i].source);
		free(mounts->items[i].target);
	}
	free(mounts->items);
	*mounts = (struct mounts){ 0 };
}

/* A copy on the image's own PYTHONPATH comes ahead of the layer's. */
static int check_layer_is_seen(const struct inventory *found, struct error *err)
{
	if (!found->hidden)
		return 0;
	error_fill(err, ERROR_OTHER, "the image's own %s hides the one that was installed",
		   found->hidden);
	error_add_advice(err, "choose an image that does not put it on PYTHONPATH");
	return error_blame(err, CAUSE_INSTALL);
}

static int take_inventory(struct session *session, const struct guest_kit *kit,
			  const struct session_spec *spec, struct error *err)
{
	bool has_layer = layer_is_finished(spec->layer);
	const struct blob *source = &kit->files[0].content;
	const char *image_id = session->opened.id ? session->opened.id : spec->image->id;
	auto_free char *identity = xformat(REPRO_VERSION " %s %s %u %.*s", image_id,
					   has_layer ? spec->layer->contents.id : "",
					   spec->user.uid, (int)source->len, source->bytes);
	const struct probe probe = {
		.env = &session->env,
		.interpreter = has_layer ? NULL : spec->image->python,
		.identity = spec->covers_image ? NULL : identity,
		.with_gpu = gpus_wanted(spec->gpus),
	};

	strv_add_each(&session->env, "HOME=" GUEST_HOME, "USER=repro", "LOGNAME=repro", NULL);
	if (session->cuts_network)
		strv_add_each(&session->env, LOOPBACK_ONLY "=1", "GLOO_SOCKET_IFNAME=lo",
			      "NCCL_SOCKET_IFNAME=lo", NULL);
	if (has_layer)
		strv_add_each(&session->env, "VIRTUAL_ENV=" STORE_FOLDER,
			      "PATH+=" STORE_FOLDER "/bin", NULL);
	/* layer.py links that folder. */
	if (layer_has_package(spec->layer, "nvidia-cudnn-cu"))
		strv_add(&session->env, "LD_LIBRARY_PATH>=" STORE_FOLDER "/cudnn");
	if (probe_sandbox(&session->inventory, &session->link, &probe, err) < 0)
		return -1;
	if (session->inventory.gpu_error) {
		error_fill(err, ERROR_OTHER, "the GPU cannot be used in the sandbox: %s",
			   session->inventory.gpu_error);
		error_add_advice(err, "check the driver with 'nvidia-smi'");
		return error_blame(err, CAUSE_GPU);
	}
	return check_layer_is_seen(&session->inventory, err);
}

int session_open(struct session *out, const struct context *context,
		 const struct session_spec *spec, struct error *err)
{
	int opened = 1;

	*out = (struct session){ 0 };
	if (entrypoint_variables(&out->inherited, out, context, spec, err) < 0)
		return -1;
	/* Only Python knows where the sources of editable packages are, which may be closed too. */
	for (int starts = 1; opened > 0; starts++) {
		strv_clear(&out->env);
		inventory_clear(&out->inventory);
		if (boot_session(out, context, spec, &out->inherited, err) < 0 ||
		    take_inventory(out, context->guest, spec, err) < 0)
			return -1;
		opened = starts < MOST_STARTS
				 ? boot_open_paths(out, spec, &out->inventory.closed, err)
				 : 0;
	}
	return opened;
}
