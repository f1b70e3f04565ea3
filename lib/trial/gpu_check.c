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

/* A release of a framework. `project` is NULL if there is none. */
struct framework_release {
	const struct project *project;
	const char *version;
};

/* The first framework that the sandbox has, or else the one that the catalog says its image has. */
static struct framework_release find_framework(const struct trial *trial,
					       const struct env_spec *spec)
{
	framework_foreach(project) {
		const char *version =
			package_version(&trial->session.inventory.versions, project->package);

		if (version)
			return (struct framework_release){ .project = project, .version = version };
	}
	if (!spec->entry)
		return (struct framework_release){ 0 };
	framework_foreach(project) {
		const char *version = catalog_release(spec->catalog, spec->entry, project);

		if (version)
			return (struct framework_release){ .project = project, .version = version };
	}
	return (struct framework_release){ 0 };
}

/* Advice on what to run in place of a build that does not suit the GPU of `facts`. */
static char *offer_image(const struct gpu_facts *facts, const struct trial *trial,
			 const struct env_spec *spec)
{
	const struct framework_release wanted = find_framework(trial, spec);
	const struct catalog_entry *fitting = NULL;

	if (wanted.project && trial->engine->has_images)
		fitting = gpu_fitting_image(facts, spec->catalog, wanted.project, wanted.version);
	if (fitting && fitting != spec->entry) {
		const char *offered = catalog_release(spec->catalog, fitting, wanted.project);

		if (version_compare(offered, wanted.version) == 0)
			return xformat(_("use --image %s, the same release built for this GPU"),
				       fitting->name);
		return xformat(
			_("no image of %s suits this GPU and its driver; the nearest release that has one is --image %s"),
			wanted.version, fitting->name);
	}
	if (gpu_is_newer_than_cuda(facts))
		return xformat(_("use a build for CUDA %s or later"), gpu_needs_cuda(facts));
	return xstrdup(_("use a build that has kernels for this GPU"));
}

static void explain_missing_kernels(struct error *why, const struct gpu *gpu,
				    const struct gpu_facts *facts, const char *offer)
{
	if (*facts->cuda)
		error_fill(
			why, ERROR_OTHER,
			"this build for CUDA %s has no kernels for the %s (compute capability %s)",
			facts->cuda, gpu->name, gpu->capability);
	else
		error_fill(why, ERROR_OTHER,
			   "this build has no kernels for the %s (compute capability %s)",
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
	const struct env_spec *spec = plan->environment;

	if (!entry_with_image(spec->entry) || !trial->engine->has_images ||
	    replaces_framework(&spec->recipe) || expects_missing_kernels(&plan->bug->expect))
		return 0;
	auto_strv struct strv fitting = { 0 };
	const struct gpu *unfit = NULL;
	struct gpu_facts its_facts = { 0 };

	for (const struct gpu *gpu = gpus->items; gpu < gpus->items + gpus->count; gpu++) {
		struct gpu_facts facts = facts_of(gpu);

		gpu_facts_from_entry(&facts, spec->entry);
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
		fitting.len
			? xformat(_("use the GPUs that it suits, with --gpus device=%s"), devices)
			: offer_image(&its_facts, trial, spec);

	explain_missing_kernels(err, unfit, &its_facts, offer);
	set_owned(&err->message, xformat(_("%s; nothing was pulled"), err->message));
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

/* What is known of one of the sandbox's GPUs, and of the build that the probe found. */
static struct gpu_facts probed_facts(const struct inventory *found, const struct gpu *gpu)
{
	struct gpu_facts facts = { 0 };

	gpu_fact_set(facts.capability, gpu->capability);
	gpu_fact_set(facts.driver, found->driver_cuda);
	gpu_fact_set(facts.cuda, found->cuda);
	return facts;
}

/* Whether CUDA came with added wheels, so that the image's version says nothing. */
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

	if (streq(gpu->capability, found->devices.items[0].capability)) {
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
	const struct gpu *unfit = NULL;
	bool some_gpu_fits = false;

	for (size_t i = 0; i < found->devices.count; i++) {
		if (!lacks_kernels_for(&found->devices.items[i], trial))
			some_gpu_fits = true;
		else if (!unfit)
			unfit = &found->devices.items[i];
	}
	if (!unfit)
		return;

	const struct gpu_facts facts = probed_facts(found, unfit);
	auto_free char *offer = some_gpu_fits
					? xstrdup(_("choose the other GPUs with --gpus device=ID"))
					: offer_image(&facts, trial, plan->environment);

	explain_missing_kernels(&trial->seen.doubt, unfit, &facts, offer);
	trial->seen.gpu_lacks_kernels = true;
}

/* Advice for a framework that says that it cannot use the GPU. */
static char *advise_on_framework(const struct trial *trial, const struct env_spec *spec)
{
	const struct inventory *found = &trial->session.inventory;
	const struct gpu first = found->devices.count ? found->devices.items[0] : (struct gpu){ 0 };
	const struct gpu_facts facts = probed_facts(found, &first);

	if (found->missing_gpu_library && starts_with(found->missing_gpu_library, "libcudnn.so.9"))
		return xstrdup(_("add it with --with nvidia-cudnn-cu12"));
	if (found->missing_gpu_library)
		return xstrdup(_("choose an image that has that library"));
	if (!driver_is_too_old(&facts))
		return xstrdup(_("choose a GPU build of the framework, such as a -gpu image"));

	auto_free char *offer = offer_image(&facts, trial, spec);

	return xformat(_("the driver supports CUDA %s and the build needs %s: upgrade it, or %s"),
		       facts.driver, facts.cuda, offer);
}

static void doubt_framework(struct trial *trial, const struct trial_plan *plan, const char *name)
{
	const char *library = trial->session.inventory.missing_gpu_library;
	auto_free char *advice = advise_on_framework(trial, plan->environment);
	struct error *doubt = &trial->seen.doubt;

	if (library)
		error_fill(
			doubt, ERROR_OTHER,
			"the GPU is there, but this image's %s cannot use it, so the run was on the CPU: the image lacks %s",
			name, library);
	else
		error_fill(
			doubt, ERROR_OTHER,
			"the GPU is there, but this image's %s cannot use it, so the run was on the CPU",
			name);
	error_add_advice(doubt, "%s; or ask for the CPU with --gpus none", advice);
	error_blame(doubt, CAUSE_GPU);
}

void gpu_check_after_run(struct trial *trial, const struct trial_plan *plan)
{
	const char *on_cpu = first_used(&trial->session.inventory.gpu_unusable_by, trial);

	if (on_cpu)
		doubt_framework(trial, plan, on_cpu);
	else
		doubt_kernels(trial, plan);
}
