#include "diagnose/host.h"

#include <sys/wait.h>

#include "base/file.h"
#include "base/process.h"
#include "diagnose/created.h"
#include "diagnose/host_memory.h"
#include "framework/framework.h"
#include "record/from_trial.h"
#include "trial/observe.h"
#include "verdict/obstacle.h"

static int write_kit(const char *folder, const struct host_kit *kit, struct error *err)
{
	const char *frameworks = frameworks_python();
	const struct guest_file files[] = {
		{ "probe.py", kit->probe },
		{ "_repro_frameworks.py", { frameworks, strlen(frameworks) } },
		{ "facts.py", kit->facts },
		{ "run/sitecustomize.py", kit->watcher },
		{ "run/_repro_imports.py", kit->imports },
		{ "run/_repro_clock.py", kit->clock },
	};

	for (size_t i = 0; i < COUNT(files); i++) {
		auto_free char *path = path_join(folder, files[i].path);

		if (file_replace(path, files[i].content.bytes, files[i].content.len, 0600, err) < 0)
			return -1;
	}
	return 0;
}

/* Read the facts of the operator's interpreter, or else of `python` or `python3`. */
static int find_python(struct host *out, const char *kit_folder, const struct host_spec *spec,
		       struct error *err)
{
	auto_free char *program = path_join(kit_folder, "facts.py");
	const struct facts_request request = {
		.program = program,
		.script = spec->script,
		.given = &spec->plan->settings->env,
		.cancel = spec->plan->cancel,
	};
	int result;

	if (spec->python) {
		auto_free char *inside = path_join(spec->python, "bin/python");

		result = host_read_facts(out, path_exists(inside) ? inside : spec->python, &request,
					 err);
	} else {
		result = host_read_facts(out, "python", &request, err);
		if (result < 0 && err->code != ERROR_CANCELLED)
			result = host_read_facts(out, "python3", &request, err);
	}
	if (result == 0)
		error_clear(err);
	else if (err->code != ERROR_CANCELLED)
		error_add_advice(err, "name the interpreter that you use with --python PATH");
	return result;
}

/* Add NAME=VALUE, unless `env` has that name already. */
static void add_variable(struct strv *env, const char *variable)
{
	size_t len = strcspn(variable, "=") + 1;

	strv_foreach(other, env)
		if (strncmp(*other, variable, len) == 0)
			return;
	strv_add(env, variable);
}

/* Our own variables come first, then those that the operator gave, then those of this process. */
static void list_variables(struct strv *env, const char *kit_folder, const struct strv *given)
{
	auto_strv struct strv theirs = { 0 };
	auto_str struct str path = { 0 };

	for (size_t i = given->len; i--;)
		add_variable(&theirs, given->items[i]);
	for (char **variable = environ; *variable; variable++)
		add_variable(&theirs, *variable);
	str_add_format(&path, "PYTHONPATH=%s/run", kit_folder);
	strv_foreach(variable, &theirs) {
		const char *more = after_prefix(*variable, "PYTHONPATH=");

		if (more && *more)
			str_add_format(&path, ":%s", more);
	}
	strv_add_each(env, path.data, "PYTHONUNBUFFERED=1", NULL);
	strv_foreach(variable, &theirs)
		add_variable(env, *variable);
}

struct host_run {
	struct trial trial; /* only for what it saw */
	struct observer observer;
	const struct trial_plan *plan;
	int64_t last_heard;
};

static void on_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct host_run *run = context;

	run->last_heard = now_ms();
	capture_add(&run->trial.output[is_stderr], bytes, len);
	observer_feed(&run->observer, is_stderr, bytes, len);
	if (run->plan->on_output)
		run->plan->on_output(run->plan->context, is_stderr, bytes, len);
}

/* Run the script, and fill `report` as a guest would. */
static int run_script(struct str *report, struct host_run *run, const char *python,
		      const char *kit_folder, const struct host_spec *spec, struct error *err)
{
	const struct bug_case *bug = spec->plan->bug;
	auto_free char *beside = path_parent(spec->script);
	auto_strv struct strv args = { 0 }, env = { 0 };
	const struct spawn spawn = { .args = &args,
				     .env = &env,
				     .dir = bug->folder ? bug->folder : beside };
	int64_t began = run->last_heard = now_ms();
	struct host_memory *memory = NULL;
	int status = 0;

	strv_add_all(&args, &bug->command);
	set_owned(&args.items[0], xstrdup(python));
	if (ends_with(bug->script, NOTEBOOK_SUFFIX ".py"))
		set_owned(&args.items[1], xstrdup(spec->script));
	list_variables(&env, kit_folder, &spec->plan->settings->env);
	if (bug->expect.leak) {
		strv_add_format(&env, "REPRO_CLOCK=%d", getpid());
		memory = host_memory_start();
	}

	int result = process_follow(
		&status, &spawn, on_output, run,
		patience_for(run->trial.seen.limits.timeout_ms, spec->plan->cancel), err);

	if (memory)
		host_memory_finish(report, memory, kit_folder);
	if (result < 0 && err->code != ERROR_TIMEOUT)
		return -1;
	if (result < 0)
		wire_put_number(report, "timeout", 1);
	else if (WIFSIGNALED(status))
		wire_put_number(report, "signal", WTERMSIG(status));
	else
		wire_put_number(report, "exit", WEXITSTATUS(status));
	error_clear(err);
	wire_put_number(report, "ended_at", now_ms());
	wire_put_number(report, "duration", now_ms() - began);
	wire_put_number(report, "silence", now_ms() - run->last_heard);
	wire_put_number(report, "oom_kills", 0);
	return 0;
}

static void judge_run(struct host *host, const struct trial *trial, const struct expectation *want)
{
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_error struct error obstacle = { 0 };
	struct recorded_host *recorded = &host->recorded;

	judge(&judgement, &trial->seen, want);
	if (judgement.failure.kind != FAILURE_NONE)
		lacks_prerequisite(&obstacle, &trial->seen, &judgement.failure);
	host->verdict = judgement.verdict;
	if (judgement.failure.kind == FAILURE_NONE)
		host->doubt = copy_or_null(judgement.obstacle.message);
	host->lacked = obstacle.cause;
	recorded->failure = recorded_failure_of(&judgement.failure, &trial->seen);
	strv_add_all(&recorded->evidence, &judgement.evidence);
	record_output(&recorded->output, &trial->output[0]);
	record_output(&recorded->errors, &trial->output[1]);
	recorded->duration_ms = trial->seen.duration_ms;
}

/* Read the list that the kit's sitecustomize.py has left. */
static void read_imports(struct host *host, const char *kit_folder)
{
	auto_free char *path = path_join(kit_folder, "run/imported");
	auto_error struct error ignored = { 0 };
	auto_strv struct strv packages = { 0 };
	auto_str struct str text = { 0 };

	file_read(&text, path, 16 * MIB, &ignored);
	strv_add_split(&host->sought, str_text(&text), "\n");
	strv_foreach(module, &host->sought)
		if (map_has(&host->providers, *module))
			strv_add_split(&packages, map_get(&host->providers, *module), " ");
	strv_foreach(package, &packages)
		map_set(&host->imported, *package, NULL);
}

static int watch_script(struct host *host, const char *kit_folder, const struct host_spec *spec,
			struct error *err)
{
	const struct trial_plan *plan = spec->plan;
	const struct bug_case *bug = plan->bug;
	auto_str struct str report = { 0 };
	auto_map struct map before = { 0 };
	struct host_run run = { .plan = plan };

	progress_notice(plan->progress, _("running %s with %s, on this machine and not sandboxed"),
			bug->script, host->recorded.executable);
	trial_init(&run.trial, plan);
	limits_complete(&run.trial.seen.limits, &(struct engine){ .memory = local_memory() },
			bug->expect.hang);
	run.trial.seen.network = true;
	observer_start(&run.observer, &run.trial.seen, &bug->expect);
	run.trial.seen.sightings.command = &bug->command;

	/* In a folder that is too large, nothing counts as new. */
	bool has_snapshot = bug->folder && folder_snapshot(&before, bug->folder);
	int result = run_script(&report, &run, host->recorded.executable, kit_folder, spec, err);

	if (has_snapshot)
		folder_additions(&host->recorded.created, bug->folder, &before);
	observer_finish(&run.observer, &report);
	judge_run(host, &run.trial, &bug->expect);
	trial_clear(&run.trial);
	read_imports(host, kit_folder);
	return result;
}

int host_examine(struct host *out, const struct host_spec *spec, struct error *err)
{
	auto_scratch char *kit_folder = NULL;

	if (scratch_folder_make(&kit_folder, err) < 0 ||
	    write_kit(kit_folder, spec->kit, err) < 0 ||
	    find_python(out, kit_folder, spec, err) < 0)
		return -1;
	return watch_script(out, kit_folder, spec, err);
}
