#include "trial/trial.h"

#include <inttypes.h>

#include "base/units.h"
#include "policy/gpu.h"
#include "policy/syscalls.h"
#include "trial/observe.h"
#include "trial/save.h"

struct running {
	struct trial *trial;
	const struct trial_plan *plan;
	struct link link;
	struct observer observer;
};

/* Pulling a GPU image takes gigabytes, so do not find out afterwards. */
static int check_gpu_before_pull(const struct trial_plan *plan, struct engine *engine,
				 struct error *err)
{
	auto_image struct image local = { 0 };

	if (!gpus_wanted(&plan->settings->gpus) || host_has_gpu())
		return 0;
	if (pin_find(&local, plan->pin, engine, err) < 0)
		return -1;
	/* With the image at hand, the engine gets the last word: its GPUs may be hidden from us. */
	if (local.id)
		return 0;
	error_fill(err, ERROR_OTHER,
		   "this machine has no NVIDIA GPU, or no driver for it; nothing was pulled");
	error_add_advice(err, "use a machine where 'nvidia-smi' works");
	return error_blame(err, "gpu");
}

static int start_sandbox(struct running *run, struct engine *engine, struct error *err)
{
	const struct trial_settings *settings = run->plan->settings;
	struct trial *trial = run->trial;
	struct identity user = identity_for(run->plan->bug->folder);
	auto_frame struct wire_frame hello = { 0 };
	const struct sandbox_spec spec = {
		.image = &trial->image,
		.guest = run->plan->guest->program,
		.uid = user.uid,
		.gid = user.gid,
		.memory = settings->limits.memory,
		.scratch = settings->limits.scratch,
		.processes = settings->limits.processes,
		.network = settings->network,
		.gpus = &settings->gpus,
		.mounts = trial->workspace.mounts.items,
		.mount_count = trial->workspace.mounts.count,
	};

	if (engine->ops->start(&run->link.sandbox, engine, &spec, err) < 0 ||
	    link_receive(&hello, &run->link, err) < 0)
		return -1;
	if (hello.type != WIRE_HELLO)
		return link_unexpected(&hello, err);
	str_add(&trial->enforced, hello.payload.data, hello.payload.len);
	return 0;
}

/* Engines accept settings that they then drop, so go by what the guest finds. */
static int check_sandbox(struct trial *trial, const struct trial_settings *settings,
			 struct error *err)
{
	const struct str *facts = &trial->enforced;
	int64_t gpus = wire_get_number(facts, "gpus", 0);

	if (!wire_get_number(facts, "uid", 0) || wire_get_number(facts, "capabilities", 1) ||
	    (wire_get_number(facts, "network", 1) && !settings->network)) {
		error_fill(err, ERROR_OTHER,
			   "the engine left the sandbox with root, capabilities or a network");
		error_add_advice(
			err,
			"use an engine that enforces container settings; the script was not run");
		return error_blame(err, "sandbox");
	}
	if (gpus < gpu_request_least(&settings->gpus) && !wire_get(facts, "gpus_uncounted")) {
		error_fill(err, ERROR_OTHER,
			   "the engine accepted the GPU request, but the sandbox has %" PRId64
			   " GPUs",
			   gpus);
		error_add_advice(
			err,
			"check the NVIDIA Container Toolkit with 'docker run --rm --gpus all IMAGE nvidia-smi'");
		return error_blame(err, "gpu");
	}
	if (wire_get_number(facts, "memory", -1) < 0)
		strv_add(&trial->notes, "this engine did not enforce the memory limit");
	if (wire_get_number(facts, "processes", -1) < 0)
		strv_add(&trial->notes, "this engine did not enforce the limit on processes");
	return 0;
}

static int send_kit(struct link *link, const struct guest_kit *kit, struct error *err)
{
	struct str programs[SYSCALL_PROGRAMS] = { 0 };
	int result = syscall_policy_compile(programs, err);

	for (size_t i = 0; i < SYSCALL_PROGRAMS; i++) {
		if (result == 0)
			result = link_send(link, WIRE_FILTER, programs[i].data, programs[i].len,
					   err);
		str_clear(&programs[i]);
	}
	if (result < 0 || link_send_entry(link, "folder", GUEST_PYTHON, 0755, 0, NULL, err) < 0)
		return -1;
	for (const struct guest_file *file = kit->files; file->path; file++)
		if (link_send_entry(link, "file", file->path, 0644, 0, NULL, err) < 0 ||
		    link_send_data(link, file->content, err) < 0)
			return -1;
	return 0;
}

static int take_inventory(struct running *run, struct error *err)
{
	const struct trial_settings *settings = run->plan->settings;
	const struct blob *probe = &run->plan->guest->files[0].content;
	auto_free char *identity = xformat("%s %" PRId64 " %.*s", run->trial->image.id,
					   wire_get_number(&run->trial->enforced, "uid", 0),
					   (int)probe->len, probe->bytes);

	/* A granted mount can cover what the image has. */
	return probe_sandbox(&run->trial->inventory, &run->link,
			     settings->mounts.count ? NULL : identity, gpus_wanted(&settings->gpus),
			     err);
}

static int check_inventory(const struct inventory *found, const struct bug_case *bug,
			   struct error *err)
{
	if (found->gpu_error) {
		error_fill(err, ERROR_OTHER, "the GPU cannot be used in the sandbox: %s",
			   found->gpu_error);
		error_add_advice(err, "check the driver with 'nvidia-smi'");
		return error_blame(err, "gpu");
	}
	if (!found->interpreter && streq(bug->command.items[0], "python")) {
		error_fill(
			err, ERROR_OTHER,
			"the image has no Python 3.7 or later that a user other than root can run%s%s",
			found->python_error ? ": " : "",
			found->python_error ? found->python_error : "");
		error_add_advice(err,
				 "choose an image with Python on its PATH, such as python-3.11");
		return error_blame(err, "missing-command");
	}
	return 0;
}

static void script_environment(struct strv *env, const struct trial_settings *settings)
{
	/* Buffered output would be lost in a crash. */
	strv_add_each(env, "HOME=" GUEST_HOME, "USER=repro", "LOGNAME=repro", "PYTHONUNBUFFERED=1",
		      NULL);
	if (settings->seed != NO_SEED) {
		strv_add_owned(env, xformat("REPRO_SEED=%" PRId64, settings->seed));
		strv_add_owned(env, xformat("PYTHONHASHSEED=%" PRId64, settings->seed));
	}
	strv_add_all(env, &settings->env);
	strv_add(env, "PYTHONPATH+=" GUEST_PYTHON);
}

static void on_script_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct running *run = context;

	capture_add(&run->trial->output[is_stderr], bytes, len);
	observer_feed(&run->observer, is_stderr, bytes, len);
	if (run->plan->on_output)
		run->plan->on_output(run->plan->context, is_stderr, bytes, len);
}

static void read_seeding(struct trial *trial, const struct trial_plan *plan, const char *notes)
{
	auto_strv struct strv lines = { 0 };

	if (plan->settings->seed == NO_SEED)
		return;
	if (!notes && (trial->seen.is_python || strstr(str_text(&plan->bug->text), "python")))
		strv_add(
			&trial->notes,
			"the seed reached no library: Python was not started, or was started with -I, -E or a replaced PYTHONPATH");
	strv_add_split(&lines, notes ? notes : "", "\n");
	strv_foreach(line, &lines) {
		const char *failed = after_prefix(*line, "failed ");
		struct strv *list = failed ? &trial->notes : &trial->seeded;
		auto_free char *text =
			failed ? xformat("'%s' could not be seeded", failed) : xstrdup(*line);

		if (!streq(*line, "started") && !strv_has(list, text) && list->len < 16)
			strv_add(list, text);
	}
}

/* A framework that the script used, or any if we cannot tell, and that cannot use the GPU. */
static char *doubt_gpu(const struct trial *trial)
{
	strv_foreach(name, &trial->inventory.gpu_unusable_by)
		if (!trial->seeded.len || strv_has(&trial->seeded, *name))
			return xformat(
				"the GPU is there, but this image's %s cannot use it, so the run was on the CPU",
				*name);
	return NULL;
}

static int run_script(struct running *run, struct error *err)
{
	const struct trial_plan *plan = run->plan;
	struct trial *trial = run->trial;
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 };
	const struct command command = { .args = &args,
					 .env = &env,
					 .dir = GUEST_WORKSPACE,
					 .timeout_ms = plan->settings->limits.timeout_ms,
					 .will_collect = plan->settings->save,
					 .on_output = on_script_output,
					 .context = run };

	strv_add_all(&args, &plan->bug->command);
	if (streq(args.items[0], "python"))
		set_owned(&args.items[0], xstrdup(trial->inventory.interpreter));
	script_environment(&env, plan->settings);

	trial->ran = true;
	observer_start(&run->observer, &trial->seen, &plan->bug->expect);
	int result = link_run(&report, &run->link, &command, err);
	observer_finish(&run->observer, &report);
	if (result < 0)
		return -1;
	if (wire_get(&report, "exec_error")) {
		error_fill(err, ERROR_OTHER, "cannot run '%s' in the image: %s", args.items[0],
			   strerror((int)wire_get_number(&report, "exec_error", 0)));
		error_add_advice(
			err, "%s",
			plan->bug->script
				? "choose an image that has the interpreter on the script's #! line"
				: "choose an image that has it");
		return error_blame(err, "missing-command");
	}
	read_seeding(trial, plan, wire_get(&report, "seeded"));
	trial->seen.gpu_doubt = doubt_gpu(trial);
	return 0;
}

/* The verdict stands whether or not this works. */
static void save_files(struct running *run)
{
	const struct trial_settings *settings = run->plan->settings;
	auto_error struct error err = { 0 };

	if (save_changes(&run->trial->saved_files, &run->link, settings->save,
			 settings->limits.memory, &err) < 0)
		strv_add_owned(&run->trial->notes,
			       xformat("not all that the script wrote was saved: %s", err.message));
}

static int use_sandbox(struct running *run, struct engine *engine, struct error *err)
{
	const struct trial_plan *plan = run->plan;
	struct trial *trial = run->trial;

	if (start_sandbox(run, engine, err) < 0 || check_sandbox(trial, plan->settings, err) < 0 ||
	    send_kit(&run->link, plan->guest, err) < 0 || take_inventory(run, err) < 0 ||
	    check_inventory(&trial->inventory, plan->bug, err) < 0 ||
	    workspace_send(&trial->workspace, &run->link, err) < 0 || run_script(run, err) < 0)
		return -1;
	if (plan->settings->save)
		save_files(run);
	return 0;
}

/* The stream broke, and only the engine can say why. */
static void explain_loss(struct trial *trial, const struct sandbox_end *end, struct error *err)
{
	if (end->engine_lost) {
		error_fill(err, ERROR_OTHER, "the engine died or stopped answering during the run");
		error_add_advice(err, "check that the engine is running, then run again");
		error_blame(err, "engine");
	} else if (end->out_of_memory) {
		trial->seen.oom_kills = 1;
		error_fill(err, ERROR_OTHER,
			   "the whole sandbox was killed for passing the memory limit of %s",
			   size_text(trial->seen.limits.memory).text);
		error_add_advice(err,
				 "raise --memory; files that the script writes count towards it");
		error_blame(err, "memory");
	} else if (err->code == ERROR_OTHER) {
		error_fill(err, ERROR_OTHER, "%s%s%s", err->message, end->last_words ? ": " : "",
			   end->last_words ? end->last_words : "");
		error_add_advice(err, "something stopped the container or its engine; run again");
	}
	error_blame(err, "sandbox");
}

static int run_on(struct trial *trial, const struct trial_plan *plan, struct engine *engine,
		  struct error *err)
{
	const struct trial_settings *settings = plan->settings;
	struct running run = { .trial = trial, .plan = plan };
	struct sandbox_end end = { 0 };

	if (workspace_plan(&trial->workspace, plan->bug, &settings->mounts, &settings->limits,
			   plan->cancel, err) < 0 ||
	    check_gpu_before_pull(plan, engine, err) < 0 ||
	    pin_obtain(&trial->image, plan->pin, engine, plan->progress, err) < 0)
		return -1;

	int result = use_sandbox(&run, engine, err);
	bool lost = result < 0 && !err->cause;

	link_close(lost ? &end : NULL, &run.link);
	if (lost)
		explain_loss(trial, &end, err);
	free(end.last_words);
	return result;
}

static void suggest_cpu(const struct catalog_entry *entry, struct error *err)
{
	auto_free char *other =
		entry->cpu ? xformat("--image %s", entry->cpu) : xstrdup("--gpus none");

	error_add_advice(err, "%s; or try the CPU with %s, which says nothing about a GPU bug",
			 err->advice, other);
}

void trial_run(struct trial *out, const struct trial_plan *plan)
{
	const struct trial_settings *settings = plan->settings;
	auto_engine struct engine *engine = NULL;
	auto_error struct error ignored = { 0 };
	struct error *err = &out->seen.broken;

	*out = (struct trial){
		.engine = settings->engine ? settings->engine : "docker",
		.seen = { .limits = settings->limits,
			  .network = settings->network,
			  .is_python = case_runs_python(plan->bug),
			  .only_defines_tests = case_only_defines_tests(plan->bug) },
		.output = { { .limit = (size_t)settings->limits.kept_output },
			    { .limit = (size_t)settings->limits.kept_output } },
	};
	if (plan->pin->entry->redefined)
		strv_add_owned(&out->notes, xformat("%s changes what this image name means",
						    plan->pin->entry->origin));
	if (engine_open(&engine, settings->engine, plan->cancel, err) < 0)
		return;
	out->engine = engine->name;
	out->engine_version = engine->version ? xstrdup(engine->version) : NULL;
	engine->ops->sweep(engine, &ignored);
	if (run_on(out, plan, engine, err) == 0)
		error_clear(err);
	else if (streq(err->cause, "gpu"))
		suggest_cpu(plan->pin->entry, err);
	if (!err->message && plan->pin->entry->gpu && !gpus_wanted(&settings->gpus))
		strv_add(
			&out->notes,
			"this GPU image ran on the CPU, as asked: that says nothing about a GPU bug");
}

void trial_clear(struct trial *trial)
{
	free(trial->engine_version);
	image_clear(&trial->image);
	workspace_clear(&trial->workspace);
	str_clear(&trial->enforced);
	inventory_clear(&trial->inventory);
	observation_clear(&trial->seen);
	capture_clear(&trial->output[0]);
	capture_clear(&trial->output[1]);
	strv_clear(&trial->seeded);
	strv_clear(&trial->notes);
}
