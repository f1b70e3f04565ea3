#include "trial/boot.h"

#include "base/text.h"
#include "env/package_store.h"
#include "env/pulled.h"
#include "policy/gpu.h"
#include "policy/syscalls.h"
#include "trial/filters.h"

/* One for the GPU's group, and a few for closed folders that lead to other closed folders. */
#define MOST_STARTS 6

/* A session that is booted twice says each thing once. */
static PRINTF(2, 3) void add_note(struct session *session, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *note = xvformat(format, args);
	va_end(args);
	if (!strv_has(&session->notes, note))
		strv_add(&session->notes, note);
}

/* Start the sandbox, and keep what its guest says in its hello. */
static int start_sandbox(struct session *session, const struct context *context,
			 const struct session_spec *spec, struct error *err)
{
	struct engine *engine = context->engine;
	auto_frame struct wire_frame hello = { 0 };
	auto_strv struct strv syscalls = { 0 };
	const char *store = spec->layer ? spec->layer->store : NULL;
	bool reads_tree =
		store && layer_is_finished(spec->layer) && spec->layer->contents.is_shared;
	auto_free char *tree = reads_tree ? package_store_folder(engine, store) : NULL;
	auto_free char *packages = package_store_name(engine);
	const struct sandbox_spec sandbox = {
		.image = session->opened.id ? &session->opened : spec->image,
		.guest = context->guest->program,
		.uid = spec->user.uid,
		.gid = spec->user.gid,
		.groups = &session->groups,
		.memory = spec->limits->memory,
		.scratch = spec->limits->scratch,
		.processes = spec->limits->processes,
		.open_files = spec->limits->open_files,
		.network = spec->network,
		.syscalls = spec->seeded ? &syscalls : NULL,
		.gpus = spec->gpus,
		.mounts = spec->mounts->items,
		.mount_count = spec->mounts->count,
		.store = store,
		.fills_store = store && !layer_is_finished(spec->layer),
		.package_store = reads_tree || spec->fills_packages ? packages : NULL,
		.tree = tree,
		.refill = store && engine->forgets_stores ? spec->refill : NULL,
		.progress = context->progress,
	};

	syscall_policy_names(&syscalls);
	session->link = (struct link){ .sandbox = spec->borrowed, .is_borrowed = spec->borrowed };
	if (!spec->borrowed &&
	    engine->ops->start(&session->link.sandbox, engine, &sandbox, err) < 0)
		return -1;
	if (link_receive(&hello, &session->link, err) < 0)
		return -1;
	if (hello.type != WIRE_HELLO)
		return link_unexpected(&hello, err);
	str_add(&session->enforced, hello.payload.data, hello.payload.len);
	return 0;
}

/* Engines accept settings that they then drop, so go by what the guest finds. */
static int inspect(const struct str *facts, const struct session_spec *spec,
		   const struct engine *engine, struct error *err)
{
	int64_t gpus = wire_get_number(facts, "gpus", 0);

	if (!wire_get_number(facts, "uid", 0) || wire_get_number(facts, "capabilities", 1) ||
	    (wire_get_number(facts, "network", 1) && spec->network == NETWORK_NONE &&
	     !engine->leaves_network)) {
		error_fill(err, ERROR_OTHER,
			   "the engine left the sandbox with root, capabilities or a network");
		error_add_advice(
			err,
			"use an engine that enforces container settings; the script was not run");
		return error_blame(err, CAUSE_SANDBOX);
	}
	if (gpus_wanted(spec->gpus) && wire_get(facts, "closed_gpu")) {
		auto_free char *node = text_one_line(wire_get(facts, "closed_gpu"), 100);

		error_fill(err, ERROR_OTHER, "the sandbox's user may not open the GPU's %s", node);
		error_add_advice(
			err,
			"open the nodes to all users: set the driver's NVreg_DeviceFileMode=0666, or use --engine bwrap");
		return error_blame(err, CAUSE_GPU);
	}
	if (gpus < gpu_request_least(spec->gpus) && !wire_get(facts, "gpus_uncounted")) {
		error_fill(err, ERROR_OTHER,
			   "%s accepted the GPU request, but the sandbox has %lld GPUs",
			   engine->product, (long long)gpus);
		error_add_advice(
			err,
			"check the driver and the NVIDIA Container Toolkit with 'repro doctor' (Podman needs 5.4 or later)");
		return error_blame(err, CAUSE_GPU);
	}
	return 0;
}

/* Where the kernel holds no limit, the guest watches instead, which a quick script can outrun. */
static int watch_unenforced_limits(struct session *session, struct error *err)
{
	const struct str *facts = &session->enforced;
	auto_strv struct strv unenforced = { 0 };
	auto_str struct str fields = { 0 };

	/* A cluster's namespace may have a minimum above our limit. */
	if (wire_get_number(facts, "memory", -1) < 0 ||
	    wire_get_number(facts, "memory", -1) > session->limits.memory + MIB) {
		wire_put_number(&fields, "memory", session->limits.memory);
		strv_add(&unenforced, _("memory"));
	}
	/* A limit that the sandbox inherits may be far above ours. */
	if (wire_get_number(facts, "processes", -1) < 0 ||
	    wire_get_number(facts, "processes", -1) > session->limits.processes) {
		wire_put_number(&fields, "processes", session->limits.processes);
		strv_add(&unenforced, _("processes"));
	}
	if (wire_get_number(facts, "scratch", 0) > session->limits.scratch + MIB) {
		wire_put_number(&fields, "scratch", session->limits.scratch);
		strv_add(&unenforced, _("scratch space"));
	}
	if (!unenforced.len)
		return 0;

	auto_free char *list = strv_join(&unenforced, ", ");
	add_note(session,
		 _("limits that the kernel could not enforce here, and that were only watched: %s"),
		 list);
	return link_send(&session->link, WIRE_WATCH, fields.data, fields.len, err);
}

static int send_kit(struct session *session, const struct guest_kit *kit, struct error *err)
{
	if (link_send_entry(&session->link, "folder", GUEST_PYTHON, 0755, 0, NULL, err) < 0 ||
	    link_send_file(&session->link, GUEST_PRELOAD, 0755, kit->preload, err) < 0)
		return -1;
	return guest_files_send(kit->files, &session->link, err);
}

/* Set what every command inherits. `answer` gets the guest's fields; see cmd/guest/settle.c. */
static int settle(struct wire_frame *answer, struct session *session,
		  const struct session_spec *spec, const struct strv *variables, struct error *err)
{
	auto_str struct str fields = { 0 };

	wire_put_each(&fields, "env", variables);
	wire_put_number(&fields, "as_root", spec->image->start.as_root);
	if (layer_is_finished(spec->layer))
		wire_put(&fields, "layer", STORE_FOLDER);
	wire_put_number(&fields, "open_files", session->limits.open_files);
	if (link_send(&session->link, WIRE_SETTLE, fields.data, fields.len, err) < 0 ||
	    link_receive(answer, &session->link, err) < 0)
		return -1;
	if (answer->type != WIRE_SETTLE)
		return link_unexpected(answer, err);
	session->open_files = wire_get_number(&answer->payload, "open_files", 0);
	return 0;
}

static int refuse_damage(struct session *session, const struct session_spec *spec,
			 const struct str *settled, struct error *err)
{
	const char *damaged = wire_get(settled, "damaged");

	if (!damaged || !layer_is_finished(spec->layer))
		return 0;

	auto_free char *file = text_one_line(damaged, 200);

	layer_mark_damaged(spec->layer);
	session->found_damage = true;
	error_fill(err, ERROR_OTHER, "the installed file '%s' was damaged", file);
	error_add_advice(err, "check the disk, and remove all installed packages with 'repro gc'");
	return error_blame(err, CAUSE_INSTALL);
}

/* Stop the sandbox, for another to take its place. Returns 1. */
static int stop_to_restart(struct session *session)
{
	link_close(NULL, &session->link);
	str_truncate(&session->enforced, 0);
	return 1;
}

/* Returns whether the sandbox's user must join a group to open the GPU, and notes which. */
static bool needs_gpu_group(struct session *session)
{
	auto_strv struct strv owners = { 0 };
	size_t had = session->groups.len;

	wire_get_each(&owners, &session->enforced, "gpu_group");
	strv_foreach(group, &owners) {
		int64_t number = 0;

		/* Root's group opens too much, and NOBODY stands for one that is not mapped. */
		if (parse_integer(&number, *group, 1, NOBODY - 1) &&
		    !strv_has(&session->groups, *group))
			strv_add(&session->groups, *group);
	}
	return session->groups.len > had;
}

int boot_open_paths(struct session *session, const struct session_spec *spec,
		    const struct strv *paths, struct error *err)
{
	struct sandbox *sandbox = session->link.sandbox;
	struct engine *engine = sandbox->engine;

	if (!paths->len || !engine->ops->open_paths)
		return 0;

	int opened = engine->ops->open_paths(&session->opened, sandbox, spec->image, paths, err);
	if (opened < 0) {
		error_add_context(err, "cannot open the image's '%s' to a user who is not root",
				  paths->items[0]);
		return error_blame(err, CAUSE_ENGINE);
	}
	if (!opened)
		return 0;
	if (session->opened.reference)
		pulled_remember(engine, session->opened.reference, session->opened.id);
	return stop_to_restart(session);
}

/* Another Python further along PATH would run in silence, with other packages. */
static int refuse_closed_python(const char *python, struct error *err)
{
	auto_free char *safe = text_one_line(python, 200);

	error_fill(err, ERROR_OTHER,
		   "the image's PATH looks for Python at '%s', which only root can reach", safe);
	error_add_advice(
		err,
		"open its folders to others in the image ('RUN chmod o+x /root'), or run it on Docker or Podman, where repro does that");
	return error_blame(err, CAUSE_PERMISSION);
}

/* Deal with what the guest found closed. Returns 1 if the sandbox must be started again. */
static int handle_closed(struct session *session, const struct session_spec *spec,
			 const struct str *settled, struct error *err)
{
	auto_strv struct strv closed = { 0 };
	const char *python = wire_get(settled, "closed_python");

	wire_get_each(&closed, settled, "closed_python");
	wire_get_each(&closed, settled, "closed");
	if (session->link.sandbox->engine->ops->open_paths)
		return boot_open_paths(session, spec, &closed, err);
	if (python)
		return refuse_closed_python(python, err);
	if (closed.len) {
		auto_free char *list = strv_join(&closed, ", "), *safe = text_one_line(list, 200);

		add_note(session, _("only root can reach what the image may have in %s"), safe);
	}
	return 0;
}

/* Returns 1 if the sandbox has been stopped, and must be started again. */
static int boot_once(struct session *session, const struct context *context,
		     const struct session_spec *spec, const struct strv *variables,
		     struct filters *filters, struct error *err)
{
	auto_frame struct wire_frame settled = { 0 };

	if (start_sandbox(session, context, spec, err) < 0)
		return -1;
	if (gpus_wanted(spec->gpus) && needs_gpu_group(session))
		return stop_to_restart(session);
	if (inspect(&session->enforced, spec, context->engine, err) < 0 ||
	    filters_send(filters, &session->link, err) < 0 ||
	    send_kit(session, context->guest, err) < 0 ||
	    settle(&settled, session, spec, variables, err) < 0 ||
	    refuse_damage(session, spec, &settled.payload, err) < 0)
		return -1;
	return handle_closed(session, spec, &settled.payload, err);
}

int boot_session(struct session *session, const struct context *context,
		 const struct session_spec *spec, const struct strv *variables, struct error *err)
{
	const struct engine *engine = context->engine;
	bool cuts_network = engine->leaves_network && spec->network == NETWORK_NONE;
	CLEANUP(filters_clear) struct filters filters = { .cuts_network = cuts_network };
	int result = 1;

	session->limits = *spec->limits;
	session->cuts_network = cuts_network;
	filters_begin(&filters);
	for (int starts = 0; result > 0 && starts < MOST_STARTS; starts++)
		result = boot_once(session, context, spec, variables, &filters, err);
	if (result > 0) {
		error_fill(err, ERROR_OTHER, "parts of the image stay closed to all but root");
		error_add_advice(err, "make them readable in the image, with 'RUN chmod -R a+rX'");
		return error_blame(err, CAUSE_PERMISSION);
	}
	if (result < 0)
		return -1;
	if (engine->caveat)
		add_note(session, "%s", engine->caveat);
	if (session->open_files < session->limits.open_files &&
	    session->limits.open_files != USUAL_OPEN_FILES)
		add_note(session, _("the engine allows only %lld open files"),
			 (long long)session->open_files);
	return watch_unenforced_limits(session, err);
}
