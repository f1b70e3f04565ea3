/* OLD: the whole file. */
#include "reduce/minimize.h"

int minimize(json_t **record, const struct minimize_spec *old, struct error *err)
{
	const struct trial_plan *plan = old->plan;
	auto_runner struct runner *runner =
		runner_open(&(struct runner_options){ .command = "minimize",
						      .guest = plan->guest,
						      .progress = plan->progress,
						      .cancel = plan->cancel });
	struct minimizer_spec spec = { .bug = plan->bug,
				       .bad = { plan->environment, plan->settings },
				       .guest = plan->guest,
				       .seeds = old->seeds,
				       .budget_ms = old->budget_ms,
				       .output = old->output };
	auto_record struct record typed = { 0 };

	if (old->good)
		spec.good = (struct minimize_side){ old->good->environment, old->good->settings };

	int result = minimize_script(&typed, runner, &spec, err);

	*record = record_to_json(&typed);
	return result;
}
