#include "diagnose/experiment.h"

#include <sys/param.h>

#include "base/file.h"

#define USUAL_SEEDS 10
#define SEEDS_BUDGET_MS (60 * SECONDS)
#define RENAMED_SCRIPT "repro_script.py"

void diagnosis_clear(struct diagnosis *diagnosis)
{
	strv_clear(&diagnosis->direct);
	free(diagnosis->subject);
	strv_clear(&diagnosis->hidden);
	env_spec_clear(&diagnosis->clean);
	cell_clear(&diagnosis->clean_cell);
	map_clear(&diagnosis->built);
}

void diagnosis_conclude(struct diagnosis *diagnosis, enum diagnosis_finding_id id,
			const char *format, ...)
{
	struct diagnosis_finding *finding = &diagnosis->record->diagnosis->finding;
	va_list args;

	finding->id = id;
	va_start(args, format);
	set_owned(&finding->text, xvformat(format, args));
	va_end(args);
}

void diagnosis_keep(struct diagnosis *diagnosis, enum cell_role role, struct cell *cell)
{
	cell->role = role;
	record_add_cell(diagnosis->record, cell);
}

struct seeds diagnosis_first_seeds(const struct diagnosis *diagnosis)
{
	int64_t affordable = SEEDS_BUDGET_MS / MAX(diagnosis->host->recorded.duration_ms, 1);

	if (diagnosis->options->seeds.count)
		return diagnosis->options->seeds;
	return (struct seeds){ .first = diagnosis->settings.seed,
			       .count = MAX(MIN(affordable, USUAL_SEEDS), 1) };
}

struct seeds diagnosis_one_seed(const struct diagnosis *diagnosis)
{
	int64_t seed = record_main_cell(diagnosis->record)->seed;

	return (struct seeds){ .first = seed == NO_SEED ? diagnosis->settings.seed : seed,
			       .count = 1 };
}

struct seeds diagnosis_enough_seeds(const struct diagnosis *diagnosis)
{
	int64_t runs_to_show = record_main_cell(diagnosis->record)->runs;
	struct seeds seeds = diagnosis_one_seed(diagnosis);

	if (runs_to_show > 1)
		seeds.count = 5 * runs_to_show + USUAL_SEEDS;
	else
		seeds.count = MIN(diagnosis_first_seeds(diagnosis).count, USUAL_SEEDS);
	return seeds;
}

void experiment_clear(struct experiment *experiment)
{
	strv_clear(&experiment->variables);
	strv_clear(&experiment->restored);
}

/* An experiment's case and settings. It owns only the command, the changed files and `env`. */
struct inputs {
	struct bug_case bug;
	struct trial_settings settings;
};

static void inputs_clear(struct inputs *inputs)
{
	strv_clear(&inputs->bug.command);
	map_clear(&inputs->bug.changed_files);
	strv_clear(&inputs->settings.env);
}

/* Leave out what the host's run created, and the files that hide a module. */
static void leave_out_files(struct bug_case *bug, const struct diagnosis *diagnosis,
			    const struct strv *restored)
{
	strv_foreach(file, &diagnosis->host->recorded.created)
		map_set(&bug->changed_files, *file, NULL);
	strv_foreach(file, &diagnosis->hidden) {
		if (strv_has(restored, *file))
			continue;
		map_set(&bug->changed_files, *file, NULL);
		/* A script that hides a module itself runs under another name. */
		if (streq(*file, diagnosis->bug.script)) {
			int folder_len = (int)(path_name(*file) - *file);

			set_owned(&bug->command.items[1],
				  xformat("%.*s" RENAMED_SCRIPT, folder_len, *file));
			bug->script = bug->command.items[1];
		}
	}
}

static void inputs_init(struct inputs *out, const struct diagnosis *diagnosis,
			const struct experiment *experiment)
{
	out->bug = diagnosis->bug;
	out->bug.command = (struct strv){ 0 };
	out->bug.changed_files = (struct map){ 0 };
	strv_add_all(&out->bug.command, &diagnosis->bug.command);
	leave_out_files(&out->bug, diagnosis, &experiment->restored);

	out->settings = diagnosis->settings;
	/* What the script skips for want of a variable or a package is the difference sought. */
	out->settings.unreviewed = true;
	out->settings.env = (struct strv){ 0 };
	strv_add_all(&out->settings.env, &diagnosis->settings.env);
	strv_add_all(&out->settings.env, &experiment->variables);
	if (experiment->on_cpu)
		out->settings.gpus = (struct gpu_request){ 0 };
}

static void count_cell(struct diagnosis *diagnosis, const struct env_spec *environment,
		       const struct cell *cell)
{
	const struct recipe *recipe = &environment->recipe;
	auto_free char *packages = recipe_identity(recipe);
	auto_free char *identity =
		xformat("%s\n%s", environment->entry ? environment->entry->name : "", packages);

	if (recipe->requirements.len || recipe->spares.len || !cell->environment.image)
		map_set(&diagnosis->built, identity, NULL);
	diagnosis->trials += cell->trials;
	diagnosis->interrupted |= cell_cause(cell) == CAUSE_INTERRUPTED;
}

void experiments_run(struct cell *out, struct diagnosis *diagnosis,
		     const struct experiment *experiments, size_t count)
{
	auto_free struct inputs *inputs = xcalloc(count, sizeof(*inputs));
	auto_free struct cell_request *requests = xcalloc(count, sizeof(*requests));

	for (size_t i = 0; i < count; i++) {
		inputs_init(&inputs[i], diagnosis, &experiments[i]);
		requests[i] = (struct cell_request){
			.bug = &inputs[i].bug,
			.environment = experiments[i].environment,
			.settings = &inputs[i].settings,
			.seeds = experiments[i].seeds,
			.until_reproduced = true,
			.name = experiments[i].name,
			.always_runs = experiments[i].is_repeat,
		};
	}
	runner_run(out, diagnosis->options->runner, requests, count);
	for (size_t i = 0; i < count; i++) {
		count_cell(diagnosis, experiments[i].environment, &out[i]);
		inputs_clear(&inputs[i]);
	}
}
