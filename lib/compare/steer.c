#include "compare/steer.h"

#include "compare/passes.h"

/* Each rerun keeps the values of a later part of a run that is too large for the trace. */
#define MOST_RERUNS 3

struct steering {
	side_runner *run;
	void *context;
	int result; /* of the latest run */
	struct error *err;
};

/* The `run` of struct passes. */
static void run_side(void *context, enum side side, const struct recording *recording)
{
	struct steering *steering = context;

	steering->result = steering->run(steering->context, side, recording, steering->err);
}

/* The second run is saved if the first is of no use. */
static int record_and_follow(struct pass *followed, struct passes *passes,
			     const struct steering *steering)
{
	auto_pass struct pass recorded = { 0 };

	pass_clear(followed);
	if (pass_record(&recorded, passes, steering->err) < 0 || steering->result < 0)
		return -1;
	if (!steering->result)
		return 0;
	if (pass_follow(followed, passes, SIDE_OTHER, &recorded, NULL, steering->err) < 0)
		return -1;
	return steering->result;
}

int compare_to_steer(const struct divergence *wanted, side_runner *run, void *context,
		     struct error *err)
{
	const struct compare_spec spec = { 0 };
	struct steering steering = { .run = run, .context = context, .err = err };
	struct passes passes = { .spec = &spec, .run = run_side, .context = &steering };
	auto_pass struct pass followed = { 0 };
	const struct recorder_report *report = &followed.report;

	for (int reruns = 0; reruns <= MOST_RERUNS; reruns++) {
		if (record_and_follow(&followed, &passes, &steering) < 0)
			return -1;
		if (report->rerun_from <= passes.first)
			break;
		passes.first = report->rerun_from;
	}
	return divergences_are_alike(wanted,
				     report->divergence ? report->divergence : report->difference);
}
