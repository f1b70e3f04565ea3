#include "compare/passes.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/json.h"
#include "trial/recording.h"

/* The recorder slows a loop of very small operations by about this much. */
#define SLOWDOWN 50
#define USUAL_TIMEOUT_MS (600 * SECONDS)
#define ROOM_FOR_REPORTS (64 * MIB)

static int64_t trace_limit(const struct compare_spec *spec)
{
	return spec->trace_limit ? spec->trace_limit : DEFAULT_TRACE_LIMIT;
}

static void run_cold(struct pass *out, struct passes *passes, enum side side,
		     const struct recording *recording)
{
	struct cell_request request = passes->spec->sides[side];
	struct trial_settings settings = *request.settings;
	int64_t timeout =
		settings.limits.timeout_ms ? settings.limits.timeout_ms : USUAL_TIMEOUT_MS;

	settings.limits.timeout_ms = MAX(timeout, passes->plain[side].duration_ms * SLOWDOWN);
	request.settings = &settings;
	request.recording = recording;
	runner_run(&out->cell, passes->runner, &request, 1);
	passes->trials += out->cell.trials;
}

/* Run a side under the recorder, which gets `plan` and the files in `given`. */
static int run_pass(struct pass *out, struct passes *passes, enum side side, const char *given,
		    const json_t *plan, struct error *err)
{
	auto_free char *plan_path = path_join(given, "plan.json");

	if (scratch_folder_make(&out->folder, err) < 0 ||
	    json_write_file(plan_path, plan, 0, 0600, err) < 0)
		return -1;

	const struct recording recording = { .given = given,
					     .taken = out->folder,
					     .limit =
						     trace_limit(passes->spec) + ROOM_FOR_REPORTS };

	if (passes->run)
		passes->run(passes->context, side, &recording);
	else
		run_cold(out, passes, side, &recording);
	out->has_report = recorder_report_read(&out->report, out->folder);
	return 0;
}

int pass_record(struct pass *out, struct passes *passes, struct error *err)
{
	auto_scratch char *given = NULL;
	auto_json json_t *plan =
		must(json_pack("{ss sI sI}", "task", "record", "first", (json_int_t)passes->first,
			       "limit", (json_int_t)trace_limit(passes->spec)));

	if (scratch_folder_make(&given, err) < 0)
		return -1;
	return run_pass(out, passes, SIDE_REFERENCE, given, plan, err);
}

/* Move a pass's proposals, if it made any, to where the next pass is given its files from. */
static int hand_on_proposals(const struct pass *from, const char *folder, struct error *err)
{
	auto_free char *source = path_join(from->folder, "proposals"),
		       *target = path_join(folder, "proposals");

	if (rename(source, target) < 0 && errno != ENOENT)
		return error_errno(err, "cannot write '%s'", target);
	return 0;
}

int pass_follow(struct pass *out, struct passes *passes, enum side side,
		const struct pass *recorded, const struct pass *earlier, struct error *err)
{
	auto_json json_t *plan = must(json_pack("{ss sI sb sn}", "task", "follow", "first",
						(json_int_t)passes->first, "reproduces",
						passes->spec->reproduces, "stop"));

	if (earlier && earlier->report.stop) {
		const struct operation_key *stop = earlier->report.stop;

		json_object_set_new(plan, "stop",
				    json_pack("{sI sI}", "track", (json_int_t)stop->track, "turn",
					      (json_int_t)stop->turn));
		if (hand_on_proposals(earlier, recorded->folder, err) < 0)
			return -1;
	}
	return run_pass(out, passes, side, recorded->folder, plan, err);
}

void pass_clear(struct pass *pass)
{
	cell_clear(&pass->cell);
	recorder_report_clear(&pass->report);
	scratch_folder_remove(&pass->folder);
	pass->has_report = false;
}
