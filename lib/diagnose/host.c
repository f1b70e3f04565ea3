/* Running the script on the host. */
#include "diagnose/host.h"

#include <sys/wait.h>

#include "base/file.h"
#include "base/process.h"
#include "record/old.h"
#include "trial/observe.h"
#include "verdict/obstacle.h"

void host_clear(struct host *host)
{
	json_decref(host->description);
	json_decref(host->modules);
	json_decref(host->requires);
	json_decref(host->shadows);
	json_decref(host->from_source);
	strv_clear(&host->sought);
	error_clear(&host->obstacle);
}

const json_t *host_packages(const struct host *host)
{
	return json_object_get(host->description, "packages");
}

static int write_kit(const char *folder, const struct host_kit *kit, struct error *err)
{
	const struct guest_file files[] = { { "probe.py", kit->probe },
					    { "facts.py", kit->facts },
					    { "run/sitecustomize.py", kit->watcher } };

	for (size_t i = 0; i < COUNT(files); i++) {
		auto_free char *path = path_join(folder, files[i].path);

		if (file_replace(path, files[i].content.bytes, files[i].content.len, 0600, err) < 0)
			return -1;
	}
	return 0;
}

static int find_python(struct host *out, const char *folder, const struct host_spec *spec,
		       struct error *err)
{
	auto_free char *inside = spec->python ? path_join(spec->python, "bin/python") : NULL;
	const char *first = !inside ? "python" : path_exists(inside) ? inside : spec->python;

	if (host_read_facts(out, first, folder, spec, err) == 0 ||
	    (!spec->python && err->code != ERROR_CANCELLED &&
	     host_read_facts(out, "python3", folder, spec, err) == 0)) {
		error_clear(err);
		return 0;
	}
	return err->code == ERROR_CANCELLED
		       ? -1
		       : error_advise(err, "name the interpreter that you use with --python PATH");
}

/* The first of a name wins. */
static void add_variable(struct strv *env, const char *setting)
{
	size_t len = strcspn(setting, "=") + 1;

	strv_foreach(other, env)
		if (strncmp(*other, setting, len) == 0)
			return;
	strv_add(env, setting);
}

static void list_variables(struct strv *env, const char *folder, const struct strv *given)
{
	auto_strv struct strv own = { 0 };
	const char *path = NULL;

	for (size_t i = given->len; i--;)
		add_variable(&own, given->items[i]);
	for (char **setting = environ; *setting; setting++)
		add_variable(&own, *setting);
	strv_foreach(setting, &own)
		path = path ? path : after_prefix(*setting, "PYTHONPATH=");
	strv_add_owned(env, xformat("PYTHONPATH=%s/run%s%s", folder, path && *path ? ":" : "",
				    path ? path : ""));
	strv_add(env, "PYTHONUNBUFFERED=1");
	strv_foreach(setting, &own)
		add_variable(env, *setting);
}

struct running {
	struct trial trial; /* only for what it saw */
	struct observer observer;
	const struct trial_plan *plan;
	int64_t last_heard;
};

static void on_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct running *run = context;

	run->last_heard = now_ms();
	capture_add(&run->trial.output[is_stderr], bytes, len);
	observer_feed(&run->observer, is_stderr, bytes, len);
	if (run->plan->on_output)
		run->plan->on_output(run->plan->context, is_stderr, bytes, len);
}

/* Fills `report` as a guest would. */
static int run_script(struct str *report, struct running *run, const char *python,
		      const char *folder, const struct host_spec *spec, struct error *err)
{
	const struct bug_case *bug = spec->plan->bug;
	auto_free char *beside = path_parent(spec->script);
	auto_strv struct strv args = { 0 }, env = { 0 };
	int64_t began = run->last_heard = now_ms();
	int status = 0;

	strv_add_all(&args, &bug->command);
	set_owned(&args.items[0], xstrdup(python));
	list_variables(&env, folder, &spec->plan->settings->env);
	if (process_follow(
		    &status,
		    &(struct spawn){ &args, &env, .dir = bug->folder ? bug->folder : beside },
		    on_output, run,
		    patience_for(run->trial.seen.limits.timeout_ms, spec->plan->cancel), err) == 0)
		wire_put_number(report, WIFSIGNALED(status) ? "signal" : "exit",
				WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
	else if (err->code == ERROR_TIMEOUT)
		wire_put_number(report, "timeout", 1);
	else
		return -1;
	error_clear(err);
	wire_put_number(report, "duration", now_ms() - began);
	wire_put_number(report, "silence", now_ms() - run->last_heard);
	wire_put_number(report, "oom_kills", 0);
	return 0;
}

static void describe_run(struct host *host, const struct trial *trial,
			 const struct expectation *want)
{
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_json json_t *run = NULL;

	judge(&judgement, &trial->seen, want);
	host->verdict = judgement.verdict;
	if (judgement.failure.kind != FAILURE_NONE)
		lacks_prerequisite(&host->obstacle, &trial->seen, &judgement.failure);
	run = json_pack("{so so so so sI}", "failure",
			old_record_failure(&judgement.failure, &trial->seen), "evidence",
			json_texts(&judgement.evidence), "stdout",
			old_record_output(&trial->output[0]), "stderr",
			old_record_output(&trial->output[1]), "duration_ms",
			(json_int_t)trial->seen.duration_ms);
	json_object_update(host->description, run);
}

static int examine(struct host *out, const char *folder, const struct host_spec *spec,
		   struct error *err)
{
	const struct trial_plan *plan = spec->plan;
	auto_free char *list = path_join(folder, "run/imported");
	auto_str struct str report = { 0 }, sought = { 0 };
	auto_error struct error ignored = { 0 };
	struct running run = { .plan = plan };

	if (write_kit(folder, spec->kit, err) < 0 || find_python(out, folder, spec, err) < 0)
		return -1;

	const char *python = json_get_text(out->description, "executable");
	auto_free char *notice = xformat("running %s with %s, on this machine and not sandboxed",
					 plan->bug->script, python);

	plan->progress->notice(plan->progress, notice);
	trial_init(&run.trial, plan);
	limits_complete(&run.trial.seen.limits, &(struct engine){ .memory = local_memory() },
			plan->bug->expect.hang);
	run.trial.seen.network = true;
	observer_start(&run.observer, &run.trial.seen, &plan->bug->expect);

	auto_json json_t *before = folder_snapshot(plan->bug->folder);
	int result = run_script(&report, &run, python, folder, spec, err);

	json_object_set_new(out->description, "created",
			    folder_additions(plan->bug->folder, before));

	observer_finish(&run.observer, &report);
	describe_run(out, &run.trial, &plan->bug->expect);
	trial_clear(&run.trial);
	file_read(&sought, list, 16 * MIB, &ignored);
	strv_add_split(&out->sought, str_text(&sought), "\n");
	return result;
}

int host_examine(struct host *out, const struct host_spec *spec, struct error *err)
{
	auto_scratch char *folder = NULL;

	return scratch_folder_make(&folder, err) < 0 ? -1 : examine(out, folder, spec, err);
}
