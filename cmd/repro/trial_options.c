#include "trial_options.h"

#include "base/pattern.h"
#include "env/system_names.h"
#include "policy/gpu.h"

#define MOST_MEMORY (GIB * 64 * 1024)

static int set_memory(void *bytes, const char *value, struct error *err)
{
	return read_size(bytes, value, 16 * MIB, MOST_MEMORY, err);
}

static int set_scratch(void *bytes, const char *value, struct error *err)
{
	return read_size(bytes, value, MIB, MOST_MEMORY, err);
}

static int set_copy_limit(void *bytes, const char *value, struct error *err)
{
	return read_size(bytes, value, KIB, MOST_MEMORY, err);
}

static int set_kept_output(void *bytes, const char *value, struct error *err)
{
	return read_size(bytes, value, KIB, 256 * MIB, err);
}

static int set_processes(void *count, const char *value, struct error *err)
{
	return read_number(count, value, 16, 4000000, err);
}

static int set_open_files(void *count, const char *value, struct error *err)
{
	return read_number(count, value, FEWEST_OPEN_FILES, 1 << 20, err);
}

static int set_seed(void *place, const char *value, struct error *err)
{
	struct trial_options *options = place;

	options->settings.seed = NO_SEED;
	options->seed_given = true;
	/* NumPy and PYTHONHASHSEED take no more than 32 bits. */
	if (!streq(value, "none") && !parse_integer(&options->settings.seed, value, 0, UINT32_MAX))
		return error_usage(err, "expected 'none' or a whole number from 0 to %u, not '%s'",
				   UINT32_MAX, value);
	return 0;
}

static int set_gpus(void *place, const char *value, struct error *err)
{
	struct trial_options *options = place;

	options->gpus_given = true;
	return gpu_request_parse(&options->settings.gpus, value, err);
}

static int add_variable(void *env, const char *value, struct error *err)
{
	static struct pattern setting = { .source = "^[A-Za-z_][\\w.]*=" };

	if (!pattern_matches(&setting, value))
		return error_usage(err, "expected NAME=VALUE, not '%s'", value);
	strv_add(env, value);
	return 0;
}

static int add_mount(void *mounts, const char *value, struct error *err)
{
	return mounts_add_from_option(mounts, value, err);
}

static int allow_file(void *files, const char *value, struct error *err)
{
	if (!*value)
		return error_usage(err, "expected the path of a file in the script's folder");
	strv_add(files, value);
	return 0;
}

static int add_requirement(void *recipe, const char *value, struct error *err)
{
	if (recipe_add(recipe, value, err) < 0)
		return -1;
	recipe_prefer_chosen(recipe);
	return 0;
}

static int add_requirements_file(void *recipe, const char *value, struct error *err)
{
	if (recipe_add_file(recipe, value, err) < 0)
		return -1;
	recipe_prefer_chosen(recipe);
	return 0;
}

static int add_system_package(void *names, const char *value, struct error *err)
{
	return system_names_add(names, value, err);
}

static int add_index(void *recipe, const char *value, struct error *err)
{
	return recipe_add_index(recipe, value, err);
}

static int set_exclude_newer(void *recipe, const char *value, struct error *err)
{
	return recipe_set_date(recipe, value, err);
}

static int add_across(void *across, const char *value, struct error *err)
{
	auto_free char *requirement = trimmed(value);

	if (!requirement_is_plain(requirement) || strchr(requirement, ';'))
		return error_usage(
			err,
			"expected a project and its versions, such as 'numpy>=1.24,<2.4', not '%s'",
			value);
	strv_add(across, requirement);
	return 0;
}

/* clang-format off */
const struct cli_option sandbox_options[] = {
	{ "image", 'i', "NAME", HEADING_ENVIRONMENT, N_("a name from 'repro images', or any image reference"),
	  LIST(struct trial_options, where.images) },
	{ "gpus", 0, "WHICH", HEADING_ENVIRONMENT, N_("all, none, a count or device=ID,ID (all for a GPU image)"),
	  set_gpus, 0 },
	{ "seed", 0, "N", HEADING_ENVIRONMENT, N_("the seed, or none (1024)"),
	  set_seed, 0 },
	{ "deterministic", 0, NULL, HEADING_ENVIRONMENT, N_("also turn on the frameworks' deterministic switches"),
	  FLAG(struct trial_options, settings.deterministic) },
	{ "env", 'e', "NAME=VALUE", HEADING_ENVIRONMENT, N_("set a variable for the script"),
	  PLACE(add_variable, struct strv, struct trial_options, settings.env) },
	{ "with", 0, "REQUIREMENT", HEADING_PACKAGES, N_("add a pip package, such as numpy==2.0.0"),
	  PLACE(add_requirement, struct recipe, struct trial_options, recipe) },
	{ "requirements", 'r', "FILE", HEADING_PACKAGES, N_("add those of a requirements file"),
	  PLACE(add_requirements_file, struct recipe, struct trial_options, recipe) },
	{ "system", 0, "PACKAGE", HEADING_PACKAGES, N_("add a Debian or Ubuntu package, such as libgl1 or g++"),
	  PLACE(add_system_package, struct strv, struct trial_options, recipe.system) },
	{ "extra-index-url", 0, "URL", HEADING_PACKAGES, N_("a further package index, such as that of nightlies or GPU wheels"),
	  PLACE(add_index, struct recipe, struct trial_options, recipe) },
	{ "exclude-newer", 0, "DATE", HEADING_PACKAGES, N_("install what there was on that day (YYYY-MM-DD)"),
	  PLACE(set_exclude_newer, struct recipe, struct trial_options, recipe) },
	{ "allow-source-builds", 0, NULL, HEADING_PACKAGES, N_("let a package with no wheel run its build, with the network"),
	  FLAG(struct trial_options, recipe.allow_source) },
	{ "timeout", 0, "SECONDS", HEADING_LIMITS, N_("time for the script (600; 60 with --expect-hang)"),
	  TIME(struct trial_options, settings.limits.timeout_ms) },
	{ "memory", 0, "SIZE", HEADING_LIMITS, N_("memory (3/4 of this machine's)"),
	  PLACE(set_memory, int64_t, struct trial_options, settings.limits.memory) },
	{ "scratch", 0, "SIZE", HEADING_LIMITS, N_("each of /workspace, /tmp, /dev/shm (half the memory, to 8G)"),
	  PLACE(set_scratch, int64_t, struct trial_options, settings.limits.scratch) },
	{ "processes", 0, "N", HEADING_LIMITS, N_("processes and threads (4096)"),
	  PLACE(set_processes, int64_t, struct trial_options, settings.limits.processes) },
	{ "open-files", 0, "N", HEADING_LIMITS, N_("open files of each process (65536)"),
	  PLACE(set_open_files, int64_t, struct trial_options, settings.limits.open_files) },
	{ "copy-limit", 0, "SIZE", HEADING_LIMITS, N_("how much of the folder is writable; the rest is not (128M)"),
	  PLACE(set_copy_limit, int64_t, struct trial_options, settings.limits.copy) },
	{ "network", 0, NULL, HEADING_LIMITS, N_("let the script use the network"),
	  FLAG(struct trial_options, settings.network) },
	{ "mount", 0, "PATH[:/TARGET]", HEADING_LIMITS, N_("let the script read another file or folder"),
	  PLACE(add_mount, struct mounts, struct trial_options, settings.mounts) },
	{ 0 },
};

const struct cli_option folder_options[] = {
	{ "dir", 0, "FOLDER", HEADING_ENVIRONMENT, N_("the folder that becomes /workspace (the script's own)"),
	  TEXT(struct trial_options, dir) },
	{ "allow-file", 0, "PATH", HEADING_LIMITS, N_("let the script read a credential file of its folder, as .env"),
	  PLACE(allow_file, struct strv, struct trial_options, settings.allowed_files) },
	{ 0 },
};

const struct cli_option exact_package_options[] = {
	{ "no-deps", 0, NULL, HEADING_PACKAGES, N_("install only what is named, even if its versions conflict"),
	  FLAG(struct trial_options, recipe.no_deps) },
	{ "reinstall", 0, NULL, HEADING_PACKAGES, N_("install afresh, though this environment is cached"),
	  FLAG(struct trial_options, recipe.reinstall) },
	{ 0 },
};

const struct cli_option release_options[] = {
	{ "across", 0, "REQUIREMENT", HEADING_MANY_TRIALS, N_("an environment for each release, as of 'numpy>=1.24,<2.4'"),
	  PLACE(add_across, struct strv, struct trial_options, where.across) },
	{ "pre", 0, NULL, HEADING_MANY_TRIALS, N_("with --across, pre-releases too"),
	  FLAG(struct trial_options, where.with_previews) },
	{ "yanked", 0, NULL, HEADING_MANY_TRIALS, N_("with --across, yanked releases too"),
	  FLAG(struct trial_options, where.with_yanked) },
	{ 0 },
};

const struct cli_option project_option[] = {
	{ "project", 0, "PATH|URL[@REF]", HEADING_PACKAGES, N_("a git checkout, with the packages that it needs"),
	  TEXT(struct trial_options, project) },
	{ 0 },
};

const struct cli_option keep_output_option[] = {
	{ "keep-output", 0, "SIZE", HEADING_OUTPUT, N_("how much of each stream the record keeps (256K)"),
	  PLACE(set_kept_output, int64_t, struct trial_options, settings.limits.kept_output) },
	{ 0 },
};

const struct cli_option check_options[] = {
	{ "engine", 0, "NAME", HEADING_CHECK, N_("docker, bwrap or kubernetes (the run's)"),
	  ENGINE(struct trial_options, settings.engine) },
	{ "gpus", 0, "WHICH", HEADING_CHECK, N_("all, none, a count or device=ID,ID (the run's)"),
	  set_gpus, 0 },
	{ "mirror", 0, "HOST", HEADING_CHECK, N_("pull from this mirror, if the image is gone"),
	  LIST(struct trial_options, mirrors) },
	{ "with", 0, "REQUIREMENT", HEADING_CHECK, N_("a package that the run had from a file or a URL"),
	  PLACE(add_requirement, struct recipe, struct trial_options, recipe) },
	{ "system", 0, "PACKAGE", HEADING_CHECK, N_("a Debian or Ubuntu package that the reader will need"),
	  PLACE(add_system_package, struct strv, struct trial_options, recipe.system) },
	{ "network", 0, NULL, HEADING_CHECK, N_("let the script use the network again"),
	  FLAG(struct trial_options, settings.network) },
	{ "mount", 0, "PATH[:/TARGET]", HEADING_CHECK, N_("let the script read that file or folder again"),
	  PLACE(add_mount, struct mounts, struct trial_options, settings.mounts) },
	{ 0 },
};
/* clang-format on */

void trial_options_init(struct trial_options *options)
{
	options->settings.seed = DEFAULT_SEED;
}

void trial_options_clear(struct trial_options *options)
{
	strv_clear(&options->where.images);
	strv_clear(&options->where.across);
	strv_clear(&options->mirrors);
	recipe_clear(&options->recipe);
	strv_clear(&options->settings.env);
	strv_clear(&options->settings.allowed_files);
	strv_clear(&options->settings.gpus.devices);
	mounts_clear(&options->settings.mounts);
}
