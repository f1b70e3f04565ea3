#include "trial/warm.h"

#include "base/text.h"
#include "trial/observe.h"
#include "trial/script.h"
#include "trial/steps.h"
#include "trial/withheld.h"

#define LONGEST_GREETING MIB

static void keep_greeting(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct str *greeting = &((struct warm *)context)->greeting[is_stderr];

	if (greeting->len < LONGEST_GREETING)
		str_add(greeting, bytes, len);
}

static int start_server(struct warm *warm, const struct trial_plan *plan, struct error *err)
{
	auto_strv struct strv cold_args = { 0 }, args = { 0 }, env = { 0 };
	auto_str struct str report = { 0 };
	const struct command command = { .args = &args,
					 .env = &env,
					 .dir = GUEST_WORKSPACE,
					 .timeout_ms = warm->base.seen.limits.timeout_ms,
					 .seed = &plan->settings->seed,
					 .serves = true,
					 .on_output = keep_greeting,
					 .context = warm };

	script_command(&cold_args, &env, &warm->base, plan);
	strv_add_each(&args, cold_args.items[0], GUEST_FORK_SERVER, NULL);
	for (size_t i = 1; i < cold_args.len; i++)
		strv_add(&args, cold_args.items[i]);
	if (link_run(&report, &warm->base.session.link, &command, err) < 0)
		return -1;
	if (wire_get_number(&report, "serving", 0))
		return 0;

	const char *said = wire_get(&report, "unforkable");
	if (!said)
		return error_set(err, "the imports start a process, or do not finish");

	auto_free char *reason = text_one_line(said, 200);
	return error_set(err, "%s", reason);
}

int warm_start(struct warm *out, const struct trial_plan *plan, struct error *err)
{
	const struct bug_case *bug = plan->bug;

	*out = (struct warm){ 0 };
	trial_init(&out->base, plan);
	if (!bug->script || !streq(bug->command.items[0], "python") ||
	    !ends_with(bug->command.items[1], bug->script))
		return error_set(err, "only a Python script can be forked");
	if (trial_prepare(&out->base, plan, err) < 0 || trial_open(&out->base, plan, err) < 0)
		return -1;
	withheld_assess(&out->base.seen.withheld, &out->base.workspace.credentials.withheld, bug);
	return start_server(out, plan, err);
}

struct listeners {
	struct observer observer;
	const struct trial_plan *plan;
};

static void feed(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct listeners *listeners = context;

	observer_feed(&listeners->observer, is_stderr, bytes, len);
	if (listeners->plan->on_output)
		listeners->plan->on_output(listeners->plan->context, is_stderr, bytes, len);
}

/* Bring the sandbox's workspace up to date for the next trial. */
static int send_new_files(struct warm *warm, const struct trial_plan *plan, struct error *err)
{
	struct link *link = &warm->base.session.link;
	int result = 0;

	if (warm->lost_files && steps_bring_files(plan))
		return error_set(err, "trials change the files of the project, or the downloads");
	if (warm->lost_files)
		result = workspace_send(&warm->base.workspace, link, err);
	else if (warm->has_new_script)
		result = workspace_send_script(&warm->base.workspace, link, err);
	if (result == 0)
		warm->has_new_script = false;
	if (result < 0 || !plan->recording)
		return result;
	result = recording_send_warm(plan->recording, link, plan->guest, warm->has_recorder, err);
	warm->has_recorder = true;
	return result;
}

int warm_run(struct observation *out, struct warm *warm, const struct trial_plan *plan,
	     int64_t timeout_ms, struct error *err)
{
	const struct observation *base_seen = &warm->base.seen;
	struct link *link = &warm->base.session.link;
	auto_str struct str report = { 0 };
	struct listeners listeners = { .plan = plan };
	bool new_files = warm->lost_files || warm->has_new_script;
	const struct command command = { .seed = &plan->settings->seed,
					 .timeout_ms = timeout_ms,
					 .on_output = feed,
					 .context = &listeners };

	*out = (struct observation){ .limits = base_seen->limits,
				     .network = base_seen->network,
				     .has_gpu = base_seen->has_gpu,
				     .is_python = true,
				     .unfit_python = copy_or_null(base_seen->unfit_python),
				     .quotes_traceback = base_seen->quotes_traceback,
				     .runs_pip = base_seen->runs_pip };
	withheld_copy(&out->withheld, &base_seen->withheld);
	if (send_new_files(warm, plan, err) < 0)
		return -1;
	observer_start(&listeners.observer, out, &plan->bug->expect);
	out->sightings.command = &plan->bug->command;
	for (size_t i = 0; i < COUNT(warm->greeting); i++)
		observer_feed(&listeners.observer, i, str_text(&warm->greeting[i]),
			      warm->greeting[i].len);

	int result = link_fork(&report, link, &command, new_files, err);
	observer_finish(&listeners.observer, &report);
	modules_doubt(out, &warm->base.workspace.modules, &plan->bug->expect);
	warm->lost_files = wire_get_number(&report, "lost_files", 0);
	if (result == 0 && !wire_get_number(&report, "serving", 0))
		return error_set(err, "trials bring their fork server down");
	if (result == 0 && plan->recording)
		return recording_collect(plan->recording, link, err);
	return result;
}

void warm_clear(struct warm *warm)
{
	session_close(&warm->base.session, NULL);
	trial_clear(&warm->base);
	str_clear(&warm->greeting[0]);
	str_clear(&warm->greeting[1]);
	*warm = (struct warm){ 0 };
}
