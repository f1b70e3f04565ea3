#include "trial/trial.h"

#include <inttypes.h>

#include "policy/gpu.h"
#include "trial/observe.h"
#include "trial/save.h"

#define INPUT_FILE GUEST_RUNTIME "/input"

struct running {
	struct trial *trial;
	const struct trial_plan *plan;
	struct observer observer;
};

/* A GPU image, or a GPU wheel, takes gigabytes, so do not find out afterwards. */
static int check_gpu_first(const struct trial *trial, const struct gpu_request *gpus,
			   struct error *err)
{
	const struct pin *pin = &trial->environment.pin;
	auto_image struct image local = { 0 };

	if (!gpus_wanted(gpus) || trial->engine->is_remote || host_has_gpu())
		return 0;
	if (trial->engine->has_images && pin->entry &&
	    pin_find(&local, pin, trial->engine, err) < 0)
		return -1;
	/* With the image at hand, the engine gets the last word: its GPUs may be hidden from us. */
	if (local.id)
		return 0;
	error_fill(err, ERROR_OTHER,
		   "this machine has no NVIDIA GPU, or no driver for it; nothing was pulled");
	error_add_advice(err, "use a machine where 'nvidia-smi' works");
	return error_blame(err, "gpu");
}

static void script_environment(struct strv *env, const struct session *session,
			       const struct trial_settings *settings)
{
	strv_add_all(env, &session->env);
	/* Buffered output would be lost in a crash. */
	strv_add(env, "PYTHONUNBUFFERED=1");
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

		if (!starts_with(*line, "started") && !strv_has(list, text) && list->len < 16)
			strv_add(list, text);
	}
}

/* A framework that the script used, or any if we cannot tell, and that cannot use the GPU. */
static char *doubt_gpu(const struct trial *trial)
{
	strv_foreach(name, &trial->session.inventory.gpu_unusable_by)
		if (!trial->seeded.len || strv_has(&trial->seeded, *name))
			return xformat(
				"the GPU is there, but this image's %s cannot use it, so the run was on the CPU",
				*name);
	return NULL;
}

/* The record would name versions that the script never met. */
static int check_layer_was_used(const char *notes, struct error *err)
{
	if (!notes || !strstr(notes, "started outside\n") || strstr(notes, "started\n"))
		return 0;
	error_fill(err, ERROR_OTHER,
		   "the command started another Python than the one that has the packages");
	error_add_advice(
		err,
		"start it as 'python' or 'python -m NAME', and add its own package with --with");
	return error_blame(err, "install");
}

static int run_script(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	struct session *session = &trial->session;
	struct running run = { .trial = trial, .plan = plan };
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 };
	const struct command command = {
		.args = &args,
		.env = &env,
		.dir = GUEST_WORKSPACE,
		.timeout_ms = trial->seen.limits.timeout_ms,
		.will_collect = plan->settings->save,
		.input = plan->input ? INPUT_FILE : NULL,
		.terminal = plan->terminal,
		.on_output = on_script_output,
		.context = &run,
	};

	strv_add_all(&args, &plan->bug->command);
	if (streq(args.items[0], "python"))
		set_owned(&args.items[0], xstrdup(session->inventory.interpreter));
	script_environment(&env, session, plan->settings);

	trial->ran = true;
	observer_start(&run.observer, &trial->seen, &plan->bug->expect);
	int result = link_run(&report, &session->link, &command, err);
	observer_finish(&run.observer, &report);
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
	return check_layer_was_used(wire_get(&report, "seeded"), err);
}

/* The verdict stands whether or not this works. */
static void save_files(struct trial *trial, const char *folder)
{
	auto_error struct error err = { 0 };

	if (save_changes(&trial->saved_files, &trial->session.link, folder,
			 trial->seen.limits.memory, &err) < 0)
		strv_add_owned(&trial->notes,
			       xformat("not all that the script wrote was saved: %s", err.message));
}

static int use_sandbox(struct trial *trial, const struct trial_plan *plan,
		       const struct context *context, struct error *err)
{
	const struct trial_settings *settings = plan->settings;
	struct session *session = &trial->session;
	const struct session_spec spec = {
		.image = &trial->environment.image,
		.layer = &trial->environment.layer,
		.user = identity_for(trial->engine, plan->bug->folder),
		.limits = &trial->seen.limits,
		.network = settings->network ? NETWORK_OWN : NETWORK_NONE,
		.gpus = &settings->gpus,
		.mounts = &trial->workspace.mounts,
		.covers_image = settings->mounts.count,
	};

	if (session_open(session, context, &spec, err) < 0 ||
	    (streq(plan->bug->command.items[0], "python") &&
	     inventory_needs_python(&session->inventory, err) < 0) ||
	    workspace_send(&trial->workspace, &session->link, err) < 0 ||
	    (plan->input &&
	     link_send_file(&session->link, INPUT_FILE, 0600,
			    (struct blob){ plan->input->data, plan->input->len }, err) < 0) ||
	    run_script(trial, plan, err) < 0)
		return -1;
	if (settings->save)
		save_files(trial, settings->save);
	return 0;
}

static int attempt(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	const struct trial_settings *settings = plan->settings;

	if (engine_open(&trial->engine, settings->engine, plan->cancel, err) < 0)
		return -1;

	const struct context context = { trial->engine, plan->guest, plan->progress };
	if (trial->engine->passed_over)
		strv_add_owned(&trial->notes,
			       xformat("ran without Docker: %s", trial->engine->passed_over));
	engine_sweep(trial->engine);
	limits_complete(&trial->seen.limits, trial->engine, plan->bug->expect.hang);
	if (workspace_plan(&trial->workspace, plan->bug, &settings->mounts, &trial->seen.limits,
			   trial->engine, err) < 0 ||
	    check_gpu_first(trial, &settings->gpus, err) < 0 ||
	    environment_prepare(&trial->environment, &context, plan->environment, err) < 0)
		return -1;

	int result = use_sandbox(trial, plan, &context, err);
	session_close(&trial->session, result < 0 ? err : NULL);
	trial->seen.oom_kills = trial->session.out_of_memory ? 1 : trial->seen.oom_kills;
	return result;
}

static void suggest_cpu(const struct catalog_entry *entry, struct error *err)
{
	auto_free char *other =
		entry && entry->cpu ? xformat("--image %s", entry->cpu) : xstrdup("--gpus none");

	error_add_advice(err, "%s; or try the CPU with %s, which says nothing about a GPU bug",
			 err->advice, other);
}

int trial_run(struct trial *out, const struct trial_plan *plan, struct error *err)
{
	const struct trial_settings *settings = plan->settings;
	const struct catalog_entry *entry = plan->environment->entry;
	size_t kept = (size_t)(settings->limits.kept_output ? settings->limits.kept_output
							    : DEFAULT_KEPT_OUTPUT);
	struct error *broken = &out->seen.broken;

	*out = (struct trial){
		.seen = { .limits = settings->limits,
			  .network = settings->network,
			  .is_python = case_runs_python(plan->bug),
			  .only_defines_tests = case_only_defines_tests(plan->bug) },
		.output = { { .limit = kept }, { .limit = kept } },
	};
	if (environment_init(&out->environment, plan->environment, err) < 0)
		return -1;
	if (attempt(out, plan, broken) == 0)
		error_clear(broken);
	else if (streq(broken->cause, "gpu"))
		suggest_cpu(entry, broken);
	if (!broken->message && entry && entry->gpu && !gpus_wanted(&settings->gpus))
		strv_add(
			&out->notes,
			"this GPU image ran on the CPU, as asked: that says nothing about a GPU bug");
	return 0;
}

void trial_notes(struct strv *out, const struct trial *trial)
{
	strv_add_all(out, &trial->environment.notes);
	strv_add_all(out, &trial->environment.recipe.notes);
	strv_add_all(out, &trial->notes);
	strv_add_all(out, &trial->session.notes);
	strv_add_all(out, &trial->workspace.notes);
}

void trial_clear(struct trial *trial)
{
	session_clear(&trial->session);
	workspace_clear(&trial->workspace);
	environment_clear(&trial->environment);
	engine_close(&trial->engine);
	observation_clear(&trial->seen);
	capture_clear(&trial->output[0]);
	capture_clear(&trial->output[1]);
	strv_clear(&trial->seeded);
	strv_clear(&trial->notes);
}
