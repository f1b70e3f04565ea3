#include "runner/standby.h"

#include <sys/param.h>

#include "record/from_trial.h"
#include "trial/review.h"

/* A forked child can deadlock where a new process would not. */
#define LONGEST_WARM_MS (30 * SECONDS)

char *standby_preamble(const char *script)
{
	static struct pattern leading = {
		.source = "^(?:\\h*(?:#.*)?\\n|(?:import|from) [\\w., *]+(?:#.*)?\\n)*+"
	};
	static struct pattern import = { .source = "(?m)^(?:import|from) " };
	static struct pattern remarks = { .source = "(?m)\\h*#.*|^\\h*\\n" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &leading, script) || strstr(script, "# /// script") ||
	    pattern_matches(&import, script + strlen(groups.items[0])))
		return NULL;

	auto_free char *bare = pattern_replace(&remarks, groups.items[0], "");

	return pattern_replace(&remarks, bare, "");
}

static void keep_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	capture_add(&((struct trial *)context)->output[is_stderr], bytes, len);
}

void standby_start(struct standby *out, const struct trial_plan *plan)
{
	auto_error struct error ignored = {
		0
	}; /* every run is then cold, and says what is wrong */

	out->plan = *plan;
	out->plan.on_output = keep_output;
	out->plan.context = &out->warm.base;
	trial_init(&out->reviewer, plan);
	out->is_ready = plan->settings->seed != NO_SEED &&
			!expectation_is_measured(&plan->bug->expect) && !plan->bug->expect.nan &&
			warm_start(&out->warm, &out->plan, &ignored) == 0 &&
			trial_prepare(&out->reviewer, plan, &ignored) == 0 &&
			trial_open(&out->reviewer, plan, &ignored) == 0;
}

static void swap_observations(struct observation *one, struct observation *other)
{
	struct observation kept = *one;

	*one = *other;
	*other = kept;
}

static bool review_has_no_doubt(struct standby *standby, struct observation *seen)
{
	struct trial *reviewer = &standby->reviewer;
	auto_error struct error lost = { 0 };
	auto_str struct str script_fact = { 0 };

	if (workspace_send_script(&reviewer->workspace, &reviewer->session.link, &lost) < 0)
		return false;
	/* A new Python would have said which script it runs, and a fork does not. */
	fact_write(&script_fact, "script", "", standby->plan.bug->script, 0);
	facts_read(&seen->facts, str_text(&script_fact));
	free(TAKE(reviewer->questions));
	facts_clear(&reviewer->answers);
	swap_observations(&reviewer->seen, seen);
	review_run(reviewer, &standby->plan);
	swap_observations(&reviewer->seen, seen);
	return seen->tracing != UNREVIEWED && !review_needs_trace(reviewer);
}

static void describe(struct cell *out, struct standby *standby, struct observation *seen,
		     const struct judgement *judgement)
{
	struct trial *base = &standby->warm.base;

	base->ran = true;
	swap_observations(&base->seen, seen);
	cell_from_trial(out, &standby->plan, base, judgement);
	swap_observations(&base->seen, seen);
	out->warm_runs = 1;
	strv_add(
		&out->notes,
		_("this run was forked after the script's imports; a failure would have been run again cold"));
}

bool standby_try(struct cell *out, struct standby *standby)
{
	struct trial *base = &standby->warm.base;
	CLEANUP(observation_clear) struct observation seen = { 0 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	auto_error struct error lost = { 0 };

	if (!standby->is_ready)
		return false;
	for (size_t i = 0; i < COUNT(base->output); i++) {
		size_t limit = base->output[i].limit;

		capture_clear(&base->output[i]);
		base->output[i] = (struct capture){ .limit = limit };
	}
	standby->warm.has_new_script = true;
	standby->is_ready =
		warm_run(&seen, &standby->warm, &standby->plan,
			 MIN(base->seen.limits.timeout_ms, LONGEST_WARM_MS), &lost) == 0;
	if (!standby->is_ready || seen.ending == ENDED_BY_DEADLINE)
		return false;
	judge(&judgement, &seen, &standby->plan.bug->expect);
	if (judgement.verdict != VERDICT_NOT_REPRODUCED || !review_has_no_doubt(standby, &seen))
		return false;
	describe(out, standby, &seen, &judgement);
	return true;
}

void standby_clear(struct standby *standby)
{
	warm_clear(&standby->warm);
	session_close(&standby->reviewer.session, NULL);
	trial_clear(&standby->reviewer);
	standby->is_ready = false;
}
