/* The one table of options. It drives parsing and --help. */
#include "cli.h"

#include "base/text.h"
#include "base/units.h"
#include "policy/gpu.h"

#define SETTER(name) static int name(struct options *o, const char *value, struct error *err)
/* For an option that cannot be wrong. */
#define SIMPLE(name, statement) \
	SETTER(name)            \
	{                       \
		(void)value;    \
		(void)err;      \
		statement;      \
		return 0;       \
	}

SIMPLE(set_help, o->help = true)
SIMPLE(set_json, o->json = true)
SIMPLE(set_quiet, o->quiet = true)
SIMPLE(set_network, o->settings.network = true)
SIMPLE(set_hang, o->expect.hang = true)
SIMPLE(set_nan, o->expect.nan = true)
SIMPLE(set_dry_run, o->dry_run = true)
SIMPLE(set_gc_images, o->gc_images = true)
SIMPLE(set_gc_records, o->gc_records = true)
SIMPLE(set_allow_source, o->recipe.allow_source = true)
SIMPLE(set_reinstall, o->recipe.reinstall = true)
SIMPLE(set_dir, o->dir = value)
SIMPLE(set_save, o->settings.save = value)
SIMPLE(add_image, strv_add(&o->images, value))
SIMPLE(add_mirror, strv_add(&o->mirrors, value))

static int read_size(int64_t *out, const char *value, int64_t least, int64_t most,
		     struct error *err)
{
	if (!parse_size(out, value) || *out < least || *out > most)
		return error_usage(err,
				   "expected a size from %s to %s, such as 512M or 8G, not '%s'",
				   size_text(least).text, size_text(most).text, value);
	return 0;
}

static int read_number(int64_t *out, const char *value, int64_t least, int64_t most,
		       struct error *err)
{
	if (!parse_integer(out, value, least, most))
		return error_usage(err, "expected a whole number from %lld to %lld, not '%s'",
				   (long long)least, (long long)most, value);
	return 0;
}

#define MOST_MEMORY (GIB * 64 * 1024)

SETTER(set_memory)
{
	return read_size(&o->settings.limits.memory, value, 16 * MIB, MOST_MEMORY, err);
}

SETTER(set_scratch)
{
	return read_size(&o->settings.limits.scratch, value, MIB, MOST_MEMORY, err);
}

SETTER(set_copy_limit)
{
	return read_size(&o->settings.limits.copy, value, KIB, MOST_MEMORY, err);
}

SETTER(set_kept_output)
{
	return read_size(&o->settings.limits.kept_output, value, KIB, 256 * MIB, err);
}

SETTER(set_processes)
{
	return read_number(&o->settings.limits.processes, value, 16, 4000000, err);
}

SETTER(set_timeout)
{
	int64_t *ms = &o->settings.limits.timeout_ms;

	if (!parse_duration(ms, value) || *ms < 100 || *ms > LONGEST_TIMEOUT_MS)
		return error_usage(
			err,
			"expected a time from 0.1 seconds to 30 days, such as 90 or 10m, not '%s'",
			value);
	return 0;
}

SETTER(set_seed)
{
	/* NumPy and PYTHONHASHSEED take no more than 32 bits. */
	o->settings.seed = NO_SEED;
	o->seed_given = true;
	if (!streq(value, "none") && !parse_integer(&o->settings.seed, value, 0, UINT32_MAX))
		return error_usage(err, "expected 'none' or a whole number from 0 to %u, not '%s'",
				   UINT32_MAX, value);
	return 0;
}

SETTER(set_engine)
{
	o->settings.engine = value;
	return engine_check_name(value, err);
}

SETTER(set_gpus)
{
	o->gpus_given = true;
	return gpu_request_parse(&o->settings.gpus, value, err);
}

SETTER(add_variable)
{
	static struct pattern setting = { .source = "^[A-Za-z_][\\w.]*=" };

	if (!pattern_matches(&setting, value))
		return error_usage(err, "expected NAME=VALUE, not '%s'", value);
	strv_add(&o->settings.env, value);
	return 0;
}

SETTER(add_mount)
{
	return mounts_add_from_option(&o->settings.mounts, value, err);
}

SETTER(add_requirement)
{
	return recipe_add(&o->recipe, value, err);
}

SETTER(add_requirements_file)
{
	return recipe_add_file(&o->recipe, value, err);
}

SETTER(set_exclude_newer)
{
	return recipe_set_date(&o->recipe, value, err);
}

SETTER(add_text)
{
	return expectation_add_text(&o->expect, value, err);
}

SETTER(add_regex)
{
	return expectation_add_regex(&o->expect, value, err);
}

SETTER(add_log)
{
	auto_str struct str log = { 0 };

	if (text_read_file(&log, streq(value, "-") ? "/dev/stdin" : value, LOG_LIMIT, err) < 0)
		return -1;
	if (expectation_add_log(&o->expect, &log, err) < 0)
		return error_wrap(err, "cannot use '%s'", value);
	return 0;
}

SETTER(set_signal)
{
	int signal = parse_signal(value);

	if (!signal)
		return error_usage(err, "expected a signal such as SIGSEGV, ABRT or 8, not '%s'",
				   value);
	if (o->expect.signal && o->expect.signal != signal)
		return error_usage(err, "a script dies of one signal; give only one");
	o->expect.signal = signal;
	return 0;
}

SETTER(set_exit)
{
	int64_t status;

	if (read_number(&status, value, 0, 255, err) < 0)
		return -1;
	if (o->expect.has_exit && o->expect.exit != status)
		return error_usage(err, "a script has one exit status; give only one");
	o->expect.has_exit = true;
	o->expect.exit = (int)status;
	return 0;
}

#define TRIALS (FOR_RUN | FOR_SHELL)
#define ALL (TRIALS | FOR_IMAGES | FOR_DOCTOR | FOR_GC)
#define PACKAGES "Packages"
#define FREEING "What to free"
#define WHERE "Environment"
#define BUG "What the bug looks like (all that are given must hold)"
#define LIMITS "Limits and grants"
#define OUTPUT "Output"

/* clang-format off */
const struct cli_option option_table[] = {
	{ "image", 'i', TRIALS, "NAME", WHERE,
	  "a name from 'repro images', or any image reference", add_image },
	{ "gpus", 0, TRIALS, "WHICH", WHERE,
	  "all, none, a count or device=ID,ID (all for a GPU image)", set_gpus },
	{ "seed", 0, TRIALS, "N", WHERE, "the seed, or none (1024)", set_seed },
	{ "env", 'e', TRIALS, "NAME=VALUE", WHERE, "set a variable for the script", add_variable },
	{ "dir", 0, TRIALS, "FOLDER", WHERE,
	  "the folder that becomes /workspace (the script's own)", set_dir },
	{ "engine", 0, ALL & ~FOR_IMAGES, "NAME", WHERE,
	  "docker or bwrap (Docker if one answers)", set_engine },
	{ "mirror", 0, TRIALS | FOR_IMAGES, "HOST", WHERE,
	  "pull from this mirror of Docker Hub; or REGISTRY=HOST", add_mirror },

	{ "with", 0, TRIALS, "REQUIREMENT", PACKAGES,
	  "add a pip package, such as numpy==2.0.0", add_requirement },
	{ "requirements", 'r', TRIALS, "FILE", PACKAGES,
	  "add those of a requirements file", add_requirements_file },
	{ "exclude-newer", 0, TRIALS, "DATE", PACKAGES,
	  "install what there was on that day (YYYY-MM-DD)", set_exclude_newer },
	{ "allow-source-builds", 0, TRIALS, NULL, PACKAGES,
	  "let a package with no wheel run its build, with the network", set_allow_source },
	{ "reinstall", 0, TRIALS, NULL, PACKAGES,
	  "install afresh, though this environment is cached", set_reinstall },

	{ "dry-run", 'n', FOR_GC, NULL, FREEING, "only show it", set_dry_run },
	{ "images", 0, FOR_GC, NULL, FREEING, "also the images that repro pulled", set_gc_images },
	{ "records", 0, FOR_GC, NULL, FREEING, "also the records of runs", set_gc_records },

	{ "expect", 0, FOR_RUN, "TEXT", BUG, "this text, in the exception or the output", add_text },
	{ "expect-regex", 0, FOR_RUN, "RE", BUG, "the same for a regular expression", add_regex },
	{ "expect-log", 0, FOR_RUN, "FILE", BUG,
	  "the failure in this pasted log; - for standard input", add_log },
	{ "expect-signal", 0, FOR_RUN, "NAME", BUG, "death by this signal, such as SEGV", set_signal },
	{ "expect-exit", 0, FOR_RUN, "N", BUG, "this exit status", set_exit },
	{ "expect-hang", 0, FOR_RUN, NULL, BUG, "still running at the timeout", set_hang },
	{ "expect-nan", 0, FOR_RUN, NULL, BUG, "a NaN in the output", set_nan },

	{ "timeout", 0, TRIALS, "SECONDS", LIMITS,
	  "time for the script (600; 60 with --expect-hang)", set_timeout },
	{ "memory", 0, TRIALS, "SIZE", LIMITS, "memory (3/4 of this machine's)", set_memory },
	{ "scratch", 0, TRIALS, "SIZE", LIMITS,
	  "each of /workspace, /tmp, /dev/shm (half the memory, to 8G)", set_scratch },
	{ "processes", 0, TRIALS, "N", LIMITS, "processes and threads (4096)", set_processes },
	{ "copy-limit", 0, TRIALS, "SIZE", LIMITS,
	  "how much of the folder is writable; the rest is not (128M)", set_copy_limit },
	{ "network", 0, TRIALS, NULL, LIMITS, "let the script use the network", set_network },
	{ "mount", 0, TRIALS, "PATH[:/TARGET]", LIMITS,
	  "let the script read another file or folder", add_mount },

	{ "save", 0, FOR_RUN, "FOLDER", OUTPUT,
	  "save what the script wrote in /workspace to a new folder", set_save },
	{ "keep-output", 0, FOR_RUN, "SIZE", OUTPUT,
	  "how much of each stream the record keeps (256K)", set_kept_output },
	{ "quiet", 'q', FOR_RUN, NULL, OUTPUT, "do not show the script's output", set_quiet },
	{ "json", 0, ALL & ~FOR_SHELL, NULL, OUTPUT, "print JSON, and nothing else, on standard output", set_json },
	{ "help", 'h', ALL, NULL, OUTPUT, "show this help", set_help },
	{ 0 },
};
/* clang-format on */
