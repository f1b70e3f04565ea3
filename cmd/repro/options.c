/* The one table of options. It drives parsing, --help, the manual page and completion. */
#include "cli.h"

#include "base/text.h"
#include "base/units.h"
#include "policy/gpu.h"
#include "runner/slots.h"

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
SIMPLE(set_no_deps, o->recipe.no_deps = true)
SIMPLE(set_python, o->python = value)
SIMPLE(set_script, o->script = value)
SIMPLE(set_list, o->list = true)
SIMPLE(set_allow_pull, o->allow_pull = true)
SIMPLE(set_no_check, o->no_check = true)
SIMPLE(set_post, o->post = true)
SIMPLE(set_bisect, o->bisect = true)
SIMPLE(set_minimize, o->minimize = true)
SIMPLE(set_api, o->api = value)
SIMPLE(add_label, strv_add(&o->labels, value))
SIMPLE(set_dir, o->dir = value)
SIMPLE(set_save, o->settings.save = value)
SIMPLE(add_image, strv_add(&o->where.images, value))
SIMPLE(add_mirror, strv_add(&o->mirrors, value))
SIMPLE(set_deterministic, o->settings.deterministic = true)
SIMPLE(set_cold, o->cold = true)
SIMPLE(set_drop, o->drop = true)
SIMPLE(set_fresh, o->fresh = true)
SIMPLE(set_pre, strv_add(&o->where.also, "pre"))
SIMPLE(set_yanked, strv_add(&o->where.also, "yanked"))
SIMPLE(set_good, o->good = value)
SIMPLE(set_output, o->output = value)
SIMPLE(set_bad, o->bad = value)
SIMPLE(set_markdown, o->reports[FORMAT_MARKDOWN] = value)
SIMPLE(set_junit, o->reports[FORMAT_JUNIT] = value)
SIMPLE(set_html, o->reports[FORMAT_HTML] = value)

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

SETTER(set_open_files)
{
	return read_number(&o->settings.limits.open_files, value, FEWEST_OPEN_FILES, 1 << 20, err);
}

static int read_time(int64_t *ms, const char *value, struct error *err)
{
	if (!parse_duration(ms, value) || *ms < 100 || *ms > LONGEST_TIMEOUT_MS)
		return error_usage(
			err,
			"expected a time from 0.1 seconds to 30 days, such as 90 or 10m, not '%s'",
			value);
	return 0;
}

SETTER(set_timeout)
{
	return read_time(&o->settings.limits.timeout_ms, value, err);
}

SETTER(set_budget)
{
	return read_time(&o->budget_ms, value, err);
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

SETTER(set_seeds)
{
	const char *dots = strstr(value, "..");
	auto_free char *first = xstrndup(value, dots ? (size_t)(dots - value) : 0);
	int64_t last;

	if (!dots || !parse_integer(&o->seeds.first, first, 0, UINT32_MAX) ||
	    !parse_integer(&last, dots + 2, o->seeds.first, UINT32_MAX))
		return error_usage(err, "expected a rising range such as 0..99, not '%s'", value);
	o->seeds.count = last - o->seeds.first + 1;
	return o->seeds.count > MOST_SEEDS
		       ? error_usage(err, "there may be at most %d seeds", MOST_SEEDS)
		       : 0;
}

SETTER(set_jobs)
{
	return read_number(&o->jobs, value, 1, MOST_JOBS, err);
}

SETTER(set_confidence)
{
	char *end;
	double number = strtod(value, &end);

	o->confidence = number < 1 && *end != '%' ? number : number / 100;
	if (!(o->confidence >= 0.5 && o->confidence < 0.9991) || (*end && !streq(end, "%")))
		return error_usage(err, "expected a percentage from 50 to 99.9, not '%s'", value);
	return 0;
}

SETTER(add_across)
{
	auto_free char *requirement = trimmed(value);

	if (!requirement_is_plain(requirement) || strchr(requirement, ';'))
		return error_usage(
			err,
			"expected a project and its versions, such as 'numpy>=1.24,<2.4', not '%s'",
			value);
	strv_add(&o->where.across, requirement);
	return 0;
}

SETTER(set_language)
{
	o->language_given = true;
	o->language = language_of_locale(value);
	return o->language == CHINESE || starts_with(value, "en")
		       ? 0
		       : error_usage(err, "expected en or zh, not '%s'", value);
}

SETTER(add_axis)
{
	return axes_add(&o->axes, value, err);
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

SETTER(allow_file)
{
	if (!*value)
		return error_usage(err, "expected the path of a file in the script's folder");
	strv_add(&o->settings.allowed_files, value);
	return 0;
}

SETTER(add_kept)
{
	if (!*value)
		return error_usage(err, "expected a value, the name of a variable, or a file");
	strv_add(&o->kept, value);
	return 0;
}

SETTER(add_requirement)
{
	return recipe_add(&o->recipe, value, err);
}

SETTER(allow_package)
{
	static struct pattern name = { .source = "^[A-Za-z0-9][\\w.-]*\\z" };

	if (!pattern_matches(&name, value))
		return error_usage(err, "expected the name of a package, not '%s'", value);
	strv_add(&o->allowed_packages, value);
	return 0;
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

#define SEARCHES (FOR_MATRIX | FOR_BISECT)
#define REPEATS (FOR_RUN | SEARCHES | FOR_MINIMIZE)
#define VERDICTS (REPEATS | FOR_DIAGNOSE | FOR_REPLAY)
#define TRIALS (VERDICTS | FOR_SHELL | FOR_TRIAGE)
/* Those that take the script's folder from the operator, and run in exactly what is named. */
#define OWN_FILES (REPEATS | FOR_SHELL | FOR_DIAGNOSE)
#define AS_NAMED (REPEATS | FOR_SHELL)
/* Those that run a record's case again if they had to take something out of it. */
#define CHECKS (FOR_REPORT | FOR_PACK)
#define ALL (TRIALS | FOR_IMAGES | FOR_DOCTOR | FOR_GC | FOR_REPORT | FOR_PACK)
#define MANY "Many trials"
#define ISSUES "Issues"
#define PACKAGES "Packages"
#define FREEING "What to free"
#define WHERE "Environment"
#define BUG "What the bug looks like (all that are given must hold)"
#define LIMITS "Limits and grants"
#define OUTPUT "Output"
#define CHECK "The run that checks a changed script"

/* clang-format off */
const struct cli_option option_table[] = {
	{ "dry-run", 'n', FOR_TRIAGE, NULL, ISSUES, "show the case and the plan, and run nothing", set_dry_run },
	{ "label", 0, FOR_TRIAGE, "NAME", ISSUES, "only a repository's open issues with this label", add_label },
	{ "post", 0, FOR_TRIAGE, NULL, ISSUES, "post the reply, or update the earlier one", set_post },
	{ "api", 0, FOR_TRIAGE, "URL", ISSUES, "GitHub's API (GITHUB_API_URL, or github.com's)", set_api },
	{ "bisect", 0, FOR_TRIAGE, NULL, ISSUES, "find where a confirmed bug came and went", set_bisect },
	{ "minimize", 0, FOR_TRIAGE, NULL, ISSUES, "cut a confirmed bug's script down", set_minimize },
	{ "budget", 0, FOR_TRIAGE, "TIME", ISSUES, "stop minimizing each after this long, such as 5m", set_budget },
	{ "fresh", 0, FOR_TRIAGE, NULL, ISSUES, "among many, run even those that have not changed", set_fresh },

	{ "image", 'i', TRIALS, "NAME", WHERE,
	  "a name from 'repro images', or any image reference", add_image },
	{ "gpus", 0, TRIALS, "WHICH", WHERE,
	  "all, none, a count or device=ID,ID (all for a GPU image)", set_gpus },
	{ "seed", 0, TRIALS, "N", WHERE, "the seed, or none (1024)", set_seed },
	{ "deterministic", 0, TRIALS, NULL, WHERE,
	  "also turn on the frameworks' deterministic switches", set_deterministic },
	{ "env", 'e', TRIALS, "NAME=VALUE", WHERE, "set a variable for the script", add_variable },
	{ "python", 0, FOR_DIAGNOSE, "PATH", WHERE,
	  "your interpreter or virtual environment (the one on PATH)", set_python },
	{ "dir", 0, OWN_FILES, "FOLDER", WHERE,
	  "the folder that becomes /workspace (the script's own)", set_dir },
	{ "script", 0, FOR_REPLAY, "PATH", WHERE, "which file of a plain archive to run", set_script },
	{ "engine", 0, TRIALS | FOR_IMAGES | FOR_DOCTOR | FOR_GC, "NAME", WHERE, "docker, bwrap or kubernetes (Docker if one answers)", set_engine },
	{ "mirror", 0, TRIALS | FOR_IMAGES, "HOST", WHERE,
	  "pull from this mirror of Docker Hub; or REGISTRY=HOST", add_mirror },

	{ "across", 0, SEARCHES, "REQUIREMENT", MANY,
	  "an environment for each release, as of 'numpy>=1.24,<2.4'", add_across },
	{ "pre", 0, SEARCHES, NULL, MANY, "with --across, pre-releases too", set_pre },
	{ "yanked", 0, SEARCHES, NULL, MANY, "with --across, yanked releases too", set_yanked },
	{ "vary", 0, FOR_MATRIX, "NAME=A,B", MANY,
	  "a variable's values, device=cpu,gpu or mode=graph,pynative", add_axis },
	{ "bad", 0, FOR_BISECT, "NAME", MANY, "start from this one, which has the bug", set_bad },
	{ "good", 0, FOR_BISECT, "NAME", MANY, "one that is said not to have it", set_good },
	{ "good", 0, FOR_MINIMIZE, "NAME", MANY,
	  "an image, or a pin such as numpy==1.26.4, that must stay clean", set_good },
	{ "budget", 0, FOR_MINIMIZE, "TIME", MANY, "stop searching after this long, such as 5m", set_budget },
	{ "confidence", 0, FOR_BISECT, "PERCENT", MANY,
	  "how sure to be of a flaky bug's boundaries (95)", set_confidence },
	{ "seeds", 0, FOR_MINIMIZE, "A..B", MANY, "for a flaky bug: start from the first that shows it", set_seeds },
	{ "seeds", 0, FOR_RUN | SEARCHES | FOR_DIAGNOSE | FOR_TRIAGE, "A..B", MANY, "run with each of these seeds", set_seeds },
	{ "cold", 0, REPEATS, NULL, MANY, "a new sandbox for every trial", set_cold },
	{ "jobs", 'j', REPEATS | FOR_DIAGNOSE | FOR_REPLAY | FOR_TRIAGE, "N", MANY, "the most sandboxes at once (one for each CPU, to 8)", set_jobs },
	{ "drop", 0, VERDICTS | FOR_TRIAGE, NULL, MANY, "remove what was fetched after its use", set_drop },
	{ "fresh", 0, FOR_RUN | SEARCHES | FOR_DIAGNOSE | FOR_REPLAY, NULL, MANY, "do not resume after an interrupt", set_fresh },

	{ "with", 0, TRIALS, "REQUIREMENT", PACKAGES,
	  "add a pip package, such as numpy==2.0.0", add_requirement },
	{ "requirements", 'r', TRIALS, "FILE", PACKAGES,
	  "add those of a requirements file", add_requirements_file },
	{ "exclude-newer", 0, TRIALS, "DATE", PACKAGES,
	  "install what there was on that day (YYYY-MM-DD)", set_exclude_newer },
	{ "allow-source-builds", 0, TRIALS, NULL, PACKAGES,
	  "let a package with no wheel run its build, with the network", set_allow_source },
	{ "allow-package", 0, FOR_TRIAGE, "NAME", PACKAGES, "let an issue have this one too, beyond the known ones", allow_package },
	{ "no-deps", 0, AS_NAMED, NULL, PACKAGES,
	  "install only what is named, even if its versions conflict", set_no_deps },
	{ "reinstall", 0, AS_NAMED, NULL, PACKAGES,
	  "install afresh, though this environment is cached", set_reinstall },

	{ "dry-run", 'n', FOR_GC, NULL, FREEING, "only show it", set_dry_run },
	{ "images", 0, FOR_GC, NULL, FREEING, "also the images that repro pulled", set_gc_images },
	{ "records", 0, FOR_GC, NULL, FREEING, "also the records of runs", set_gc_records },

	{ "expect", 0, VERDICTS, "TEXT", BUG, "this text, in the exception or the output", add_text },
	{ "expect-regex", 0, VERDICTS, "RE", BUG, "the same for a regular expression", add_regex },
	{ "expect-log", 0, VERDICTS, "FILE", BUG,
	  "the failure in this pasted log; - for standard input", add_log },
	{ "expect-signal", 0, VERDICTS, "NAME", BUG, "death by this signal, such as SEGV", set_signal },
	{ "expect-exit", 0, VERDICTS, "N", BUG, "this exit status", set_exit },
	{ "expect-hang", 0, VERDICTS, NULL, BUG, "still running at the timeout", set_hang },
	{ "expect-nan", 0, VERDICTS, NULL, BUG, "a NaN in the output", set_nan },

	{ "timeout", 0, TRIALS, "SECONDS", LIMITS,
	  "time for the script (600; 60 with --expect-hang)", set_timeout },
	{ "memory", 0, TRIALS, "SIZE", LIMITS, "memory (3/4 of this machine's)", set_memory },
	{ "scratch", 0, TRIALS, "SIZE", LIMITS,
	  "each of /workspace, /tmp, /dev/shm (half the memory, to 8G)", set_scratch },
	{ "processes", 0, TRIALS, "N", LIMITS, "processes and threads (4096)", set_processes },
	{ "open-files", 0, TRIALS, "N", LIMITS, "open files of each process (65536)", set_open_files },
	{ "copy-limit", 0, TRIALS, "SIZE", LIMITS,
	  "how much of the folder is writable; the rest is not (128M)", set_copy_limit },
	{ "network", 0, TRIALS, NULL, LIMITS, "let the script use the network", set_network },
	{ "allow-pull", 0, FOR_REPLAY, NULL, LIMITS,
	  "pull a bundle's image even if it is not the catalog's", set_allow_pull },
	{ "mount", 0, TRIALS, "PATH[:/TARGET]", LIMITS,
	  "let the script read another file or folder", add_mount },
	{ "allow-file", 0, OWN_FILES, "PATH", LIMITS,
	  "let the script read a credential file of its folder, as .env", allow_file },

	{ "no-check", 0, CHECKS, NULL, CHECK, "do not make it, and say so in the result", set_no_check },
	{ "engine", 0, CHECKS, "NAME", CHECK, "docker, bwrap or kubernetes (the run's)", set_engine },
	{ "gpus", 0, CHECKS, "WHICH", CHECK, "all, none, a count or device=ID,ID (the run's)", set_gpus },
	{ "mirror", 0, CHECKS, "HOST", CHECK, "pull from this mirror, if the image is gone", add_mirror },
	{ "with", 0, CHECKS, "REQUIREMENT", CHECK, "a package that the run had from a file or a URL", add_requirement },
	{ "network", 0, CHECKS, NULL, CHECK, "let the script use the network again", set_network },
	{ "mount", 0, CHECKS, "PATH[:/TARGET]", CHECK, "let the script read that file or folder again", add_mount },

	{ "output", 'o', FOR_MINIMIZE, "FILE", OUTPUT, "where to write the result (minimal.py)", set_output },
	{ "output", 'o', FOR_PACK, "FILE", OUTPUT, "where to write the bundle (bug.repro)", set_output },
	{ "output", 'o', FOR_REPORT, "FILE", OUTPUT, "where to write the issue (standard output)", set_output },
	{ "lang", 0, (ALL | FOR_TEXTS) & ~FOR_TRIAGE, "en|zh", OUTPUT, "English or Chinese (by the locale)", set_language },
	{ "output", 'o', FOR_TRIAGE, "FILE", OUTPUT, "write the reply here; - for standard output", set_output },
	{ "lang", 0, FOR_TRIAGE, "en|zh", OUTPUT, "the reply's language (the reporter's)", set_language },
	{ "html", 0, FOR_TRIAGE, "FILE", OUTPUT, "write the table as a page, with each reply", set_html },
	{ "keep", 0, CHECKS | SEARCHES | FOR_TRIAGE, "WHAT", OUTPUT,
	  "a value, a variable or a file that is not private", add_kept },
	{ "list", 0, FOR_REPORT, NULL, OUTPUT, "list the records instead", set_list },
	{ "save", 0, FOR_RUN, "FOLDER", OUTPUT,
	  "save what the script wrote in /workspace to a new folder", set_save },
	{ "keep-output", 0, VERDICTS, "SIZE", OUTPUT,
	  "how much of each stream the record keeps (256K)", set_kept_output },
	{ "quiet", 'q', FOR_RUN | FOR_DIAGNOSE | FOR_REPLAY, NULL, OUTPUT, "do not show the script's output", set_quiet },
	{ "quiet", 'q', SEARCHES | FOR_TRIAGE, NULL, OUTPUT, "do not show each cell as it ends", set_quiet },
	{ "quiet", 'q', FOR_MINIMIZE, NULL, OUTPUT, "do not show progress", set_quiet },
	{ "markdown", 0, SEARCHES, "FILE", OUTPUT, "write the grid as Markdown; - for standard output", set_markdown },
	{ "junit", 0, SEARCHES, "FILE", OUTPUT, "the same as JUnit XML", set_junit },
	{ "html", 0, SEARCHES, "FILE", OUTPUT, "the same as one page, with each cell's log", set_html },
	{ "json", 0, ALL & ~FOR_SHELL, NULL, OUTPUT, "print JSON, and nothing else, on standard output", set_json },
	{ "help", 'h', ALL | FOR_TEXTS, NULL, OUTPUT, "show this help", set_help },
	{ 0 },
};
/* clang-format on */
