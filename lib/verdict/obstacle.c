#include "verdict/obstacle.h"

#include <signal.h>

#include "base/units.h"
#include "verdict/wording.h"

/* How the driver and the frameworks say that a build has no kernels for the GPU. */
#define NO_KERNELS \
	"(?i)no.?kernel.?image|NO_BINARY_FOR_GPU|invalid device function|sm_\\d+ is not compatible|(?:Mismatched|Unsupported) GPU architecture"
/* EMFILE, and what it becomes when a descriptor is passed between processes. */
#define TOO_MANY_FILES "(?i)Too many open files|received 0 items of ancdata"

/*
 * Matched against "Type: message"; the first that fits wins. $1 in `meaning` is the first group,
 * or else `file`. With no advice, that is a library or a command which some package has.
 */
static struct rule {
	enum cause cause;
	struct wording words;
	const char *meaning, *advice, *file;
} rules[] = {
	{ CAUSE_MISSING_MODULE,
	  { .source = "No module named '?([\\w.]+)" },
	  N_("the image has no module '$1'"),
	  .advice = N_(
		  "add its package with --with; if its absence is the bug, add --expect 'No module named'") },
	{ CAUSE_MISSING_MODULE,
	  { .source =
		    "(?i)^(?:ImportError|ModuleNotFoundError|[\\w.]*(?:DependencyNotInstalled|DistributionNotFound|"
		    "PackageNotFoundError))\\b(?!: cannot import name).*(?:not installed|not found|is required|requires|"
		    "missing optional|(?:please|pip|to) install|no package metadata)|^ModuleNotFoundError|^please install|^{{zh-please-install}}|^No matching distribution" },
	  N_("the image lacks a package that the script needs"),
	  .advice = N_("add it with --with") },
	{ CAUSE_GPU,
	  { .source =
		    "(?i)found no NVIDIA driver|no CUDA(?: GPUs are available|-capable device)|"
		    "not compiled with (?:CUDA|GPU)|CUDA driver version is insufficient|NVIDIA driver on your "
		    "system is too old|Cannot use GPU because|libcuda\\.so|invalid device ordinal|"
		    "not compiled with [NXM][PL]U|device must be a string which is like|"
		    "nvidia-smi.*(?:not found|No such file)|No such file.*nvidia-smi|CUDA_HOME .*not set|"
		    "(?:needs|requires) (?:a )?(?:CUDA|GPU)\\b(?! tensor| [\\d>])|(?:CUDA|GPU) (?:is )?(?:not |un)available|"
		    "no (?:CUDA|GPU)s?(?: devices?)?(?: (?:is|was))?(?: (?:found|available|detected)|\\W*$)|"
		    "(?:CUDA|GPU) (?:is )?required|" WORDS_MISSING_GPU },
	  N_("the script needs a GPU that it could not use"),
	  .advice = N_("run it in a GPU image with --gpus all, on a machine with an NVIDIA GPU") },
	{ CAUSE_GPU,
	  { .source =
		    "(?i)CUDA out of memory|CUDA error: out of memory|Out of memory error on GPU|"
		    "RESOURCE.EXHAUSTED: (?:Out of memory while trying|Failed to allocate request)" },
	  N_("the GPU ran out of memory"),
	  .advice = N_(
		  "free the GPU or use a larger one; if this is the bug, add --expect 'ut of memory'") },
	{ CAUSE_GPU,
	  { .source = NO_KERNELS },
	  N_("the script's libraries have no kernels for this GPU"),
	  .advice = N_(
		  "use a build for this GPU; if that is the bug, add --expect 'no kernel image'") },
	{ CAUSE_LIMIT,
	  { .source = TOO_MANY_FILES },
	  N_("the script reached the limit on open files"),
	  .advice =
		  N_("raise --open-files; if it leaks them, add --expect 'Too many open files'") },
	{ CAUSE_MISSING_LIBRARY,
	  { .source = "(\\S+): cannot open shared object file" },
	  N_("the image has no library '$1'"),
	  .advice = NULL },
	{ CAUSE_NETWORK,
	  { .source =
		    "(?i)Temporary failure in name resolution|Name or service not known|Network is unreachable|"
		    "Could not resolve host|unable to resolve host|Failed to (?:establish a new connection|resolve)|"
		    "gaierror|NameResolutionError|URLError|Max retries exceeded|couldn't connect to 'http|"
		    "Download from \\S+ failed|Cannot download|Error downloading|ConnectError" },
	  N_("the script needs the network"),
	  .advice = N_(
		  "put what it downloads beside the script, or grant the network with --network") },
	{ CAUSE_LIMIT,
	  { .source =
		    "(?i)No space left on device|out of shared memory|insufficient shared memory" },
	  N_("the sandbox's scratch space is full"),
	  .advice = N_("raise --scratch") },
	{ CAUSE_LIMIT,
	  { .source =
		    "(?i)^[\\w.]*MemoryError\\b|Cannot allocate memory|can't allocate memory|std::bad_alloc|RESOURCE_EXHAUSTED: Out of memory|Fail to alloc memory" },
	  N_("the script could not get the memory that it asked for"),
	  .advice = N_(
		  "use a machine with more memory; if this is the bug, name the error with --expect") },
	{ CAUSE_LIMIT,
	  { .source =
		    "can't start new thread|^BlockingIOError: \\[Errno 11\\]|(?:fork|pthread_create).*temporarily unavailable" },
	  N_("the script could not start another process or thread"),
	  .advice = N_("raise --processes") },
	{ CAUSE_READ_ONLY,
	  { .source = "Read-only file system|Invalid cross-device link|Device or resource busy" },
	  N_("the script tried to change a read-only part of the sandbox"),
	  .advice = N_(
		  "have it write under /workspace or /tmp; for a large file of its own folder, raise --copy-limit") },
	{ CAUSE_PERMISSION,
	  { .source =
		    "^PermissionError|Permission denied|Operation not permitted|Function not implemented" },
	  N_("the sandbox denied the script something"),
	  .advice = N_(
		  "the script is not root there: have it write under /workspace or /tmp, and make large data files readable by all (chmod -R a+rX)") },
	{ CAUSE_MISSING_COMMAND,
	  { .source = "(?m)([^\\s:]+): (?:command )?not found$" },
	  N_("the image has no command '$1'"),
	  .advice = NULL },
	{ CAUSE_MISSING_COMMAND,
	  { .source = "No working C\\+\\+ compiler|Failed to find C compiler" },
	  N_("the image has no compiler"),
	  .file = "g++" },
	{ CAUSE_MISSING_COMMAND,
	  { .source = "Ninja is required" },
	  N_("the image has no command '$1'"),
	  .file = "ninja" },
	{ CAUSE_GPU,
	  { .source = "not linked with support for (\\w+) devices" },
	  N_("the script needs a device that is not here: $1"),
	  .advice = N_("run it on a machine that has one") },
	{ CAUSE_MISSING_FILE,
	  { .source =
		    "(?i)^FileNotFoundError|No such file or directory|Cannot open file|can't cd to|{{zh-missing-file}}|"
		    "(?:\\b(?:file|path|directory|folder|dataset|checkpoint)|\\w/\\w+|"
		    "\\.(?:txt|csv|json|ya?ml|np[yz]|pth?|pd[a-z]+|ckpt|h5|pkl|jpe?g|png))\\b"
		    ".*(?:not found|not exist|n't exist)" },
	  N_("a file that the script needs is missing"),
	  .advice = N_(
		  "put it beside the script, or use --dir or --mount; if its absence is the bug, name it with --expect") },
	{ CAUSE_MISSING_INPUT,
	  { .source = "error: (?:the following arguments are required|unrecognized arguments)" },
	  N_("the script's arguments are not what it needs"),
	  .advice = N_("give them after --") },
	{ CAUSE_MISSING_INPUT,
	  { .source = "^EOFError: EOF when reading a line|^(?:bdb\\.)?BdbQuit" },
	  N_("the script waits for a keyboard"),
	  .advice = N_("replace its input() or breakpoint() with a value") },
	{ CAUSE_MISSING_DISPLAY,
	  { .source =
		    "(?i)no display name|NoSuchDisplayException|(?:not|n't) (?:connect to|open) (?:X )?(?:display|server)" },
	  N_("the script needs a display"),
	  .advice = N_("remove the part that opens a window") },
};

bool obstruct(struct error *why, enum cause cause, const char *message, const char *advice)
{
	error_fill(why, ERROR_OTHER, "%s", message);
	if (advice)
		error_add_advice(why, "%s", advice);
	error_blame(why, cause);
	return true;
}

char *fill_in(const char *english, const char *value)
{
	const char *sentence = translate(english), *slot = strstr(sentence, "$1");

	if (!slot)
		return xstrdup(sentence);
	return xformat("%.*s%s%s", (int)(slot - sentence), sentence, value, slot + strlen("$1"));
}

bool words_name_an_obstacle(struct error *why, const struct observation *seen, const char *words)
{
	auto_strv struct strv groups = { 0 };

	for (struct rule *rule = rules; rule < rules + COUNT(rules); rule++) {
		if (!pattern_capture(&groups, wording_pattern(&rule->words), words))
			continue;

		const char *subject = groups.len > 1 ? groups.items[1] : rule->file;
		auto_free char *message = fill_in(rule->meaning, subject ? subject : "");
		auto_free char *advice = rule->advice ? xstrdup(translate(rule->advice))
						      : system_advice(subject, seen->system_source);

		if (rule->cause == CAUSE_NETWORK && seen->network)
			set_owned(&advice,
				  xstrdup(_("check that this machine reaches that address")));
		return obstruct(why, rule->cause, message, advice);
	}
	return false;
}

/* The last line first. */
static bool apply_rules_to_lines(struct error *why, const struct observation *seen,
				 const char *text)
{
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, text, "\n");
	for (size_t i = lines.len; i--;)
		if (words_name_an_obstacle(why, seen, lines.items[i]))
			return true;
	return false;
}

static bool signature_lacks_prerequisite(struct error *why, const struct observation *seen,
					 const struct signature *error)
{
	static struct pattern program = { .source = "^.*No such file or directory: '([^'/]+)'.*" };
	const struct frame *frame = signature_innermost(error);
	auto_free char *summary = signature_summary(error), *next = signature_next_line(error);

	if (frame && streq(frame->function, "_execute_child"))
		set_owned(&summary, pattern_replace(&program, summary, "$1: command not found"));
	/* NCCL gives its reason on the message's last line. */
	if (strstr(str_text(&error->rest), "Duplicate GPU detected"))
		return obstruct(why, CAUSE_GPU, _("the script needs more GPUs than it was given"),
				_("give each of its processes a GPU, with --gpus"));
	if (ends_with(summary, ":"))
		set_owned(&summary, xformat("%s %s", summary, next));
	return words_name_an_obstacle(why, seen, summary);
}

/* An error that is raised on purpose in a handler passes its cause on; a new failure there does
 * not. */
static bool passes_on(const struct signature *error)
{
	const struct frame *frame = signature_innermost(error);

	return !frame || !frame->source || strstr(frame->source, "raise");
}

static bool error_lacks_prerequisite(struct error *why, const struct observation *seen,
				     const struct signatures *list, const struct signature *error)
{
	for (size_t i = list->count; i--;) {
		if (&list->items[i] != error)
			continue;
		for (; !signature_lacks_prerequisite(why, seen, &list->items[i]); i--)
			if (!i || list->items[i - 1].role != ROLE_CHAINED ||
			    !passes_on(&list->items[i]))
				return false;
		return true;
	}
	return false;
}

static bool casualty_lacks_prerequisite(struct error *why, const struct observation *seen)
{
	for (size_t i = 0; i < seen->printed.count; i++)
		if (seen->printed.items[i].role == ROLE_TASK &&
		    error_lacks_prerequisite(why, seen, &seen->printed, &seen->printed.items[i]))
			return true;
	return false;
}

static bool crash_lacks_prerequisite(struct error *why, const struct observation *seen, int signal)
{
	const struct signature *crash = find_crash(&seen->printed, signal);

	/* By the time that the guest looks, the mapping that filled /dev/shm is gone. */
	if (signal == SIGBUS)
		return obstruct(
			why, CAUSE_LIMIT,
			_("the script died of SIGBUS, as it would on filling shared memory"),
			_("raise --scratch; if the crash is the bug, add --expect-signal BUS"));
	/* A C++ exception that nobody catches is an abort, with its reason printed. */
	return crash && *crash->message && signature_lacks_prerequisite(why, seen, crash);
}

bool lacks_prerequisite(struct error *why, const struct observation *seen,
			const struct failure *failure)
{
	const struct signature *error = failure->signature;

	if (failure->kind == FAILURE_TIMEOUT || failure->kind == FAILURE_NONE)
		return casualty_lacks_prerequisite(why, seen);
	if (failure->kind == FAILURE_SIGNAL)
		return crash_lacks_prerequisite(why, seen, failure->signal);
	if (error_lacks_prerequisite(why, seen, &seen->uncaught, error) ||
	    error_lacks_prerequisite(why, seen, &seen->printed, error))
		return true;
	/* The reason for a plain exit, or for a child's, is in what was said last. */
	return (failure->kind == FAILURE_EXIT || (error && signature_is_wrapper(error))) &&
	       (apply_rules_to_lines(why, seen, seen->last_words[1]) ||
		words_name_an_obstacle(why, seen, seen->last_words[0]));
}

bool lacks_kernels(const struct observation *seen, const struct failure *failure)
{
	static struct pattern words = { .source = NO_KERNELS };

	return seen->gpu_lacks_kernels ||
	       (failure->summary && pattern_matches(&words, failure->summary));
}

bool expects_missing_kernels(const struct expectation *want)
{
	static struct pattern words = { .source = NO_KERNELS "|kernel.{0,3}image" };

	return expectation_mentions(want, &words);
}

bool expects_error_of_gpu(const struct expectation *want)
{
	static struct pattern words = {
		.source =
			"CUDA error|CU(?:BLAS|DNN|SOLVER|SPARSE|FFT)_STATUS|cuDNN error|NCCL error"
	};

	return want->log_count && pattern_matches(&words, signatures_final(want->logs)->message);
}

bool expects_too_many_files(const struct expectation *want)
{
	static struct pattern words = { .source = TOO_MANY_FILES };

	return expectation_mentions(want, &words);
}

bool was_refused(struct error *why, const struct observation *seen)
{
	bool offline = seen->unreached_hosts.len && !seen->network;
	auto_free char *list =
		strv_join(offline ? &seen->unreached_hosts : &seen->refused_calls, ", ");

	if (!*list)
		return false;
	error_clear(why);
	if (offline) {
		error_fill(why, ERROR_OTHER, "the script tried to reach the network (%s)", list);
		error_add_advice(
			why,
			"put what it downloads beside the script, or grant the network with --network; if that is beside the point, say what the bug looks like with --expect");
		error_blame(why, CAUSE_NETWORK);
	} else {
		error_fill(why, ERROR_OTHER, "the sandbox blocked this call: %s", list);
		error_add_advice(
			why,
			"remove the part that needs it; if that is beside the point, say what the bug looks like with --expect");
		error_blame(why, CAUSE_PERMISSION);
	}
	return true;
}

static void describe_memory_kill(struct error *why, const struct observation *seen,
				 bool script_was_killed)
{
	auto_free char *limit = xstrdup(size_text(seen->limits.memory).text);

	if (seen->oom_kills < 0)
		error_fill(why, ERROR_OTHER,
			   "the script may have been killed for passing the memory limit of %s",
			   limit);
	else if (script_was_killed)
		error_fill(why, ERROR_OTHER,
			   "the script was killed for passing the memory limit of %s", limit);
	else
		error_fill(why, ERROR_OTHER,
			   "a child process was killed for passing the memory limit of %s", limit);
}

bool hit_a_limit(struct error *why, const struct observation *seen)
{
	const struct limits *limits = &seen->limits;
	bool killed = seen->ending == ENDED_BY_SIGNAL && seen->status == SIGKILL;

	if (seen->oom_kills > 0 || seen->oom_nearby ||
	    (seen->oom_kills < 0 && killed && !seen->refused_forks && !seen->full_folders.len)) {
		describe_memory_kill(why, seen, killed);
		error_add_advice(
			why,
			"raise --memory; if running out of memory is the bug, add --expect-signal KILL");
		error_blame(why, CAUSE_MEMORY);
	} else if (seen->refused_forks > 0) {
		error_fill(why, ERROR_OTHER,
			   "the script reached the limit of %lld processes and threads",
			   (long long)limits->processes);
		error_add_advice(why, "raise --processes");
		error_blame(why, CAUSE_LIMIT);
	} else if (seen->full_folders.len) {
		error_fill(why, ERROR_OTHER, "the script filled the %s of scratch space in %s",
			   size_text(limits->scratch).text, seen->full_folders.items[0]);
		error_add_advice(why, "raise --scratch");
		error_blame(why, CAUSE_LIMIT);
	} else {
		return false;
	}
	return true;
}
