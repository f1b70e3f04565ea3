#include "trial/gpu_check.h"

#include "env/version.h"
#include "policy/gpu.h"
#include "verdict/cuda.h"
#include "verdict/obstacle.h"

static struct gpu_facts facts_of(const struct gpu *gpu)
{
	struct gpu_facts facts = { 0 };

	gpu_fact_set(facts.capability, gpu->capability);
	gpu_fact_set(facts.driver, gpu->driver_cuda);
	return facts;
}

/* The framework that an entry is the image of, and its release. NULL if the catalog does not say.
 */
static const struct project *framework_of(const char **release, const struct catalog *catalog,
					  const struct catalog_entry *entry)
{
	for (const struct project *project = known_projects;
	     entry && project->kind == PROJECT_FRAMEWORK; project++)
		if ((*release = catalog_release(catalog, entry, project)))
			return project;
	return NULL;
}

/* The first framework among the packages that a sandbox has, and its release; or NULL. */
static const struct project *framework_among(const char **release, const json_t *packages)
{
	for (const struct project *project = known_projects; project->kind == PROJECT_FRAMEWORK;
	     project++)
		if ((*release = package_version(packages, project->package)))
			return project;
	return NULL;
}

/* What to run in place of a build that does not suit the GPU of `facts`. */
static char *offer_image(const struct gpu_facts *facts, const struct trial *trial,
			 const struct env_spec *request)
{
	const char *release = NULL;
	const struct project *project =
		framework_among(&release, trial->session.inventory.packages);

	if (!project)
		project = framework_of(&release, request->catalog, request->entry);

	const struct catalog_entry *fitting =
		project && trial->engine->has_images
			? gpu_fitting_image(facts, request->catalog, project, release)
			: NULL;

	if (fitting && fitting != request->entry) {
		const char *its_release = catalog_release(request->catalog, fitting, project);

		if (version_compare(its_release, release) == 0)
			return xformat("use --image %s, the same release built for this GPU",
				       fitting->name);
		return xformat(
			"no image of %s suits this GPU and its driver; the nearest release that has one is --image %s",
			release, fitting->name);
	}
	if (gpu_is_newer_than_cuda(facts))
		return xformat("use a build for CUDA %s or later", gpu_needs_cuda(facts));
	return xstrdup("use a build that has kernels for this GPU");
}

static void explain_missing_kernels(struct error *why, const struct gpu *gpu,
				    const struct gpu_facts *facts, const char *offer)
{
	auto_free char *build = *facts->cuda ? xformat("this build for CUDA %s", facts->cuda)
					     : xstrdup("this build");

	error_fill(why, ERROR_OTHER, "%s has no kernels for the %s (compute capability %s)", build,
		   gpu->name, gpu->capability);
	error_add_advice(why, "%s; if that is the bug, add --expect 'no kernel image'", offer);
	error_blame(why, CAUSE_GPU);
}

static bool replaces_framework(const struct recipe *recipe)
{
	strv_foreach(requirement, &recipe->requirements) {
		auto_free char *name = requirement_name(*requirement);
		const struct project *project = project_of_package(name);

		if (project && project->kind == PROJECT_FRAMEWORK)
			return true;
	}
	return false;
}

static int check_kernels_by_tag(const struct gpus *gpus, const struct trial *trial,
				const struct trial_plan *plan, struct error *err)
{
	const struct env_spec *request = plan->environment;

	if (!request->entry || !trial->engine->has_images || replaces_framework(&request->recipe) ||
	    expects_missing_kernels(&plan->bug->expect))
		return 0;
	auto_strv struct strv fitting = { 0 };
	const struct gpu *unfit = NULL;
	struct gpu_facts its_facts = { 0 };

	for (const struct gpu *gpu = gpus->items; gpu < gpus->items + gpus->count; gpu++) {
		struct gpu_facts facts = facts_of(gpu);

		gpu_facts_from_entry(&facts, request->entry);
		if (!gpu_lacks_kernels(&facts)) {
			strv_add(&fitting, gpu->index);
		} else if (!unfit && gpu_is_requested(gpu, &plan->settings->gpus)) {
			unfit = gpu;
			its_facts = facts;
		}
	}
	if (!unfit)
		return 0;

	auto_free char *devices = strv_join(&fitting, ",");
	auto_free char *offer =
		fitting.len ? xformat("use the GPUs that it suits, with --gpus device=%s", devices)
			    : offer_image(&its_facts, trial, request);

	explain_missing_kernels(err, unfit, &its_facts, offer);
	set_owned(&err->message, xformat("%s; nothing was pulled", err->message));
	return -1;
}

int gpu_check_before_pull(const struct trial *trial, const struct trial_plan *plan,
			  struct error *err)
{
	const struct pin *pin = &trial->environment.pin;
	CLEANUP(gpus_clear) struct gpus gpus = { 0 };
	auto_image struct image local = { 0 };

	if (!gpus_wanted(&plan->settings->gpus) || trial->engine->is_remote)
		return 0;
	if (trial->engine->has_images && pin->entry &&
	    pin_find(&local, pin, trial->engine, err) < 0)
		return -1;
	if (local.id)
		return 0;
	host_list_gpus(&gpus, plan->cancel);
	if (gpus.count || host_has_gpu())
		return check_kernels_by_tag(&gpus, trial, plan, err);
	error_fill(err, ERROR_OTHER,
		   "this machine has no NVIDIA GPU, or no driver for it; nothing was pulled");
	error_add_advice(err, "use a machine where 'nvidia-smi' works");
	return error_blame(err, CAUSE_GPU);
}

/* The first of `frameworks` that the script imported, or the very first if we cannot tell. */
static const char *first_used(const struct strv *frameworks, const struct trial *trial)
{
	const struct strv *imported = &trial->seeding.libraries;

	strv_foreach(name, frameworks)
		if (!imported->len || strv_has(imported, *name))
			return *name;
	return NULL;
}

/* The sandbox's GPU at that place, as the driver described it to the probe. It borrows from there.
 */
static struct gpu probed_gpu(const struct inventory *found, size_t place)
{
	const json_t *gpu = json_array_get(found->gpus, place);

	return (struct gpu){ .name = (char *)json_get_text(gpu, "name"),
			     .capability = (char *)json_get_text(gpu, "capability"),
			     .driver_cuda = found->driver_cuda };
}

static struct gpu_facts probed_facts(const struct inventory *found, const struct gpu *gpu)
{
	struct gpu_facts facts = facts_of(gpu);

	gpu_fact_set(facts.cuda, found->cuda);
	return facts;
}

/* Whether CUDA came with added wheels, as JAX's does, so that the image's version says nothing. */
static bool brings_own_cuda(const struct trial *trial)
{
	return layer_has_package(&trial->environment.layer, "nvidia-cuda-runtime");
}

/*
 * The probe tried a kernel on the first GPU, and that settles it for GPUs of that capability: a
 * build can have fewer kernels than its CUDA allows, or have the driver compile them for a later
 * GPU.
 */
static bool lacks_kernels_for(const struct gpu *gpu, const struct trial *trial)
{
	const struct inventory *found = &trial->session.inventory;
	const struct gpu_facts facts = probed_facts(found, gpu);

	if (streq(gpu->capability, probed_gpu(found, 0).capability)) {
		if (first_used(&found->kernel_failed_in, trial))
			return true;
		if (first_used(&found->kernel_ran_in, trial))
			return false;
	}
	return !brings_own_cuda(trial) && gpu_lacks_kernels(&facts);
}

static void doubt_kernels(struct trial *trial, const struct trial_plan *plan)
{
	const struct inventory *found = &trial->session.inventory;
	size_t count = json_array_size(found->gpus), unfit_count = 0;
	struct gpu unfit = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct gpu gpu = probed_gpu(found, i);

		if (lacks_kernels_for(&gpu, trial) && !unfit_count++)
			unfit = gpu;
	}
	if (!unfit_count)
		return;

	const struct gpu_facts facts = probed_facts(found, &unfit);
	auto_free char *offer = unfit_count < count
					? xstrdup("choose the other GPUs with --gpus device=ID")
					: offer_image(&facts, trial, plan->environment);

	explain_missing_kernels(&trial->seen.doubt, &unfit, &facts, offer);
	trial->seen.gpu_lacks_kernels = true;
}

static void doubt_framework(struct trial *trial, const struct trial_plan *plan, const char *name)
{
	const struct inventory *found = &trial->session.inventory;
	const struct gpu gpu = probed_gpu(found, 0);
	const struct gpu_facts facts = probed_facts(found, &gpu);
	auto_free char *message = xformat(
		"the GPU is there, but this image's %s cannot use it, so the run was on the CPU",
		name);
	auto_free char *advice = NULL;

	if (found->missing_gpu_library) {
		set_owned(&message,
			  xformat("%s: the image lacks %s", message, found->missing_gpu_library));
		advice = xstrdup(starts_with(found->missing_gpu_library, "libcudnn.so.9")
					 ? "add it with --with nvidia-cudnn-cu12"
					 : "choose an image that has that library");
	} else if (driver_is_too_old(&facts)) {
		auto_free char *offer = offer_image(&facts, trial, plan->environment);

		advice = xformat(
			"the driver supports CUDA %s and the build needs %s: upgrade it, or %s",
			facts.driver, facts.cuda, offer);
	} else {
		advice = xstrdup("choose a GPU build of the framework, such as a -gpu image");
	}
	set_owned(&advice, xformat("%s; or ask for the CPU with --gpus none", advice));
	obstruct(&trial->seen.doubt, CAUSE_GPU, message, advice);
}

void gpu_check_after_run(struct trial *trial, const struct trial_plan *plan)
{
	const char *on_cpu = first_used(&trial->session.inventory.gpu_unusable_by, trial);

	if (on_cpu)
		doubt_framework(trial, plan, on_cpu);
	else
		doubt_kernels(trial, plan);
}
