#include "trial/nan_origin.h"

#include <sys/param.h>

/* The recorder slows a loop of small operations by up to a hundred times. */
#define TRACED_PATIENCE(first_ms) ((first_ms)*100 + 60 * SECONDS)

/* One traced trial; if `is_eager`, with the frameworks' compilers off. Returns its trail or NULL.
 */
static struct nan_trail *trace(struct trial *first, const struct trial_plan *plan, bool is_eager)
{
	const struct observation *seen = &first->seen;
	struct trial_settings settings = *plan->settings;
	struct trial_plan traced = *plan;
	CLEANUP(trial_clear) struct trial second = { 0 };
	auto_free char *words =
		xformat("trace %s %s", is_eager ? "eager" : "",
			facts_find(&seen->facts, FACT_NAN_IN_TRAINING) ? "training" : "");

	settings.save = NULL;
	settings.limits.timeout_ms =
		MIN(TRACED_PATIENCE(seen->duration_ms), seen->limits.timeout_ms);
	traced.settings = &settings;
	traced.on_output = NULL;
	traced.reviews = traced.checks_imports = false;
	traced.nan_tracing = words;
	trial_run(&second, &traced);
	first->explaining_trials += second.ran;

	struct nan_trail *trail = nan_trail_read(&second.seen.facts);

	if (!trail && second.seen.ending == ENDED_BY_DEADLINE)
		strv_add(&first->notes,
			 _("the traced trial ran out of time; a longer --timeout may help"));
	return trail;
}

/* Compiled code cannot be watched, but the same code may make the same NaN uncompiled. */
static void look_inside(struct trial *first, const struct trial_plan *plan)
{
	struct nan_trail *inner = trace(first, plan, true);

	if (!inner || inner->kind == NAN_UNSEEN) {
		nan_trail_free(inner);
		strv_add(
			&first->notes,
			_("the NaN was not found with compiling turned off, so its line inside the compiled code is not known"));
		return;
	}
	nan_trail_free(first->nan_trail);
	first->nan_trail = inner;
	strv_add(&first->notes, _("the NaN's origin is from a trial with compiling turned off"));
}

void nan_origin_find(struct trial *first, const struct trial_plan *plan)
{
	if (!first->seen.runs_no_script && !plan->settings->plain) {
		progress_notice(plan->progress,
				_("running the script again, to see where the NaN comes from"));
		first->nan_trail = trace(first, plan, false);
	}
	if (first->nan_trail && first->nan_trail->kind == NAN_COMPILED)
		look_inside(first, plan);

	const struct nan_trail *trail = first->nan_trail;

	if (!trail) {
		strv_add(
			&first->notes,
			_("the NaN's origin is not known: no traced trial could tie it to an operation of the script"));
	} else if (trail->kind == NAN_UNSEEN) {
		strv_add_format(
			&first->notes,
			_("the NaN's origin is not known: it is there already when '%s' meets it at %s:%lld"),
			trail->origin.operation, trail->origin.file, (long long)trail->origin.line);
		nan_trail_free(TAKE(first->nan_trail));
	}
}
