#include "trial/script.h"

#include <inttypes.h>
#include <sys/param.h>

#include "trial/gpu_check.h"
#include "trial/mode.h"
#include "trial/observe.h"
#include "trial/steps.h"
#include "trial/withheld.h"

#define LONGEST_GRACE_MS (30 * SECONDS)
#define MOST_LISTED 16 /* libraries, or notes */

struct running {
	struct trial *trial;
	const struct trial_plan *plan;
	struct observer observer;
};

void script_command(struct strv *args, struct strv *env, const struct trial *trial,
		    const struct trial_plan *plan)
{
	const struct trial_settings *settings = plan->settings;

	strv_add_all(args, &plan->bug->command);
	if (streq(args->items[0], "python"))
		set_owned(&args->items[0], xstrdup(trial->session.inventory.interpreter));
	strv_add_all(env, &trial->session.env);
	/* Buffered output would be lost in a crash. */
	strv_add(env, "PYTHONUNBUFFERED=1");
	if (settings->seed != NO_SEED) {
		strv_add_owned(env, xformat("REPRO_SEED=%" PRId64, settings->seed));
		strv_add_owned(env, xformat("PYTHONHASHSEED=%" PRId64, settings->seed));
	}
	if (settings->deterministic)
		strv_add(env, "REPRO_DETERMINISTIC=1");
	strv_add_all(env, &settings->env);
	steps_add_variables(env, plan);
	if (settings->marks)
		strv_add(env, "REPRO_MARKS=1");
	if (expectation_is_measured(&plan->bug->expect))
		strv_add(env, plan->bug->expect.leak ? "REPRO_CLOCK=leak" : "REPRO_CLOCK=time");
	if (plan->traced_for)
		strv_add(env, plan->bug->expect.nan ? "REPRO_LINES=nan" : "REPRO_LINES=1");
	if (plan->nan_tracing)
		strv_add_format(env, "REPRO_NAN=%s", plan->nan_tracing);
	else if (plan->bug->expect.nan && !plan->recording)
		strv_add(env, "REPRO_NAN=watch");
	if (plan->recording)
		strv_add(env, "REPRO_RECORDING=" GUEST_RECORDING);
	if (!settings->plain)
		strv_add(env, "PYTHONPATH+=" GUEST_PYTHON);
	if (!settings->plain || settings->seed != NO_SEED)
		strv_add(env, "LD_PRELOAD>=" GUEST_PRELOAD);
}

static void on_script_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct running *run = context;

	capture_add(&run->trial->output[is_stderr], bytes, len);
	observer_feed(&run->observer, is_stderr, bytes, len);
	if (run->plan->on_output)
		run->plan->on_output(run->plan->context, is_stderr, bytes, len);
}

static void read_entropy(struct trial *trial, const struct trial_plan *plan,
			 const struct str *report)
{
	struct seeding *seeding = &trial->seeding;

	seeding->missed_draws = wire_get_number(report, "draws_missed", 0);
	seeding->entropy = wire_get_number(report, "trapped", 0) &&
			   (!seeding->missed_draws || wire_get_number(report, "draws_served", 0));
	seeding->addresses = wire_get_number(report, "fixed_addresses", 0);
	if (plan->settings->seed != NO_SEED && !seeding->entropy)
		strv_add(
			&trial->notes,
			_("this kernel or engine does not let the seed replace the kernel's entropy, so it reached only the libraries' global generators"));
	else if (seeding->missed_draws)
		strv_add(&trial->notes,
			 _("some requests for entropy could not be served from the seed"));
	if (seeding->entropy && plan->settings->network)
		strv_add(
			&trial->notes,
			_("keys made under a seed can be predicted, TLS keys too: use --seed none if the script sends secrets"));
}

/* Each process reports for itself, and a script can write to that file too. */
static void add_once(struct strv *list, const char *text)
{
	if (!strv_has(list, text) && list->len < MOST_LISTED)
		strv_add(list, text);
}

/* Read one line of what the injected Python says it seeded and switched. */
static void read_seeded_line(struct trial *trial, const char *line)
{
	const char *unseeded = after_prefix(line, "failed ");
	const char *unswitched = after_prefix(line, "unswitched ");
	auto_free char *note = NULL;

	if (unseeded)
		note = xformat(_("'%s' could not be seeded"), unseeded);
	else if (unswitched)
		note = xformat(_("%s could not be set"), unswitched);
	else if (!starts_with(line, "started") && !starts_with(line, "mode "))
		add_once(&trial->seeding.libraries, line);
	if (note)
		add_once(&trial->notes, note);
}

/* `seeded` is NULL if the injected Python never ran. */
static void read_libraries(struct trial *trial, const struct trial_plan *plan, const char *seeded)
{
	auto_strv struct strv lines = { 0 };

	if (seeded)
		strv_add_split(&lines, seeded, "\n");
	strv_foreach(line, &lines)
		read_seeded_line(trial, *line);
	mode_check_use(trial, plan->settings, &lines);
	if (plan->settings->seed == NO_SEED)
		return;
	if (!seeded && (trial->seen.is_python || strstr(str_text(&plan->bug->text), "python")))
		strv_add(
			&trial->notes,
			_("the seed reached no library: Python was not started, or was started with -I, -E or a replaced PYTHONPATH"));
}

/* The record would name versions that the script never met. */
static int check_layer_was_used(const char *seeded, struct error *err)
{
	if (!seeded || !strstr(seeded, "started outside\n") || strstr(seeded, "started\n"))
		return 0;
	error_fill(err, ERROR_OTHER,
		   "the command started another Python than the one that has the packages");
	error_add_advice(
		err,
		"start it as 'python' or 'python -m NAME', and add its own package with --with");
	return error_blame(err, CAUSE_INSTALL);
}

/* Only a hang that is to be claimed needs time to show that it is one. */
static int64_t grace_for(const struct trial *trial, const struct trial_plan *plan)
{
	if (!plan->bug->expect.hang || plan->settings->marks)
		return 0;
	return MIN(trial->seen.limits.timeout_ms / 2, LONGEST_GRACE_MS);
}

int script_run(struct trial *trial, const struct trial_plan *plan, struct error *err)
{
	struct session *session = &trial->session;
	struct running run = { .trial = trial, .plan = plan };
	auto_strv struct strv args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 };
	const struct command command = {
		.args = &args,
		.env = &env,
		.dir = GUEST_WORKSPACE,
		.timeout_ms = trial->seen.limits.timeout_ms,
		.grace_ms = grace_for(trial, plan),
		.seed = plan->settings->seed == NO_SEED ? NULL : &plan->settings->seed,
		.will_collect = plan->settings->save,
		.samples_memory = plan->bug->expect.leak,
		.input = plan->input ? INPUT_FILE : NULL,
		.terminal = plan->terminal,
		.on_output = on_script_output,
		.context = &run,
	};

	/* This reads the script's sources, and only a verdict needs it. A shell gets none. */
	if (!plan->terminal && !plan->input)
		withheld_assess(&trial->seen.withheld, &trial->workspace.credentials.withheld,
				plan->bug);
	script_command(&args, &env, trial, plan);
	trial->ran = true;
	observer_start(&run.observer, &trial->seen, &plan->bug->expect);
	trial->seen.sightings.command = &plan->bug->command;
	int result = link_run(&report, &session->link, &command, err);
	observer_finish(&run.observer, &report);
	if (result < 0)
		return -1;
	if (wire_get(&report, "exec_error")) {
		error_fill(err, ERROR_OTHER, "cannot run '%s' in the image: %s", args.items[0],
			   strerror((int)wire_get_number(&report, "exec_error", 0)));
		if (plan->bug->script)
			error_add_advice(
				err,
				"choose an image that has the interpreter on the script's #! line");
		else
			set_owned(&err->advice,
				  system_advice(args.items[0], trial->seen.system_source));
		return error_blame(err, CAUSE_MISSING_COMMAND);
	}
	trial->seen.runs_no_script = !facts_find(&trial->seen.facts, FACT_SCRIPT);
	read_entropy(trial, plan, &report);
	read_libraries(trial, plan, wire_get(&report, "seeded"));
	if (session->doubt.message)
		error_copy(&trial->seen.doubt, &session->doubt);
	gpu_check_after_run(trial, plan);
	modules_doubt(&trial->seen, &trial->workspace.modules, &plan->bug->expect);
	return check_layer_was_used(wire_get(&report, "seeded"), err);
}
