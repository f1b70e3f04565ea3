#include "compare/compare.h"

#include "compare/conclude.h"
#include "compare/modes.h"
#include "compare/reproduction.h"
#include "record/record.h"

/* Each rerun keeps the values of another part of the run. */
#define MOST_RERUNS 3

/* A comparison that is under way. It points into itself, so it must not be moved. */
struct comparer {
	struct comparison *out;
	struct compare_spec spec; /* the caller's, with the copies below */
	struct bug_case bugs[SIDE_COUNT];
	struct trial_settings settings[SIDE_COUNT];
	const char *names[SIDE_COUNT];
	struct passes passes;
	struct pass recorded, followed;
};

/* Ask of each side only how it ends, and that in one run. */
static void prepare_side(struct comparer *comparer, enum side side)
{
	struct cell_request *request = &comparer->spec.sides[side];

	comparer->bugs[side] = *request->bug;
	comparer->bugs[side].expect = (struct expectation){ 0 };
	comparer->settings[side] = *request->settings;
	comparer->settings[side].unreviewed = true;
	*request = (struct cell_request){ .bug = &comparer->bugs[side],
					  .environment = request->environment,
					  .settings = &comparer->settings[side],
					  .vary = request->vary,
					  .name = request->name,
					  .is_unannounced = true };
	comparer->names[side] = request->name;
	if (!request->name)
		comparer->names[side] = request->environment->label;
	if (!comparer->names[side])
		comparer->names[side] = "python";
}

/* `format` is translated, and takes the side's name. */
PRINTF(2, 3) static void announce(const struct comparer *comparer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	if (comparer->spec.progress)
		comparer->spec.progress->notice(comparer->spec.progress, text);
}

/* Returns 1 if both runs were made, and 0 if one was broken, which the finding then says. */
static int record_and_follow(struct comparer *comparer, struct error *err)
{
	const char *const *names = comparer->names;

	pass_clear(&comparer->recorded);
	pass_clear(&comparer->followed);
	announce(comparer, _("recording %s"), names[SIDE_REFERENCE]);
	if (pass_record(&comparer->recorded, &comparer->passes, err) < 0)
		return -1;
	if (conclude_if_broken(comparer->out, &comparer->recorded.cell, names[SIDE_REFERENCE]))
		return 0;
	announce(comparer, _("following it in %s"), names[SIDE_OTHER]);
	if (pass_follow(&comparer->followed, &comparer->passes, SIDE_OTHER, &comparer->recorded,
			NULL, err) < 0)
		return -1;
	return !conclude_if_broken(comparer->out, &comparer->followed.cell, names[SIDE_OTHER]);
}

/* As record_and_follow(), and again for as long as digests raise a suspicion further on. */
static int run_passes(struct comparer *comparer, struct error *err)
{
	for (int reruns = 0;; reruns++) {
		int result = record_and_follow(comparer, err);
		int64_t suspect = comparer->followed.report.rerun_from;

		if (result <= 0 || suspect <= comparer->passes.first || reruns == MOST_RERUNS)
			return result;
		announce(comparer, _("operation %lld is past the trace's limit, and may differ"),
			 (long long)suspect);
		comparer->passes.first = suspect;
	}
}

/* A script that differs from itself would diverge from any cell. */
static int repeat_reference(struct comparer *comparer, struct error *err)
{
	struct comparison *out = comparer->out;
	const char *name = comparer->names[SIDE_REFERENCE];
	bool diverges = out->found.divergence;
	auto_pass struct pass repeated = { 0 };

	announce(comparer, _("checking that %s agrees with itself"), name);
	if (pass_follow(&repeated, &comparer->passes, SIDE_REFERENCE, &comparer->recorded,
			diverges ? &comparer->followed : NULL, err) < 0)
		return -1;
	conclude_repeat(out, &comparer->recorded, &repeated, name);
	if (out->found.divergence && comparer->spec.reproduces)
		reproduction_confirm(out, &comparer->passes, &repeated.report);
	return 0;
}

static int compare(struct comparer *comparer, struct error *err)
{
	struct comparison *out = comparer->out;

	runner_run(out->cells, comparer->passes.runner, comparer->spec.sides, SIDE_COUNT);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (conclude_if_broken(out, &out->cells[side], comparer->names[side]))
			return 0;

	int result = run_passes(comparer, err);

	if (result <= 0)
		return result;
	if (comparer->passes.first)
		strv_add_format(
			&out->notes,
			_("the first %lld operations were compared in an earlier run, and are not counted"),
			(long long)comparer->passes.first);
	if (!conclude_comparison(out, &comparer->recorded, &comparer->followed, comparer->names))
		return 0;
	return repeat_reference(comparer, err);
}

void compare_cells(struct comparison *out, struct runner *runner, const struct compare_spec *spec)
{
	struct comparer comparer = { .out = out, .spec = *spec };
	auto_error struct error err = { 0 };

	*out = (struct comparison){ 0 };
	comparer.passes =
		(struct passes){ .runner = runner, .spec = &comparer.spec, .plain = out->cells };
	for (enum side side = 0; side < SIDE_COUNT; side++)
		prepare_side(&comparer, side);
	if (compare(&comparer, &err) < 0)
		conclude_unknown(out, "%s", err.message);
	modes_doubt_agreement(out, spec);
	if (spec->seeks_stage)
		modes_find_stage(out, &comparer.passes, &comparer.recorded);
	out->other_trials = comparer.passes.trials;
	pass_clear(&comparer.recorded);
	pass_clear(&comparer.followed);
}

void comparison_clear(struct comparison *comparison)
{
	value_clear(&comparison_part_type, &comparison->found);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		cell_clear(&comparison->cells[side]);
	strv_clear(&comparison->notes);
	free(comparison->next);
	*comparison = (struct comparison){ 0 };
}

void comparison_to_record(struct record *out, struct comparison *comparison,
			  const struct bug_case *bug)
{
	static const enum verdict verdicts[COMPARED_COUNT] = {
		[COMPARED_UNKNOWN] = VERDICT_INCONCLUSIVE,
		[COMPARED_SAME] = VERDICT_NOT_REPRODUCED,
		[COMPARED_ROUNDING] = VERDICT_NOT_REPRODUCED,
		[COMPARED_DIVERGES] = VERDICT_REPRODUCED,
	};

	record_init(out, RECORD_COMPARE, bug);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		record_add_cell(out, &comparison->cells[side]);
	*out->comparison = comparison->found;
	comparison->found = (struct comparison_part){ 0 };
	out->verdict = verdicts[out->comparison->finding.id];
	out->trials += comparison->other_trials;
	out->next = TAKE(comparison->next);
	strv_add_all(&out->notes, &comparison->notes);
}
