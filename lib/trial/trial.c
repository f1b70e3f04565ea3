#include "trial/trial.h"

#include "env/version.h"
#include "trial/gpu_check.h"
#include "trial/import_check.h"
#include "trial/install.h"
#include "trial/review.h"
#include "trial/save.h"
#include "trial/script.h"
#include "trial/steps.h"

/* The verdict stands whether or not this works. */
static void save_files(struct trial *trial, const char *folder)
{
	struct error *err = &trial->unsaved;
	auto_strv struct strv left_out = { 0 };

	if (save_changes(&trial->saved_files, &left_out, &trial->session.link, GUEST_WORKSPACE,
			 folder, trial->seen.limits.memory, err) < 0)
		strv_add_format(&trial->notes, _("not all that the script wrote was saved: %s"),
				err->message);
	if (left_out.len)
		strv_add_format(
			&trial->notes,
			_("links that lead out of the workspace were not saved: '%s', of %zu"),
			left_out.items[0], left_out.len);
}

void trial_init(struct trial *out, const struct trial_plan *plan)
{
	static struct pattern pip = { .source = "(?m)^[^#\\n]*\\bpip3?[\"', ]+install\\b" };
	const struct trial_settings *settings = plan->settings;
	size_t kept = (size_t)(settings->limits.kept_output ? settings->limits.kept_output
							    : DEFAULT_KEPT_OUTPUT);

	*out = (struct trial){
		.seen = { .limits = settings->limits,
			  .network = settings->network,
			  .has_gpu = gpus_wanted(&settings->gpus),
			  .is_python = case_runs_python(plan->bug),
			  .quotes_traceback = strstr(str_text(&plan->bug->text),
						     "Traceback (most recent call last)"),
			  .launches_script = case_launches_script(plan->bug),
			  .runs_pip = pattern_matches(&pip, str_text(&plan->bug->text)) },
		.output = { { .limit = kept }, { .limit = kept } },
	};
}

int trial_prepare(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	const struct trial_settings *settings = plan->settings;

	if (environment_init(&trial->environment, plan->environment, err) < 0)
		return error_blame(err, CAUSE_PULL);
	if (plan->unavailable && plan->unavailable->code == ERROR_CANCELLED)
		return error_copy(err, plan->unavailable);
	if (engine_open(&trial->engine, settings->engine, plan->cancel, err) < 0)
		return -1;
	if (plan->unavailable)
		return error_copy(err, plan->unavailable);

	const struct context context = { .engine = trial->engine,
					 .guest = plan->guest,
					 .progress = plan->progress };
	if (trial->engine->passed_over)
		strv_add_format(&trial->notes, _("ran without Docker: %s"),
				trial->engine->passed_over);
	engine_sweep(trial->engine);
	trial->seen.system_source = system_source_of(trial->engine);
	limits_complete(&trial->seen.limits, trial->engine, plan->bug->expect.hang);
	if (workspace_plan(&trial->workspace, plan->bug, &settings->mounts,
			   &settings->allowed_files, &trial->seen.limits, trial->engine, err) < 0 ||
	    gpu_check_before_pull(trial, plan, err) < 0)
		return -1;
	trial->environment.is_for_gpu = gpus_wanted(&settings->gpus);
	return environment_prepare(&trial->environment, &context, plan->environment, err);
}

static void check_python(struct trial *trial)
{
	const char *python = trial->session.inventory.python,
		   *wanted = trial->environment.recipe.python;

	if (python && wanted && !version_is_allowed(python, wanted))
		trial->seen.unfit_python =
			xformat(_("the script's header asks for Python %s, and this is %s"), wanted,
				python);
}

int trial_open(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	const struct trial_settings *settings = plan->settings;
	const struct context context = { .engine = trial->engine,
					 .guest = plan->guest,
					 .progress = plan->progress };
	struct session *session = &trial->session;
	const struct environment *env = &trial->environment;
	const struct reinstallation reinstallation =
		install_refill(&context, &env->image, &env->layer, &env->recipe);
	const struct session_spec spec = {
		.image = &trial->environment.image,
		.layer = &trial->environment.layer,
		.user = identity_for(trial->engine, plan->bug->folder),
		.limits = &trial->seen.limits,
		.network = settings->network ? NETWORK_OWN : NETWORK_NONE,
		.gpus = &settings->gpus,
		.mounts = &trial->workspace.mounts,
		.given = settings->env,
		.refill = &reinstallation.refill,
		.seeded = settings->seed != NO_SEED,
		.covers_image = settings->mounts.count,
	};

	if (session_open(session, &context, &spec, err) < 0)
		return -1;
	if (streq(plan->bug->command.items[0], "python") &&
	    inventory_needs_python(&session->inventory, err) < 0)
		return -1;
	if (workspace_send(&trial->workspace, &session->link, err) < 0 ||
	    steps_before_script(trial, plan, err) < 0)
		return -1;
	check_python(trial);
	if (!plan->input)
		return 0;

	const struct blob input = { plan->input->data, plan->input->len };
	return link_send_file(&session->link, INPUT_FILE, 0600, input, err);
}

static int attempt(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	if (trial_prepare(trial, plan, err) < 0)
		return -1;

	int result = trial_open(trial, plan, err);

	if (result == 0 && plan->recording)
		result = recording_send(plan->recording, &trial->session.link, plan->guest, err);
	if (result == 0 && plan->nan_tracing)
		result = guest_files_send(plan->guest->recorder, &trial->session.link, err);
	if (result == 0)
		result = script_run(trial, plan, err);
	if (result == 0 && plan->recording)
		result = recording_collect(plan->recording, &trial->session.link, err);
	if (result == 0 && plan->settings->save)
		save_files(trial, plan->settings->save);
	if (result == 0)
		result = steps_after_script(trial, plan, err);
	if (result == 0 && plan->checks_imports)
		result = import_check_run(trial, plan, err);
	if (result == 0 && plan->reviews)
		review_run(trial, plan);
	session_close(&trial->session, result < 0 ? err : NULL);
	if (trial->session.out_of_memory)
		trial->seen.oom_kills = 1;
	return result;
}

/* A damaged layer is built again by the next attempt. */
static bool is_worth_repeating(const struct trial *trial, int attempts)
{
	return engine_retries(&trial->seen.broken, attempts) ||
	       (trial->session.found_damage && attempts == 1);
}

/*
 * Try again while the engine's trouble may pass. What a lost sandbox had shown is dropped with it.
 * Someone at a terminal starts again themselves.
 */
static int attempt_with_retries(struct trial *trial, const struct trial_plan *plan)
{
	struct error *broken = &trial->seen.broken;
	auto_free char *note = NULL;
	int result;

	for (int attempts = 1;; attempts++) {
		trial_init(trial, plan);
		result = attempt(trial, plan, broken);
		if (result == 0 || !trial->engine || plan->unavailable || plan->terminal ||
		    !is_worth_repeating(trial, attempts))
			break;
		set_owned(&note, xformat(_("it was started again, as %s"), broken->message));
		plan->progress->notice(plan->progress, note);
		if (pause_for(SECONDS * attempts, plan->cancel, broken) < 0)
			break;
		trial_clear(trial);
	}
	if (note)
		strv_add(&trial->notes, note);
	return result;
}

static void suggest_cpu(const struct catalog_entry *entry, struct error *err)
{
	auto_free char *other =
		entry && entry->cpu ? xformat("--image %s", entry->cpu) : xstrdup("--gpus none");

	error_add_advice(err, "%s; or try the CPU with %s, which says nothing about a GPU bug",
			 err->advice, other);
}

void trial_run(struct trial *out, const struct trial_plan *plan)
{
	const struct trial_settings *settings = plan->settings;
	const struct catalog_entry *entry = plan->environment->entry;
	struct error *broken = &out->seen.broken;

	if (attempt_with_retries(out, plan) == 0)
		error_clear(broken);
	else if (broken->cause == CAUSE_GPU)
		suggest_cpu(entry, broken);
	if (!broken->message && entry && entry->gpu && !gpus_wanted(&settings->gpus))
		strv_add(
			&out->notes,
			_("this GPU image ran on the CPU, as asked: that says nothing about a GPU bug"));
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
	free(TAKE(trial->questions));
	free(TAKE(trial->unused_mode));
	facts_clear(&trial->answers);
	nan_trail_free(TAKE(trial->nan_trail));
	capture_clear(&trial->output[0]);
	capture_clear(&trial->output[1]);
	strv_clear(&trial->seeding.libraries);
	error_clear(&trial->unsaved);
	strv_clear(&trial->lacking_packages);
	strv_clear(&trial->notes);
}
