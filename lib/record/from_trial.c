#include "record/from_trial.h"

#include "base/text.h"
#include "privacy/variables.h"

static void add_without_credentials(struct strv *out, const struct strv *requirements)
{
	strv_foreach(requirement, requirements)
		strv_add_owned(out, without_credentials(*requirement));
}

static void describe_packages(struct recorded_packages *out, const struct layer *layer,
			      const struct recipe *asked)
{
	add_without_credentials(&out->requirements, &asked->requirements);
	add_without_credentials(&out->chosen, &asked->chosen);
	add_without_credentials(&out->extra_indexes, &asked->indexes);
	out->exclude_newer = copy_or_null(asked->exclude_newer);
	out->source_builds = asked->allow_source;
	out->no_deps = asked->no_deps;
	if (asked->spares.len)
		map_set_all(&out->spares, &layer->contents.spares);
	map_set_all(&out->installed, &layer->contents.installed);
}

static void describe_system(struct recorded_system *out, const struct system_packages *system,
			    const struct recipe *asked)
{
	strv_add_all(&out->chosen, &asked->system);
	/* A run may have ended before its packages were looked for. */
	strv_add_all(&out->packages, system->names.len ? &system->names : &asked->system);
	map_set_all(&out->installed, &system->installed);
}

/* `engine` is NULL if none could be opened. `chosen` is the operator's, and may be NULL. */
static void describe_engine(struct recorded_environment *out, const struct engine *engine,
			    const char *chosen)
{
	if (!engine) {
		out->engine =
			xstrdup(chosen && !streq(chosen, ENGINE_FALLBACK) ? chosen : "docker");
		return;
	}
	out->engine = xstrdup(engine->name);
	out->engine_product = copy_or_null(engine->product);
	out->engine_version = copy_or_null(engine->version);
	out->remote = engine->is_remote;
}

/* An unlisted release's wheels count as asked for, since its recorded image is only Python. */
static const struct recipe *asked_for(const struct env_spec *spec, const struct environment *env)
{
	if (env_spec_is_unlisted(spec) && env->recipe.requirements.len)
		return &env->recipe;
	return &spec->recipe;
}

static struct recorded_project *describe_project(const struct recipe_project *project)
{
	if (!project->archive)
		return NULL;

	struct recorded_project *described = xcalloc(1, sizeof(*described));

	*described = (struct recorded_project){ .source = xstrdup(project->source),
						.commit = xstrdup(project->commit),
						.changed = project->has_changes,
						.built = project->is_built };
	return described;
}

static void describe_environment(struct recorded_environment *out, const struct trial_plan *plan,
				 const struct trial *trial)
{
	const struct inventory *found = &trial->session.inventory;
	const struct environment *env = &trial->environment;
	const struct image *image = &env->image;

	out->base = xstrdup(env->name ? env->name : "");
	out->name = xstrdup(plan->environment->label ? plan->environment->label : out->base);
	describe_engine(out, trial->engine, plan->settings->engine);
	out->image = copy_or_null(env->pin.key);
	if (trial->engine && trial->engine->has_images && image->id) {
		out->digest = xstrdup(image->digest ? image->digest : environment_base_id(env));
		out->image_id = xstrdup(environment_base_id(env));
		out->pinned = env->pin.ref.digest != NULL;
		out->local_only = !image->digest;
		out->interpreter = copy_or_null(found->interpreter);
	}
	describe_packages(&out->pip, &env->layer, asked_for(plan->environment, env));
	describe_system(&out->system, &env->system, &plan->environment->recipe);
	out->project = describe_project(&plan->environment->recipe.project);
	out->python = copy_or_null(found->python);
	map_set_all(&out->packages, &found->versions);
	out->cuda = copy_or_null(found->cuda);
	out->driver_cuda = copy_or_null(found->driver_cuda);
	value_copy(&out->gpus, LIST_OF(&gpu_type), &found->devices);
}

bool record_is_secret(const char *setting)
{
	return variable_privacy(setting) == VARIABLE_SECRET;
}

void record_variables(struct map *out, const struct strv *env)
{
	strv_foreach(setting, env) {
		const char *equals = strchr(*setting, '=');
		auto_free char *name = xstrndup(*setting, strcspn(*setting, "="));

		map_set(out, name, equals && !record_is_secret(*setting) ? equals + 1 : NULL);
	}
}

static void describe_workspace(struct recorded_workspace *out,
			       const struct trial_settings *settings, const struct trial *trial)
{
	out->method = xstrdup("copy");
	out->copied_bytes = trial->workspace.tree.bytes;
	strv_add_all(&out->read_only, &trial->workspace.read_only);
	for (size_t i = 0; i < settings->mounts.count; i++)
		strv_add(&out->mounts, settings->mounts.items[i].target);
	out->withheld_files = xcalloc(1, sizeof(*out->withheld_files));
	strv_add_all(out->withheld_files, &trial->workspace.credentials.withheld);
	strv_add_all(&out->allowed_files, &trial->workspace.credentials.let_in);
	out->saved_to = copy_or_null(settings->save);
	out->saved_files = trial->saved_files;
	out->downloads = settings->downloads != NULL;
}

/* NULL if no sandbox started. */
static struct recorded_sandbox *describe_sandbox(const struct trial_settings *settings,
						 const struct trial *trial)
{
	const struct session *session = &trial->session;
	const struct str *facts = &session->enforced;

	if (!facts->len)
		return NULL;

	struct recorded_sandbox *sandbox = xcalloc(1, sizeof(*sandbox));
	int64_t chosen_open_files = session->limits.open_files;
	bool has_route = wire_get_number(facts, "network", 1);

	*sandbox = (struct recorded_sandbox){
		.uid = wire_get_number(facts, "uid", 0),
		.capabilities = wire_get_number(facts, "capabilities", 1),
		.network = has_route && !session->cuts_network,
		.gpus = gpu_request_text(&settings->gpus),
		.timeout_ms = trial->seen.limits.timeout_ms,
		.millicpus = wire_get_number(facts, "cpu_limit", -1),
		.memory = wire_get_number(facts, "memory", -1),
		.processes = wire_get_number(facts, "processes", -1),
		.open_files = session->open_files ? session->open_files : -1,
		.chosen_open_files = chosen_open_files != USUAL_OPEN_FILES ? chosen_open_files : -1,
		.entrypoint = session->wraps_commands,
		.scratch = wire_get_number(facts, "scratch", 0),
	};
	if (session->cuts_network)
		sandbox->isolation = xstrdup("filter");
	else if (!has_route)
		sandbox->isolation = xstrdup("namespace");
	describe_workspace(&sandbox->workspace, settings, trial);
	return sandbox;
}

void record_output(struct str *out, const struct capture *capture)
{
	auto_str struct str bytes = { 0 };

	capture_text(&bytes, capture);
	utf8_add_repaired(out, str_text(&bytes), bytes.len);
}

/* NULL if there was no obstacle. */
static struct recorded_cause *describe_cause(const struct error *obstacle)
{
	if (!obstacle->message)
		return NULL;

	struct recorded_cause *cause = xcalloc(1, sizeof(*cause));

	*cause = (struct recorded_cause){ .id = obstacle->cause,
					  .text = xstrdup(obstacle->message) };
	return cause;
}

static void add_measures(struct cell *out, const struct expectation *want,
			 const struct observation *seen)
{
	if (want->leak && seen->timeline.memory.count)
		out->memory = recorded_memory_of(seen);
	if (want->slower > 0) {
		out->work = xcalloc(1, sizeof(*out->work));
		*out->work = seen->timeline.work;
	}
}

static void advise_packages(struct cell *cell, const struct strv *lacking)
{
	auto_str struct str options = { 0 };

	if (cell_cause(cell) != CAUSE_MISSING_MODULE || !lacking->len)
		return;
	strv_foreach(package, lacking) {
		auto_free char *word = text_shell_word(*package);

		str_add_format(&options, "%s--with %s", options.len ? " " : "", word);
	}
	set_owned(
		&cell->next,
		xformat(_("add %s; if a module's absence is the bug, add --expect 'No module named'"),
			str_text(&options)));
}

/* The outermost frame of the script is in the cell that was running. */
static void note_notebook_cell(struct cell *cell, const struct bug_case *bug)
{
	for (size_t i = 0; bug->script && cell->failure && i < cell->failure->frame_count; i++) {
		const struct frame *frame = &cell->failure->frames[i];
		int64_t number = frame->file && ends_with(frame->file, bug->script)
					 ? case_cell_at(bug, frame->line)
					 : 0;

		if (number) {
			strv_add_format(&cell->notes,
					_("it stopped in code cell %lld of the notebook"),
					(long long)number);
			return;
		}
	}
}

void cell_from_trial(struct cell *out, const struct trial_plan *plan, const struct trial *trial,
		     const struct judgement *judgement)
{
	const struct trial_settings *settings = plan->settings;

	*out = (struct cell){
		.script = copy_or_null(plan->bug->script),
		.seed = settings->seed,
		.seeding = { .entropy = trial->seeding.entropy,
			     .addresses = trial->seeding.addresses,
			     .missed_draws = trial->seeding.missed_draws,
			     .deterministic = settings->deterministic },
		.unused_mode = copy_or_null(trial->unused_mode),
		.verdict = judgement->verdict,
		.runs = trial->ran,
		.trials = trial->ran + trial->was_repeated,
		.reproduced = judgement->verdict == VERDICT_REPRODUCED,
		.failure = recorded_failure_of(&judgement->failure, &trial->seen),
		.cause = describe_cause(&judgement->obstacle),
		.next = copy_or_null(judgement->next),
		.duration_ms = trial->seen.duration_ms,
		.sandbox = describe_sandbox(settings, trial),
		.truncated = capture_is_truncated(&trial->output[0]) ||
			     capture_is_truncated(&trial->output[1]),
		.warm_runs = -1,
		.case_index = -1,
	};
	describe_environment(&out->environment, plan, trial);
	add_measures(out, &plan->bug->expect, &trial->seen);
	if (trial->nan_trail)
		out->nan_origin = nan_origin_of(trial->nan_trail);
	strv_add_all(&out->seeded, &trial->seeding.libraries);
	record_variables(&out->env, &settings->env);
	if (out->reproduced && settings->seed != NO_SEED)
		*APPEND(out->failing_seeds, out->failing_seed_count) = settings->seed;
	strv_add_all(&out->evidence, &judgement->evidence);
	strv_add_all(&out->notes, &judgement->notes);
	advise_packages(out, &trial->lacking_packages);
	note_notebook_cell(out, plan->bug);
	trial_notes(&out->notes, trial);
	strv_add_all(&out->notes, &plan->bug->notes);
	record_output(&out->output, &trial->output[0]);
	record_output(&out->errors, &trial->output[1]);
	cell_note_secrets(out, plan, trial);
}
