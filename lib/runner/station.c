#include "runner/station.h"

#include <inttypes.h>
#include <sched.h>

#include "env/pulled.h"
#include "policy/gpu.h"

/* The cluster queues those that it has no room for. */
#define CLUSTER_JOBS 16

int station_init(struct station *out, const struct site *site, const struct catalog *catalog,
		 const struct recipe *recipe, const struct bug_case *bug, struct error *err)
{
	*out = (struct station){ .request = { .catalog = catalog,
					      .entry = site->entry,
					      .alias = copy_or_null(site->image),
					      .label = copy_or_null(site->name) } };
	recipe_copy(&out->request.recipe, recipe);

	strv_foreach(pin, &site->pins)
		if (recipe_add(&out->request.recipe, *pin, err) < 0)
			return -1;
	recipe_prefer_chosen(&out->request.recipe);
	if (case_runs_python(bug) &&
	    recipe_add_script_header(&out->request.recipe, str_text(&bug->text), err) < 0)
		return -1;
	return environment_check(&out->request, err);
}

bool station_equals(const struct station *a, const struct station *b)
{
	auto_free char *one = recipe_identity(&a->request.recipe),
		       *other = recipe_identity(&b->request.recipe);

	return (!a->request.label || streq(a->request.label, b->request.label)) &&
	       streq(one, other) &&
	       (a->request.recipe.python == b->request.recipe.python ||
		streq(a->request.recipe.python, b->request.recipe.python));
}

struct trial_plan station_plan(const struct station *station, const struct trial_plan *like)
{
	struct trial_plan plan = *like;

	plan.environment = &station->request;
	if (station->unavailable.message)
		plan.unavailable = &station->unavailable;
	return plan;
}

void station_fetch(struct station *station, const struct trial_plan *like)
{
	const struct trial_plan plan = station_plan(station, like);
	CLEANUP(trial_clear) struct trial trial = { 0 };
	struct environment *env = &trial.environment;
	auto_error struct error err = { 0 };

	trial_init(&trial, &plan);
	/* What is wrong with this script's folder, or with this cell's GPU, is for each cell to
	 * find. */
	if (trial_prepare(&trial, &plan, &err) < 0 && err.cause != CAUSE_WORKSPACE &&
	    err.cause != CAUSE_GPU)
		error_move(&station->unavailable, &err);
	station->request.recipe.reinstall = false;
	if (env->layer.is_new)
		station->new_store = xstrdup(env->layer.store);
	if (env->image.id)
		station->new_image = TAKE(env->pin.pulled);
}

void station_drop(struct station *station, const struct trial_plan *like, bool keep_image)
{
	auto_free char *store = TAKE(station->new_store),
		       *image = keep_image ? NULL : TAKE(station->new_image);
	auto_engine struct engine *engine = NULL;
	auto_error struct error err = { 0 };

	if ((store || image) &&
	    (engine_open(&engine, like->settings->engine, like->cancel, &err) < 0 ||
	     (store && layer_remove(engine, store, &err) < 0) ||
	     (image && pulled_remove(engine, image, &err) < 0))) {
		auto_free char *notice =
			xformat("%s was not dropped: %s", image ? image : store, err.message);

		like->progress->notice(like->progress, notice);
	}
}

struct slots station_slots(const struct trial_plan *plan, int64_t asked)
{
	auto_engine struct engine *engine = NULL;
	auto_error struct error ignored = { 0 }; /* each cell will report it */
	cpu_set_t cpus = { 0 };

	if (engine_open(&engine, plan->settings->engine, plan->cancel, &ignored) < 0)
		return (struct slots){ .jobs = 1, .gpu_jobs = 1 };
	if (engine->is_cluster)
		return (struct slots){ asked ? asked : CLUSTER_JOBS, MOST_JOBS,
				       .is_elastic = true };
	sched_getaffinity(0, sizeof(cpus), &cpus);

	struct slots slots = slots_count(asked, CPU_COUNT(&cpus), limits_memory_budget(engine),
					 &plan->settings->limits, &plan->settings->gpus,
					 engine->is_remote ? 0 : host_gpu_count());
	if (slots.jobs < asked) {
		auto_free char *notice =
			xformat("there is memory for %" PRId64 " at once; lower --memory for more",
				slots.jobs);

		plan->progress->notice(plan->progress, notice);
	}
	return slots;
}

void station_clear(struct station *station)
{
	env_spec_clear(&station->request);
	error_clear(&station->unavailable);
	free(station->new_store);
	free(station->new_image);
}
