/* Opening a session: the entrypoint's variables, the boot, and then the inventory. */
#include "trial/session.h"

#include "framework/framework.h"
#include "trial/boot.h"
#include "trial/entrypoint.h"
#include "wire/control.h"

/* The image as it is, the copy that an earlier run opened, and one opened further. */
#define MOST_STARTS 3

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

/* All on which the probe's answer depends. */
static char *probe_identity(const struct session *session, const struct guest_kit *kit,
			    const struct session_spec *spec)
{
	const char *image_id = session->opened.id ? session->opened.id : spec->image->id;
	const char *layer_id = layer_is_finished(spec->layer) ? spec->layer->contents.id : "";
	struct str identity = { 0 };

	str_add_format(&identity, REPRO_VERSION " %s %s %u ", image_id, layer_id, spec->user.uid);
	/* The answer has the bytecode of the injected Python, which is slow to start if stale. */
	for (const struct guest_file *file = kit->files; file->path; file++)
		if (streq(file->path, GUEST_PROBE) || starts_with(file->path, GUEST_PYTHON "/"))
			str_add(&identity, file->content.bytes, file->content.len);
	return str_take(&identity);
}

/* Set the variables that every command needs. */
static void add_variables(struct session *session, const struct layer *layer)
{
	strv_add_each(&session->env, "HOME=" GUEST_HOME, "USER=repro", "LOGNAME=repro", NULL);
	if (session->cuts_network)
		strv_add_each(&session->env, LOOPBACK_ONLY "=1", "GLOO_SOCKET_IFNAME=lo",
			      "NCCL_SOCKET_IFNAME=lo", NULL);
	if (layer_is_finished(layer))
		strv_add_each(&session->env, "VIRTUAL_ENV=" STORE_FOLDER,
			      "PATH+=" STORE_FOLDER "/bin", NULL);
	/* layer.py links that folder. */
	if (layer_has_package(layer, "nvidia-cudnn-cu"))
		strv_add(&session->env, "LD_LIBRARY_PATH>=" STORE_FOLDER "/cudnn");
}

static int take_inventory(struct session *session, const struct guest_kit *kit,
			  const struct session_spec *spec, struct error *err)
{
	auto_free char *identity = probe_identity(session, kit, spec);
	const struct probe probe = {
		.env = &session->env,
		.interpreter = layer_is_finished(spec->layer) ? NULL : spec->image->python,
		.identity = spec->covers_image ? NULL : identity,
		.with_gpu = gpus_wanted(spec->gpus),
	};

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
	*out = (struct session){ 0 };
	if (entrypoint_variables(&out->inherited, out, context, spec, err) < 0)
		return -1;
	for (int starts = 1;; starts++) {
		strv_clear(&out->env);
		inventory_clear(&out->inventory);
		if (boot_session(out, context, spec, &out->inherited, err) < 0)
			return -1;
		add_variables(out, spec->layer);
		if (take_inventory(out, context->guest, spec, err) < 0)
			return -1;
		if (starts == MOST_STARTS)
			return 0;

		/* Only Python knows where editable packages are, and those may be closed too. */
		int opened = boot_open_paths(out, spec, &out->inventory.closed, err);
		if (opened <= 0)
			return opened;
	}
}
